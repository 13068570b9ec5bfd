"""What the columns of a sheet are usually called."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache

from polyseme.base.text import plain_form

# For each role, its names in order of preference.
_NAMES = {
    "lemma": "lemma, headword, head word, lexeme, лемма",
    "word": "word, target, target word, term, keyword, key word, kwic, node, entry, "
    "term name, glossary term, acronym, abbreviation, "
    "слово, термин, wort, mot, palabra, parola, 词, 単語",
    "sense": "sense, sense id, senseid, sense key, sense label, gold sense id, gold sense, "
    "word sense, label, meaning, class, category, tag, "
    "значение, смысл, bedeutung, sens, sentido, significado, senso, 义项, 語義",
    "sentence": "sentence, text, context, example, example sentence, citation, quotation, usage, "
    "content, body, message, tweet, utterance, "
    "предложение, текст, контекст, пример, satz, beispiel, phrase, texte, "
    "exemple, frase, oración, texto, ejemplo, 句子, 文",
    "left": "left, left context, before, pre, левый контекст",
    "right": "right, right context, after, post, правый контекст",
    "start": "start, begin, offset, start offset, char start",
    "end": "end, end offset, char end",
    "span": "positions, position, span, offsets",
    "definition": "definition, gloss, description, определение, толкование, définition",
    "examples": "examples, sentences, примеры",
    "pos": "pos, upos, part of speech, часть речи",
    "id": "id, doc id, document id",
    "basis": "basis",
    "decided_by": "decided by",
}
ROLES = {role: names.split(", ") for role, names in _NAMES.items()}
COLUMN_OPTIONS = {"word": "--word-column", "sense": "--sense-column", "sentence": "--text-column"}
_SEPARATORS = re.compile(r"[\s_-]+")


@lru_cache(1 << 10)
def _simplified(name: str) -> str:
    return _SEPARATORS.sub(" ", plain_form(name).casefold()).strip(" :*#")


@dataclass(frozen=True)
class ReadOptions:
    """What a user has said about their files. `columns` maps a role to its column's name.

    `format` is one of the names that `--input-format` takes.
    """

    encoding: str | None = None
    columns: Mapping[str, str] = field(default_factory=dict)
    format: str | None = None

    @classmethod
    def of(
        cls,
        text_column: str | None = None,
        encoding: str | None = None,
        input_format: str | None = None,
        word_column: str | None = None,
        sense_column: str | None = None,
    ) -> "ReadOptions":
        named = {"word": word_column, "sense": sense_column, "sentence": text_column}
        return cls(encoding, {role: name for role, name in named.items() if name}, input_format)

    def roles(self, header: Sequence[str]) -> dict[str, int]:
        """The position of each role that the header has."""
        names = [_simplified(name) for name in header]
        chosen = {role: [_simplified(name)] for role, name in self.columns.items()}
        positions: dict[str, int] = {}
        for role, wanted in [*chosen.items(), *(x for x in ROLES.items() if x[0] not in chosen)]:
            found = (names.index(name) for name in wanted if name in names)
            free = [position for position in found if position not in positions.values()]
            # A named word column is not second-guessed by one that is called "lemma".
            if free and not (role == "lemma" and "word" in chosen):
                positions[role] = free[0]
        return positions

    def rivals(self, header: Sequence[str], role: str) -> list[str]:
        """The other columns that could have had this role, if the user did not choose."""
        taken = self.roles(header).values()
        names = () if role in self.columns else ROLES[role]
        return [
            name for i, name in enumerate(header) if i not in taken and _simplified(name) in names
        ]

    def is_repeated(self, header: Sequence[str], position: int) -> bool:
        return [*map(_simplified, header)].count(_simplified(header[position])) > 1
