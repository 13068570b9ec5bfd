"""Words are split as the library splits them."""

import json

from hypothesis import given
from hypothesis import strategies as st
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers

from polyseme.encoders.checkpoint import open_checkpoint
from polyseme.encoders.subwords import Subwords
from polyseme.encoders.unigram import UnigramSubwords, is_plain_unigram
from polyseme.saved import storage

PIECES = [("<unk>", 0), ("▁", -2), ("a", -3), ("aa", -4), ("▁a", -4), ("ab", -5), ("bab", -6)]


def small_tokenizer():
    tokenizer = Tokenizer(models.Unigram(PIECES, 0))
    tokenizer.normalizer = normalizers.NFKC()
    tokenizer.pre_tokenizer = pre_tokenizers.Metaspace()
    return tokenizer


@given(st.lists(st.text("abª c", max_size=12)))
def test_ties_and_unknown_characters_are_split_alike(words):
    ours = UnigramSubwords(json.loads(small_tokenizer().to_str()))
    assert ours.split(words) == Subwords(small_tokenizer()).split(words)


def test_a_tokenizer_with_added_words_is_left_to_the_library():
    tokenizer = small_tokenizer()
    assert is_plain_unigram(json.loads(tokenizer.to_str()))
    tokenizer.add_tokens(["abba"])
    assert not is_plain_unigram(json.loads(tokenizer.to_str()))


def test_the_multilingual_vocabulary_is_split_alike(encoder_of_multi):
    checkpoint = open_checkpoint(
        encoder_of_multi, storage.load(storage.locate("multi"))[0].encoder.revision
    )
    ours, theirs = checkpoint.subwords(), Subwords(checkpoint.tokenizer())
    words = ["Donaudampfschiff", "銀行に行く", "ﬁancé", "1000000", "<s>", "a𓀀𓀀b", "\u200b", "a b"]
    assert isinstance(ours, UnigramSubwords) and ours.split(words) == theirs.split(words)
    assert (ours.prefix, ours.suffix) == (theirs.prefix, theirs.suffix)
