import pytest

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
