"""One word in two ways of writing: with vowel points or without, in old characters or new."""

import re
from functools import cache, lru_cache
from typing import Any

# Hebrew and Arabic dictionaries write the vowels that running text leaves out.
_VOWEL_POINTS = re.compile("[\u0591-\u05bd\u05bf\u05c1\u05c2\u05c7\u0640\u064b-\u0652\u0670]")
_AS_KATAKANA = {code: code + 0x60 for code in range(0x3041, 0x3097)}
_AS_HIRAGANA = {katakana: hiragana for hiragana, katakana in _AS_KATAKANA.items()}
KANA = re.compile("[\u3041-\u30ff]+")


def without_vowel_points(text: str) -> str:
    return _VOWEL_POINTS.sub("", text)


def as_hiragana(text: str) -> str:
    return text.translate(_AS_HIRAGANA)


@lru_cache(1 << 14)
def simplified(chinese: str) -> str:
    """Of the same length, so that offsets still hold."""
    converted: str = _converter("t2s").convert(chinese) if chinese.isprintable() else chinese
    return converted if len(converted) == len(chinese) else chinese


def in_other_scripts(word: str, language: str) -> list[str]:
    """How else a dictionary might write the word."""
    if language == "zh" and word.isalpha():
        return [_converter(standard).convert(word) for standard in ("s2t", "s2tw")]
    return [word.translate(_AS_KATAKANA), as_hiragana(word)] if language == "ja" else []


@cache
def _converter(conversion: str) -> Any:
    from opencc import OpenCC

    return OpenCC(conversion)
