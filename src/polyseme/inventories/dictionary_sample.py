"""What a dictionary's file does not state, told from a sample of its senses."""

import re
from collections.abc import Sequence

from polyseme.formats.dictionaries.records import DictionarySense
from polyseme.languages.detection import detect_language
from polyseme.languages.readings import dictionary_code

_SAMPLED = 200
# Headwords of which the definitions' language knows this share are taken to be in that language.
_KNOWN = 0.5
_LEAST_SIGNS, _SHARE_WITH_SIGNS = 3, 0.2
_WORD = re.compile(r"\w+")


class SenseSample:
    """Senses from all through a dictionary: every one at first, then every second, and so on."""

    def __init__(self) -> None:
        self._senses: list[DictionarySense] = []
        self._seen, self._step = 0, 1

    def add(self, sense: DictionarySense) -> None:
        if self._seen % self._step == 0:
            self._senses.append(sense)
        self._seen += 1
        if len(self._senses) > 2 * _SAMPLED:
            self._senses, self._step = self._senses[::2], self._step * 2

    def capitals_are_style(self) -> bool:
        """Of a dictionary whose headwords all have capitals: whether they are not names.

        It shows where its own definitions and examples write them in lower case, and in phrases
        such as "Interest rate".
        """
        words = {sense.word for sense in self._senses}
        texts = (t for s in self._senses for t in (s.definition, *(e.text for e in s.examples)))
        used = {word for text in texts for word in _WORD.findall(text)}
        signs = sum(
            word.lower() in used or (" " in word and word == word.capitalize()) for word in words
        )
        return signs >= max(_LEAST_SIGNS, _SHARE_WITH_SIGNS * len(words))

    def language(self) -> str:
        """That of the examples, or else of the definitions, unless the headwords are foreign to it.

        A list of headwords is poor evidence alone, as a glossary's are names and abbreviations.
        """
        defined = detect_language(" ".join(sense.definition for sense in self._senses))
        words = list(dict.fromkeys(s.word for s in self._senses if not s.word[0].isupper()))
        examples = [example.text for sense in self._senses for example in sense.examples]
        words = words or [s.word for s in self._senses if not s.word.isascii()]
        shown = detect_language(" ".join([*examples, *words])) if examples or words else defined
        if shown == defined or (examples and not words):
            return shown
        if (known := _share_known(words, defined)) >= _KNOWN and not examples:
            return defined
        if dictionary_code(shown):
            return shown if _share_known(words, shown) > known else defined
        return defined if "".join(words).isascii() and not examples else shown


def _share_known(words: Sequence[str], language: str) -> float:
    from polyseme.languages.form_lists import is_known

    code = dictionary_code(language)
    parts = [part for word in words for part in word.split()]
    return sum(is_known(part, code) for part in parts) / len(parts) if code else 0
