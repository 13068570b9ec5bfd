"""The finder alone: tags come with the tokens, so no encoder has a say."""

from dataclasses import replace

import numpy as np
import pytest

from polyseme.base.text import Sentence
from polyseme.base.words import word_key
from polyseme.finders.multilingual.finder import MultilingualFinder
from polyseme.finders.tagger import Tagger
from polyseme.inventories.linked import LinkedWordnet
from polyseme.inventories.linked_tables import Heading, LinkedTables, Row
from polyseme.languages import language_named

ZEROS = np.zeros((1, 1), np.float32)
TAGGER = Tagger(("NOUN:inflected",), ZEROS, ZEROS[0], ZEROS, ZEROS[0])

CASES = [
    ("es", "Las llamas arden", "DET NOUN VERB", "llama/n llamar/v arder/v", "llama arder"),
    ("es", "Tú llamas", "PRON VERB", "llama/n llamar/v", "llamar"),
    ("es", "Se quejaron", "PRON VERB", "quejarse/v", "quejarse"),
    ("es", "gases del efecto", "NOUN ADP NOUN", "gas/n gas_de_efecto/n", "gas_de_efecto"),
    ("es", "la casa de la", "DET NOUN ADP DET", "casa/n casa_de/n de_la/r", "casa"),
    ("fr", "les chefs-d’œuvre", "DET NOUN PUNCT ADP NOUN", "chef-d'œuvre/n", "chef-d'œuvre"),
    ("fr", "l'avocat", "DET NOUN", "avocat/n", "avocat"),
    ("de", "Er fängt heute an.", "PRON VERB ADV ADP PUNCT", "anfangen/v heute/r", "anfangen heute"),
    ("de", "Er fängt an Land", "PRON VERB ADP NOUN", "fangen/v anfangen/v Land/n", "fangen Land"),
    ("ru", "у железной дороги", "ADP ADJ NOUN", "железная_дорога/n", "железная_дорога"),
    ("ja", "寿司を食べた", "", "寿司/n 食べる/v を/n", "寿司 食べる"),
    ("ja", "株式市場", "", "株式/n 株式市場/n", "株式市場"),
    ("th", "โรงเรียนภาษา", "", "โรง/n โรงเรียน/n ภาษา/n", "โรงเรียน ภาษา"),
]


def finder_of(code, entries):
    rows = [Row(*entry.split("/"), label) for label, entry in enumerate(entries.split())]
    rows = [row._replace(lemma=row.lemma.replace("_", " ")) for row in rows]
    return MultilingualFinder(LinkedWordnet(LinkedTables.of(Heading("tiny", code), rows)), TAGGER)


def sentence_of(code, text, tags):
    tokens = language_named(code).tokenize(text)
    if tags:
        tokens = tuple(replace(t, pos=pos) for t, pos in zip(tokens, tags.split(), strict=True))
    return Sentence(text, tokens, language=code)


def vectors_of(sentence):
    return np.zeros((len(sentence.tokens), 1), np.float32)


@pytest.mark.parametrize(("code", "text", "tags", "entries", "expected"), CASES)
def test_lemmas(code, text, tags, entries, expected):
    finder, raw = finder_of(code, entries), sentence_of(code, text, tags)
    sentence = finder.prepare(raw)
    mentions = finder.find(sentence, vectors_of(sentence))
    assert [m.candidates[0].lemma.replace(" ", "_") for m in mentions] == expected.split()
    assert all(finder.may_hold(raw, {word_key(lemma)}) for lemma in expected.split())
    assert not finder.may_hold(raw, {word_key("zzzzz")})


def test_a_given_lemma_is_trusted():
    finder, sentence = finder_of("es", "ser/v ir/v"), sentence_of("es", "fue", "VERB")
    for lemma in ("ser", "ir"):
        given = replace(sentence, tokens=(replace(sentence.tokens[0], lemma=lemma),))
        (mention,) = finder.find(given, vectors_of(given))
        assert [sense.lemma for sense in mention.candidates] == [lemma]


def test_a_name_does_not_become_the_common_word(wordnet):
    stone = wordnet.senses("stone", "NOUN")[0].label
    tables = LinkedTables.of(Heading("tiny", "es"), [Row("roca", "n", stone)])
    sentence = sentence_of("es", "Habló Roca", "VERB PROPN")
    mentions = MultilingualFinder(LinkedWordnet(tables), TAGGER).find(
        sentence, vectors_of(sentence)
    )
    assert [(m.target.lemma, m.candidates) for m in mentions] == [("hablar", ()), ("Roca", ())]
