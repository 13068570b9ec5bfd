import json
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from polyseme.base.text import Target
from polyseme.classifiers.space import shared_space
from polyseme.finders import Mention
from polyseme.inventories import shipped
from polyseme.inventories.linked import LinkedWordnet, label_of_offset
from polyseme.inventories.linked_tables import Heading, LinkedTables, Row, spelling
from polyseme.inventories.shipped import shipped_languages, wordnet_of
from polyseme.model import pipeline_of
from polyseme.wordnets.cognates import english_cognates
from polyseme.wordnets.compiling import digest_of
from polyseme.wordnets.guessing import Guesser

MONEY = "08420278-n"


def names(wordnet, senses):
    return [wordnet.describe(sense).name for sense in senses]


@pytest.mark.parametrize(
    ("code", "word", "meanings"),
    [
        ("es", "Vela", {"candle.n.01", "sail.n.01"}),
        ("fr", "avocat", {"lawyer.n.01", "avocado.n.01"}),
        ("it", "pesca", {"peach.n.03", "fishing.n.01"}),
        ("pt", "manga", {"sleeve.n.01", "mango.n.02"}),
        ("de", "Schloß", {"lock.n.01", "castle.n.02"}),
        ("de", "Gipfel", {"peak.n.04", "summit.n.03"}),
        ("nl", "bank", {"bench.n.01", "depository_financial_institution.n.01"}),
        ("pl", "zamek", {"lock.n.01", "castle.n.02"}),
        ("ru", "за́мок", {"lock.n.01", "castle.n.02"}),
        ("ja", "ﾏｳｽ", {"mouse.n.01", "mouse.n.04"}),
        ("zh", "花", {"flower.n.01", "flower.n.02"}),
        ("he", "כלב", {"dog.n.01"}),
    ],
)
def test_homonyms_have_their_senses(code, word, meanings):
    wordnet = wordnet_of.__wrapped__(code)
    assert meanings <= set(names(wordnet, wordnet.senses(word, "NOUN")))
    assert np.count_nonzero(wordnet.tables.sources) == shipped_languages()[code].senses


def test_a_sense_has_its_languages_synonyms_and_the_english_definition():
    spanish = wordnet_of("es")
    car = next(s for s in spanish.senses("coche", "NOUN") if s.key == "coche#02958343-n")
    about = spanish.describe(car)
    assert "automóvil" in about.synonyms and not {"coche", "car"} & set(about.synonyms)
    assert about.definition.startswith("a motor vehicle")
    for label in ("wn:02958343n", car.key, about.ili, "car.n.01", "car%1:06:00::"):
        assert spanish.named("coche", label) == car
    assert spanish.begins_a_lemma("estación_de_") and not spanish.begins_a_lemma("coche_xq")


def test_every_shipped_source_has_its_credit_and_its_licence():
    credits = (shipped.FOLDER / "README.md").read_text("utf-8")
    licences = (shipped.FOLDER / "LICENSES.txt").read_text("utf-8")
    for code in shipped_languages().keys() - {"en"}:
        assert shipped.table_path(code).is_file()
        for source in shipped_languages()[code].sources:
            assert f"| {source} |" in credits and f"\n{source}: " in f"\n{licences}"


def test_modern_is_compiled_from_the_supplement_as_it_stands():
    modern = shipped.modern_wordnet()
    assert modern.tables.heading.digest == digest_of(shipped.SUPPLEMENT)
    ids = [json.loads(line)["id"] for line in modern.tables.concepts]
    assert len(set(ids)) == len(ids) and sum(name.startswith("modern-") for name in ids) > 300


def guessed(en_small, lemma, pos, near=MONEY):
    german, space = wordnet_of("de"), shared_space().classifier
    scorer = replace(pipeline_of(en_small).lexicons.of().scorer, transformer=None)
    point = space.weights[[label_of_offset(near)]] if near else np.ones((1, 256))
    mention = Mention(Target((0,), lemma, pos), german.senses(lemma, pos))
    senses = Guesser(german, scorer).with_guesses(mention, point[0].astype(np.float32)).candidates
    return dict(zip(names(german, senses), (sense.guessed for sense in senses), strict=True))


