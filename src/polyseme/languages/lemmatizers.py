"""A sentence's tokens in, one lower-case lemma for each out."""

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from importlib.metadata import version
from pathlib import Path

from polyseme.base.errors import InputError, ModelError, missing_extra
from polyseme.base.text import plain_form
from polyseme.languages.readings import dictionary_code

# Folds case and no more, so that tokens and lemmas can be compared with all else equal.
LOWERCASE = "lowercase"

_REMEMBERED = 1 << 18
_Lemmatize = Callable[[Sequence[str]], list[str]]


@dataclass(frozen=True)
class Lemmatizer:
    """`name` opens it again from any folder. `version` differs whenever the lemmas might."""

    name: str
    version: str
    _lemmatize: _Lemmatize

    def __call__(self, forms: Sequence[str]) -> list[str]:
        words = [plain_form(form) for form in forms]
        return [
            # A lemma with a space in it would become two tokens once written out.
            "_".join(lemma.lower().split()) or form
            for form, lemma in zip(forms, self._lemmatize(words), strict=True)
        ]


def open_lemmatizer(name: str) -> Lemmatizer:
    """By a language's ISO 639-1 code, a UDPipe model's path, or "lowercase"."""
    path = Path(name).expanduser()
    if name == LOWERCASE:
        return Lemmatizer(name, "1", list)
    if name.isalpha() and (lemmatizer := _built_in(name)):
        return lemmatizer
    if path.is_file():
        with path.open("rb") as file:
            digest = hashlib.file_digest(file, "sha256").hexdigest()
        return Lemmatizer(str(path.resolve()), digest, _udpipe(path))
    raise InputError(
        f"The lemmatizer '{name}' is neither a language that has a dictionary, as en and ru have, "
        f"nor a file. Give a language's code, a UDPipe model or '{LOWERCASE}'."
    )


@cache
def _built_in(language: str) -> Lemmatizer | None:
    if language == "ru":
        from polyseme.languages.russian import RussianLemmatizer

        return Lemmatizer(language, version("pymorphy3"), RussianLemmatizer())
    if (code := dictionary_code(language)) is None:
        return None
    from simplemma import lemmatize

    @lru_cache(_REMEMBERED)
    def lemma(word: str) -> str:
        return lemmatize(word, code) if any(map(str.isalpha, word)) else word

    return Lemmatizer(language, version("simplemma"), lambda words: list(map(lemma, words)))


def _udpipe(path: Path) -> _Lemmatize:
    try:
        from ufal.udpipe import Model, ProcessingError, Sentence
    except ImportError:
        raise missing_extra("udpipe", f"The lemmatizer '{path}'") from None
    model = Model.load(str(path))
    if model is None:
        raise ModelError(f"{path}: not a UDPipe 1 model, or a damaged one.")

    def lemmatize(words: Sequence[str]) -> list[str]:
        sentence, error = Sentence(), ProcessingError()
        for word in words:
            sentence.addWord(word)
        if not model.tag(sentence, Model.DEFAULT, error):
            raise ModelError(f"{path}: UDPipe cannot lemmatise with it ({error.message}).")
        # The first word is the root of the dependency tree.
        return [plain_form(word.lemma) for word in list(sentence.words)[1:]]

    return lemmatize
