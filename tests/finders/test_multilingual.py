"""The finder alone: tags come with the tokens, so no encoder has a say."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from polyseme.base.text import Sentence
from polyseme.base.words import word_key
from polyseme.finders.multilingual.finder import MultilingualFinder
from polyseme.finders.tagger import Tagger
from polyseme.inventories.linked import LinkedWordnet
from polyseme.inventories.linked_tables import Heading, LinkedTables, Row
from polyseme.languages import language_named

ZEROS = np.zeros((1, 1), np.float32)
TAGGER = Tagger(("NOUN:inflected",), ZEROS, ZEROS[0], ZEROS, ZEROS[0])

# ruff: noqa: E501
CASES = [
    ("es", "Las llamas arden", "DET NOUN VERB", "llama/n llamar/v arder/v", "llama arder"),
    ("es", "Tú llamas", "PRON VERB", "llama/n llamar/v", "llamar"),
    ("es", "Ella vino", "PRON VERB", "vino/n venir/v", "venir"),
    ("es", "Ha escrito", "AUX VERB", "escrito/n escribir/v", "escribir"),
    ("ko", "배를 차를", "NOUN NOUN", "배/n 차/n", "배 차"),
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
    # Separable verbs: past a list, past a relative clause, and before a conjunction.
    ("de", "Sie kauft Brot, Eier ein.", "PRON VERB NOUN PUNCT NOUN ADP PUNCT", "einkaufen/v kaufen/v Brot/n Ei/n", "einkaufen Brot Ei"),
    ("de", "Hol den, der geht, ab!", "VERB PRON PUNCT PRON VERB PUNCT ADP PUNCT", "abholen/v abgehen/v gehen/v", "abholen gehen"),
    ("nl", "Hij belt op en lacht", "PRON VERB ADP CCONJ VERB", "opbellen/v bellen/v lachen/v", "opbellen lachen"),
    ("de", "Er läuft hin und her.", "PRON VERB ADP CCONJ ADP PUNCT", "laufen/v hinlaufen/v herlaufen/v", "laufen"),
    ("de", "Er geht nach wie vor.", "PRON VERB ADP ADP ADP PUNCT", "gehen/v vorgehen/v nach_wie_vor/r", "gehen nach_wie_vor"),
    # A reflexive verb in a multiword, and a multiword of many tokens.
    ("es", "Se dio cuenta", "PRON VERB NOUN", "dar/v cuenta/n darse_cuenta/v", "darse_cuenta"),
    ("es", "Dio cuenta", "VERB NOUN", "dar/v cuenta/n darse_cuenta/v", "dar cuenta"),
    ("fr", "un je-ne-sais-quoi rose et bleu", "DET NOUN PUNCT ADV PUNCT VERB PUNCT PRON ADJ CCONJ ADJ", "je-ne-sais-quoi_rose_et_bleu/n", "je-ne-sais-quoi_rose_et_bleu"),
    ("es", "irse", "VERB", "ir/v irse/v", "irse"),
    # Clitics, gendered forms, capitals and other spellings.
    ("es", "cuéntaselo", "VERB", "contar/v", "contar"),
    ("it", "portamelo", "VERB", "portare/v", "portare"),
    ("de", "Die Student*innen", "DET NOUN", "Student/n innen/r", "Student"),
    ("de", "Die Kolleg:innen", "DET NOUN", "Kollege/n innen/r", "Kollege"),
    ("fr", "les étudiant·e·s", "DET NOUN", "étudiant/n", "étudiant"),
    ("de", "Die Tueren", "DET NOUN", "Tür/n", "Tür"),
    ("fr", "les oeufs", "DET NOUN", "œuf/n", "œuf"),
    ("tr", "Irmak", "NOUN", "ırmak/n", "ırmak"),
    ("tr", "Irmak", "NOUN", "Irmak/n", "Irmak"),
    ("de", "Die Strasse", "DET NOUN", "Straße/n", "Straße"),
    ("el", "ΔΡΟΜΟΣ", "NOUN", "δρόμος/n", "δρόμος"),
    # Learned affixes.
    ("tr", "kitaplarımızdan", "NOUN", "kitap/n", "kitap"),
    ("ko", "친구들에게 읽었어요", "NOUN VERB", "친구/n 읽다/v", "친구 읽다"),
    ("ko", "먹었다는 크네요", "VERB ADJ", "먹다/v 크다/a", "먹다 크다"),
    ("fr", "Il peint", "PRON VERB", "peindre/v", "peindre"),
    ("ar", "وَسَيَّارَتُهُ", "NOUN", "سَيّارة/n", "سَيّارة"),
    ("he", "ומהשולחן", "NOUN", "שולחן/n", "שולחן"),
    # An inventory in either script serves text in the other.
    ("zh", "電腦", "NOUN", "电脑/n", "电脑"),
    ("zh", "电脑", "NOUN", "電腦/n", "電腦"),
    ("zh", "電腦", "NOUN", "電腦/n", "電腦"),
    ("ja", "水をのんだ", "", "水/n 飲む/v", "水 飲む"),
]  # fmt: skip


def finder_of(code, entries, **options):
    rows = [Row(*entry.split("/"), label) for label, entry in enumerate(entries.split())]
    rows = [row._replace(lemma=row.lemma.replace("_", " ")) for row in rows]
    wordnet = LinkedWordnet(LinkedTables.of(Heading("tiny", code), rows))
    return MultilingualFinder(wordnet, TAGGER, **options)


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


def found(code, text, tags, entries, **options):
    finder = finder_of(code, entries, **options)
    sentence = finder.prepare(sentence_of(code, text, tags))
    return finder.find(sentence, vectors_of(sentence))


@pytest.mark.parametrize(
    ("code", "word", "entries"),
    [
        ("ko", "해바라기", "해/n 바라기/n"),
        ("de", "Urlaub", "Laub/n"),
        ("de", "Termin", "Term/n"),
        ("es", "papa", "papá/n"),
        ("tr", "kalem", "kale/v ka/n"),
    ],
)
def test_an_unlisted_word_stays_whole_and_gets_no_sense(code, word, entries):
    (mention,) = found(code, word, "NOUN", entries, by_head=True)
    assert (mention.target.lemma, mention.candidates) == (word, ())


def test_a_compound_gets_the_senses_of_its_head_as_guesses():
    entries = "Tisch/n Küche/n"
    (mention,) = found("de", "Küchentischen", "NOUN", entries, by_head=True)
    assert [(s.lemma, s.label, s.guessed) for s in mention.candidates] == [("Küchentisch", 0, True)]
    assert found("de", "Küchentischen", "NOUN", entries)[0].candidates == ()


def test_a_word_with_ss_is_not_another_with_sharp_s():
    assert found("de", "Busse", "NOUN", "Buße/n")[0].chance < 0.8
    (mention,) = found("de", "Masse", "NOUN", "Masse/n Maße/n")
    assert [sense.lemma for sense in mention.candidates] == ["Masse"]


def test_a_chinese_word_is_freed_from_its_neighbour_but_a_name_stays_whole():
    finder = finder_of("zh", "很/r 大/a 张/n 伟/a")
    tokens = finder.prepare(sentence_of("zh", "张伟很大", "")).tokens
    assert [token.form for token in tokens] == ["张伟", "很", "大"]


def test_a_feminine_noun_gets_its_masculines_senses_though_none_is_marked_as_a_person():
    (mention,) = found("de", "Pilotin", "NOUN", "Pilot/n", by_head=True)
    assert [(sense.label, sense.guessed) for sense in mention.candidates] == [(0, True)]


def test_a_given_lemma_finds_the_form_that_the_inventory_cites():
    finder, sentence = finder_of("de", "sich_freuen/v"), sentence_of("de", "freut", "VERB")
    mention = finder.look_up(sentence, vectors_of(sentence), (0,), "freuen", "VERB")
    assert [sense.lemma for sense in mention.candidates] == ["sich freuen"]


@pytest.mark.parametrize(
    ("code", "text", "verb", "has_pronoun"),
    [
        ("es", "Siéntate", "sentarse", True),
        ("es", "quedarte", "quedarse", True),
        ("es", "Siente", "sentirse", False),
        ("es", "Dámelo", "darse", False),
        ("fr", "Nous nous levons", "se_lever", True),
        ("fr", "Nous levons", "se_lever", False),
    ],
)
def test_a_reflexive_pronoun_may_be_attached_or_repeat_the_subject(code, text, verb, has_pronoun):
    sentence = sentence_of(code, text, "PRON " * text.count(" ") + "VERB")
    _, words, _ = finder_of(code, f"{verb}/v").readings(sentence, vectors_of(sentence))
    assert ["reflexive" in it.cues for it in words[-1] if it.senses] == [has_pronoun]


def test_a_multiword_is_not_certain_for_having_one_sense():
    (mention,) = found("es", "agua mineral", "NOUN ADJ", "agua/n mineral/a agua_mineral/n")
    assert 0.5 < mention.chance < 1


@given(st.sampled_from(["de", "ko", "ar", "zh"]), st.text("ab:*iné ْال학다銀-.", max_size=30))
def test_no_token_is_in_two_mentions(code, text):
    finder = finder_of(code, "ab/v abab/v ab_ab/n 银/n 학/n", by_head=True)
    sentence = finder.prepare(sentence_of(code, text, ""))
    tokens = [i for m in finder.find(sentence, vectors_of(sentence)) for i in m.target.tokens]
    assert len(tokens) == len(set(tokens))


def test_a_given_lemma_is_trusted():
    finder, sentence = finder_of("es", "ser/v ir/v"), sentence_of("es", "fue", "VERB")
    for lemma in ("ser", "ir"):
        lemmatised = replace(sentence, tokens=(replace(sentence.tokens[0], lemma=lemma),))
        (mention,) = finder.find(lemmatised, vectors_of(lemmatised))
        assert [sense.lemma for sense in mention.candidates] == [lemma]


def test_a_name_does_not_become_the_common_word(wordnet):
    stone = wordnet.senses("stone", "NOUN")[0].label
    tables = LinkedTables.of(Heading("tiny", "es"), [Row("roca", "n", stone)])
    sentence = sentence_of("es", "Habló Roca", "VERB PROPN")
    mentions = MultilingualFinder(LinkedWordnet(tables), TAGGER).find(
        sentence, vectors_of(sentence)
    )
    assert [(m.target.lemma, m.candidates) for m in mentions] == [("hablar", ()), ("Roca", ())]