def test_guesses_are_added_and_marked(en_small):
    bank = guessed(en_small, "Bank", "NOUN")
    assert bank["bench.n.01"] is False and any(bank.values())
    assert guessed(en_small, "Sacramento", "PROPN") and not guessed(en_small, "Faraday", "PROPN")


@pytest.mark.parametrize(
    ("lemma", "pos", "sense"),
    [
        ("deutlich", "ADV", "clearly.r.01"),  # From translations.
        ("Holzbank", "NOUN", "bench.n.01"),  # From its head.
        ("Erdölfirma", "NOUN", "oil_company.n.01"),  # From its parts.
        ("Bäckerin", "NOUN", "baker.n.02"),  # From its masculine.
        ("Kreditinstitut", "NOUN", "depository_financial_institution.n.01"),  # Near its point.
    ],
)
def test_an_unlisted_word_gets_guesses(en_small, lemma, pos, sense):
    assert guessed(en_small, lemma, pos)[sense]


@pytest.mark.parametrize(
    ("lemma", "pos"), [("Nasdaq", "PROPN"), ("Quuxelwump", "NOUN"), ("quuxe_Bank", "NOUN")]
)
def test_an_unknown_word_gets_none_however_near_its_point_is(en_small, lemma, pos):
    assert guessed(en_small, lemma, pos) == {}


@pytest.mark.parametrize(
    ("word", "english"), [("Konferenz", "conference"), ("fotosíntesis", "photosynthesis")]
)
def test_english_cognates_are_found_through_other_spellings(word, english):
    assert english_cognates(word, "NOUN")[0][0] == english


def test_a_users_wordnet_takes_the_priors_of_the_shipped_one():
    def wordnet(*rows):
        return LinkedTables.of(Heading("toy", "es"), [Row(w, "n", n, prior=p) for w, n, p in rows])

    ranking = LinkedWordnet(wordnet(("a", 1, 0), ("a", 2, -0.5), ("a", 3, -1.5)))
    own = LinkedWordnet(wordnet(("a", 4, 0), ("a", 3, 0), ("a", 2, 0), ("b", 1, 0)), None, ranking)
    assert [(s.label, s.prior) for s in own.senses("a", "NOUN")] == [(4, -2), (3, -1), (2, 0)]
    assert [sense.prior for sense in own.senses("b", "NOUN")] == [0]
    # An added synset's prior was set against rivals that had none.
    new = json.dumps({"id": "new-n", "examples": []})
    added = replace(wordnet(("a", 3, 0), ("a", 2, 0), ("a", 117_659, -1)), concepts=[new])
    assert [s.prior for s in LinkedWordnet(added, None, ranking).senses("a", "NOUN")] == [0, 0, -1]


def test_a_chinese_sense_keeps_its_traditional_name():
    chinese = wordnet_of("zh")
    assert chinese.named("銀行", f"銀行#{MONEY}").key == f"银行#{MONEY}"


@given(st.integers(0, 117_658))
def test_an_offset_finds_its_label(wordnet, label):
    offset = wordnet.tables.synsets[label][:10].replace("s", "a")
    assert label_of_offset(offset) == label
    assert label_of_offset(f"{int(offset[:8]) + 1:08d}{offset[8:]}") is None


WORDS = st.lists(st.text("aAßéİ水-'", min_size=1, max_size=3), min_size=1, max_size=2).map(" ".join)
ROWS = st.tuples(WORDS, st.integers(0, 9), st.sampled_from([0, -2.25])).map(
    lambda it: Row(it[0], "n", it[1], prior=it[2])
)


@given(st.lists(ROWS, max_size=8))
def test_a_wordnet_gives_back_what_it_was_made_of(rows):
    content = LinkedTables.of(Heading("toy", "xx"), rows).to_bytes(0)
    toy = LinkedWordnet(LinkedTables.from_bytes(content))
    for row in rows:
        same = [it for it in rows if spelling(it.lemma) == spelling(row.lemma)]
        found = toy.senses(row.lemma.replace(" ", "_"), "NOUN")
        assert [(s.lemma, s.label, s.prior) for s in found] == [
            (r.lemma, r.label, r.prior) for r in same
        ]
        assert row.lemma.replace(" ", "_") in toy.words(row.label)
