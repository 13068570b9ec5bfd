import pytest
from hypothesis import given
from hypothesis import strategies as st

from polyseme.base.words import units, word_key
from polyseme.languages.word_matcher import WordMatcher


@pytest.mark.parametrize(
    ("language", "word", "text", "forms"),
    [
        ("en", "port", "Ports, PORT, ported, portion, support, port's", "Ports|PORT|ported|port"),
        ("en", "mouse", "mice and a mousetrap", "mice"),
        ("en", "leaf", "The leaves left.", "leaves"),
        ("en", "car", "caring for cars", "cars"),
        ("en", "zorb", "zorbs, zorbed and zorbing", "zorbs|zorbed|zorbing"),
        ("en", "give up", "She gave\nup, and gives in.", "gave\nup"),
        ("en", "hot dog", "two hot-dogs and a hot, dog", "hot-dogs"),
        ("en", "C++", "C, C# and C++.", "C++"),
        ("en", "café", "CAFE\u0301S", "CAFE\u0301S"),
        ("ru", "лук", "Нет лу\u0301ка, с луком, лукавый", "лу\u0301ка|луком"),
        ("ru", "ёж", "ежи и ёжик", "ежи"),
        ("ru", "железная дорога", "по железной дороге", "железной дороге"),
        ("de", "Schloss", "in den Schlössern", "Schlössern"),
        ("fr", "avocat", "l'avocat et les avocats", "avocat|avocats"),
        ("zh", "苹果", "我吃苹果，他买苹果手机。", "苹果|苹果"),
        ("zh", "bug", "这个bug很难", "bug"),
        ("ko", "배", "배를 먹었다", "배"),
        ("eu", "banku", "bankuan eta bankua, ez abanku", "bankuan|bankua"),
    ],
)
def test_words_are_found_in_their_inflections(language, word, text, forms):
    found = WordMatcher([word], language, {}).find(text)
    assert [text[match.start : match.end] for match in found] == forms.split("|")


def test_the_longest_and_then_the_exact_word_wins():
    matcher = WordMatcher(["glass", "glasses", "glass ceiling"], "en", {"glaas": "glass"})
    found = matcher.find("glasses, glass ceilings, glaas")
    assert [match.word for match in found] == ["glasses", "glass ceiling", "glass"]


@given(st.text(st.characters(min_codepoint=32, max_codepoint=126)))
def test_plain_text_is_cut_as_any_other(text):
    assert list(units(text)) == list(units(f"{text} é"))[:-1]
    assert word_key(text) == word_key(f"{text} é")[:-1]


def test_ruling_words_out_by_their_initial_loses_no_form():
    text = "Better players went on, and the goodness of them was (going) elsewhere."
    for has_all in (False, True):
        words, irregular = ["good", "go", "they"], {"better": ["good"]}
        matcher = WordMatcher(words, "en", {}, irregular, has_all_irregular=has_all)
        found = [text[own.start : own.end] for own in matcher.find(text)]
        assert found == ["Better", "went", "them", "going"]
