import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from polyseme import InputError
from polyseme.base.text import Sentence, spaced_tokens
from polyseme.languages import described_languages, language_named
from polyseme.languages.detection import detect_language
from polyseme.languages.documents import with_languages
from polyseme.languages.inflections import Inflections
from polyseme.languages.sentences import split_sentences


@pytest.mark.parametrize(
    ("name", "code"),
    [
        ("spa", "es"),
        ("pt-BR", "pt"),
        ("zh_Hans", "zh"),
        ("German", "de"),
        ("no", "nb"),
        ("sw", "sw"),
    ],
)
def test_a_language_has_many_names(name, code):
    assert language_named(name).code == code


def test_a_name_that_is_no_code_is_refused():
    with pytest.raises(InputError, match="Klingon"):
        language_named("Klingon")


def test_no_name_is_of_two_languages():
    languages = described_languages().values()
    names = [name for it in languages for name in (it.code, it.name.lower(), *it.aliases)]
    assert len(names) == len(set(names))


@pytest.mark.parametrize(
    ("code", "text", "expected"),
    [
        ("fr", "Aujourd'hui l’avocat n'a qu'un euro", "Aujourd'hui l’ avocat n' a qu' un euro"),
        ("it", "Un po' dell'acqua c'è.", "Un po ' dell' acqua c' è ."),
        ("ja", "彼は橋を渡った。", "彼 は 橋 を 渡っ た 。"),
        ("zh", "我在银行工作，见 www.example.org", "我 在 银行 工作 ， 见 www.example.org"),
    ],
)  # fmt: skip
def test_tokens(code, text, expected):
    assert [token.form for token in language_named(code).tokenize(text)] == expected.split()


def test_japanese_comes_with_lemmas_and_tags_however_its_kana_are_written():
    def words(text):
        return [(token.lemma, token.pos) for token in language_named("ja").tokenize(text)]

    text = "ゴルフを勉強しました"
    assert words(text)[:3] == [("ゴルフ", "NOUN"), ("を", "ADP"), ("勉強", "VERB")]
    assert words(unicodedata.normalize("NFD", text)) == words(text)
    assert words(text.replace("ゴルフ", "ｺﾞﾙﾌ")) == words(text)


PIECES = [
    "l'",
    "eau",
    "*innen",
    "’",
    " ",
    "。",
    "銀行",
    "した",
    "ｶﾞ",
    "㍿",
    "か\u3099",
    "\u00ad",
    "1",
    "\ud800",
    "𠮷",
]


@pytest.mark.parametrize("code", ["de", "fr", "ja", "zh"])
@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=2), max_size=20).map("".join))
def test_tokens_are_cut_from_the_text_and_lose_nothing(code, text):
    tokens = language_named(code).tokenize(text, 5)
    assert all(
        token.form and token.form == text[token.start - 5 : token.end - 5] for token in tokens
    )
    uncut = language_named("en").tokenize(text)
    assert "".join(token.form for token in tokens) == "".join(token.form for token in uncut)


@pytest.mark.parametrize(
    ("code", "text"),
    [
        ("es", "El gato come pescado."),
        ("pt", "O banco está fechado."),
        ("it", "Ho mangiato una pesca."),
        ("de", "Das Schloss ist alt."),
        ("ru", "Он купил лук."),
        ("zh", "我去银行。"),
        ("ca", "Els nens juguen al parc amb els seus amics cada tarda."),
        ("en", "12 + 7"),
    ],
)
def test_a_short_line_is_detected(code, text):
    assert detect_language(text) == code


def test_each_document_of_ready_sentences_gets_its_own_language():
    def sentence(text, source):
        return Sentence(text, spaced_tokens(text.split()), source=source)

    given = [
        sentence("No .", "a"),
        sentence("Los niños juegan en el parque todas las tardes .", "a"),
        sentence("Die Kinder spielen jeden Nachmittag im Park .", "b"),
        *split_sentences(["No."], "c", "it"),
    ]
    assert [s.language for s in with_languages(given)] == ["es", "es", "de", "it"]


@pytest.mark.parametrize(
    ("word", "pos", "lemma"),
    [("llamas", "NOUN", "llama"), ("cuenta", "VERB", "contar"), ("luces", "NOUN", "luz")],
)
def test_endings_find_the_lemma_that_the_dictionary_passes_over(word, pos, lemma):
    assert lemma in Inflections(language_named("es")).by_ending(word, pos)
