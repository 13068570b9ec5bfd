"""Notice that a model or a dictionary has been given another language than its own.

Detectors are slow to load and wild on short texts, so one is asked only about a text with many
words that its own lacks, and is believed only if its language has those words.
"""

import logging
from collections.abc import Callable, Iterable, Iterator, Sequence

import regex

from polyseme.base.text import Sentence, plain_forms
from polyseme.languages import described_languages, language_named
from polyseme.languages.detection import detect_language
from polyseme.languages.documents import documents
from polyseme.languages.readings import dictionary_code, is_known_in

logger = logging.getLogger(__name__)

_SAMPLE_TOKENS = 300
_FEWEST_WORDS = 4
_FEWEST_WITHOUT_DICTIONARY = 8
_MOSTLY = 0.75
_WORD = regex.compile(r"\p{L}[\p{L}\p{M}']*")
_OTHER_SCRIPT = regex.compile(r"(?:[^\p{Latin}\P{L}]\p{M}*){2,}")
_LATIN = regex.compile(r"\p{Latin}")
# Common in English, and rare in every other language.
_TELLING = frozenset(
    """the and that with this from have you are were not they it she his their which what would
    there been your could should about these those when how who our my but""".split()  # noqa: SIM905
)
_CLOSED_CLASSES = _TELLING | frozenset(
    """of to for we he her him them us its or if than because into onto upon whom whose whether
    unless until since during without among against toward towards nor shall ought cannot else
    myself yourself himself herself itself ourselves themselves anyone anybody anything everyone
    everybody everything something yours ours theirs where n't ca wo""".split()  # noqa: SIM905
)


def foreign_language(forms: Sequence[str], is_english: Callable[[str], bool]) -> str | None:
    """The code of the tokens' language, if it is surely not English."""
    plain = plain_forms(forms)
    if sum(form.lower() in _TELLING for form in plain) * 20 >= len(plain):
        return None
    text = " ".join(plain)
    if sum(map(len, _OTHER_SCRIPT.findall(text))) > len(_LATIN.findall(text)):
        return None if (code := detect_language(text)) == "en" else code
    words = [form for form in plain if _WORD.fullmatch(form)]
    text = " ".join(words)
    # Names are at home in any language.
    strange = {w for w in words if w.islower() and w not in _CLOSED_CLASSES and not is_english(w)}
    n_distinct = len({word for word in words if word.islower()})
    if len(words) < _FEWEST_WORDS or len(strange) * 4 <= n_distinct or is_english(text):
        return None
    if (code := detect_language(text)) == "en" or code not in described_languages():
        return None
    if (dictionary := dictionary_code(code)) is None:
        return code if len(strange) >= max(_FEWEST_WITHOUT_DICTIONARY, n_distinct * 0.7) else None
    from simplemma import is_known

    common = [word for word in words if word.islower()]
    theirs, ours = (sum(is_known(word, own) for word in common) for own in (dictionary, "en"))
    return code if theirs > ours and theirs * 3 >= len(common) * 2 else None


def language_other_than(own: str, forms: Sequence[str]) -> str | None:
    """The code of the tokens' language, if the two languages' lists of words show it is another."""
    words = [form for form in plain_forms(forms) if _WORD.fullmatch(form) and not form.istitle()]

    def share_known(code: str) -> float:
        return sum(map(is_known_in(code), words)) / len(words)

    if len(words) < _FEWEST_WORDS or not dictionary_code(own):
        return None
    # Other languages' lists have many English words.
    may_be_english = sum(word in _TELLING for word in words) * 10 >= len(words)
    if (known := share_known(own)) > _MOSTLY and not may_be_english:
        return None
    code = detect_language(" ".join(words))
    return code if share_known(code) > max(known, _MOSTLY) else None


class ForeignTextWarning:
    """Judges each document by its first words, and warns once.

    `foreign` gives the code of some tokens' language if it is the wrong one, and `consequence`
    ends the warning for that code.
    """

    def __init__(
        self, foreign: Callable[[Sequence[str]], str | None], consequence: Callable[[str], str]
    ) -> None:
        self._foreign, self._consequence = foreign, consequence
        self._has_warned = False

    def watch(self, sentences: Iterable[Sentence]) -> Iterator[Sentence]:
        """Passes the sentences on, and reads none ahead."""
        for document in documents(sentences):
            sample: list[str] = []
            for sentence in document:
                yield sentence
                # A search leaves most sentences untokenised.
                sample += sentence.forms or sentence.text.split()
                if len(sample) >= _SAMPLE_TOKENS:
                    break
            self._judge(sample, sentence.source)
            yield from document

    def _judge(self, sample: list[str], source: str) -> None:
        if not self._has_warned and (code := self._foreign(sample)):
            self._has_warned = True
            name, consequence = language_named(code).name, self._consequence(code)
            logger.warning("%s looks like %s, but %s", source or "The text", name, consequence)
