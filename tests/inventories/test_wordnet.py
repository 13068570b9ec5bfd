import random
import shutil
from pathlib import Path

import miniatures
import pytest

from polyseme import InputError
from polyseme.inventories.wordnet import WordNet, read_tables
from polyseme.inventories.wordnet_files import WordNetFiles


def test_the_lex_id_is_not_the_sense_number(wordnet):
    assert wordnet.describe(wordnet.sense("deal%1:10:00::")).synset == "06771159-n"


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("emergent%3:00:00:nascent:00", "emergent%5:00:00:nascent:00"),
        ("previous%5:00:00:preceding(a):00", "previous%5:00:00:preceding:00"),
        ("able%3:00:00::", "able%3:00:00::"),
    ],
)
def test_keys_are_read_as_corpora_write_them(wordnet, written, meant):
    assert wordnet.sense(written).key == meant


def test_candidates_follow_the_part_of_speech(wordnet):
    assert [sense.key[4:6] for sense in wordnet.senses("able", "ADJ")] == ["%3", "%5", "%5", "%5"]
    assert wordnet.senses("creative", "NOUN") == ()
    assert wordnet.sense("need%2:37:00::") is None
    assert wordnet.senses("Hot Dog", "NOUN") == wordnet.senses("hot_dog", "PROPN") != ()


def test_the_shipped_tables_are_wordnets(wordnet, data):
    assert read_tables(WordNetFiles(data / "allwords/wordnet-3.0")) == wordnet.tables
    assert (wordnet.n_labels, len(wordnet.tables.senses)) == (117_659, 206_941)


def sampled_keys(wordnet):
    return [line.split()[0] for line in random.Random(0).sample(wordnet.tables.senses, 1500)]


def test_descriptions_agree_with_nltk(wordnet, nltk_data):
    from nltk.corpus import wordnet as peer

    n_same_definitions = n_same_examples = 0
    for key in sampled_keys(wordnet):
        ours, theirs = wordnet.describe(wordnet.sense(key)), peer.lemma_from_key(key).synset()
        assert (ours.name, ours.supersense) == (theirs.name(), theirs.lexname())
        assert peer.synset(ours.own_name) == theirs and ours.own_name.startswith(key.split("%")[0])
        assert ours.synset == f"{theirs.offset():08d}-{theirs.pos()}"
        n_same_definitions += ours.definition == theirs.definition()
        n_same_examples += list(wordnet.examples(wordnet.sense(key))) == theirs.examples()
    # NLTK leaves the authors of quoted examples in its definitions.
    assert min(n_same_definitions, n_same_examples) > 0.98 * 1500


def test_a_copy_with_other_offsets_is_described_by_key(wordnet, tmp_path):
    miniatures.write_wordnet(tmp_path / "wordnet")
    archive = shutil.make_archive(tmp_path / "wordnet", "zip", tmp_path, "wordnet")
    copy = WordNet(read_tables(WordNetFiles(Path(archive))))
    ours, theirs = (own.describe(own.sense(miniatures.FIRM)) for own in (copy, wordnet))
    assert ours.synset != theirs.synset
    assert (ours.definition, ours.ili) == (theirs.definition, theirs.ili)
    assert ours.definition.startswith("a financial institution")
    assert copy.examples(copy.sense(miniatures.FIRM))[0] == "he cashed a check at the bank"


def test_a_synset_has_the_ids_of_other_wordnets(wordnet):
    about = wordnet.describe(wordnet.sense(miniatures.SHORE))
    assert (about.synset, about.ili, about.oewn) == ("09213565-n", "i85041", "oewn-09236472-n")
    ilis = {wordnet.glosses[label].split("\t")[0] for label in range(wordnet.n_labels)}
    assert len(ilis - {""}) == 117_659


def test_another_version_and_a_cut_file_are_refused(tmp_path):
    with pytest.raises(InputError, match=r"not WordNet 3\.0"):
        WordNetFiles(miniatures.write_wordnet(tmp_path / "new", header="  1 WordNet 3.1 here\n"))
    nouns = miniatures.write_wordnet(tmp_path / "cut") / "data.noun"
    nouns.write_text(nouns.read_text()[:50])
    with pytest.raises(InputError, match=r"data\.noun is damaged"):
        read_tables(WordNetFiles(nouns.parent))
