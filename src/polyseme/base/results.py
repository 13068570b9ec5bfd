"""What tagging gives back. These fields are also those of `--format jsonl`."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field, fields
from typing import Any, Literal

from polyseme.base.errors import missing_extra
from polyseme.base.escaping import html_text
from polyseme.base.interop import nltk_synset, wn_synset
from polyseme.base.text import Sentence

Basis = Literal["model", "only-sense", "first-sense", "unknown-word"]

LEAST_FIT = _LIKELY = 0.5
_CERTAIN, _CERTAIN_IF_LINKED = 0.75, 0.95
_FUNCTION_TAGS = ("ADP", "AUX", "CCONJ", "DET", "PART", "PRON", "SCONJ")
_RUNNERS_UP, _LEAST_SHOWN = 3, 0.01


@dataclass(frozen=True, slots=True)
class Alternative:
    """A sense that the word could have had."""

    sense: str
    synset: str | None
    name: str | None
    definition: str | None
    confidence: float
    synonyms: tuple[str, ...] = ()
    supersense: str | None = None
    own_name: str | None = None

    def to_dict(self) -> dict[str, Any]:
        return {
            "sense": self.sense,
            "synset": self.synset,
            "name": self.name,
            "definition": self.definition,
            "confidence": self.confidence,
            "synonyms": list(self.synonyms),
            "supersense": self.supersense,
            "own_name": self.own_name,
        }


@dataclass(frozen=True, slots=True)
class ListedSense:
    """A sense as its inventory lists it."""

    sense: str
    lemma: str
    pos: str | None
    examples: tuple[str, ...]
    synset: str | None
    name: str | None
    supersense: str | None
    synonyms: tuple[str, ...]
    definition: str | None
    ili: str | None
    oewn: str | None
    own_name: str | None

    def to_dict(self) -> dict[str, Any]:
        return asdict(self) | {"examples": list(self.examples), "synonyms": list(self.synonyms)}


@dataclass(frozen=True, slots=True)
class Prediction:
    """A word or multiword, and its sense. `text` is the document from `start` to `end`.

    A split multiword ("gave it up") has its first part there, and all its parts in `spans`.
    `decided_by` names the language model that chose the sense, if one was asked.
    """

    start: int
    end: int
    text: str
    lemma: str
    pos: str
    sense: str | None
    synset: str | None
    name: str | None
    supersense: str | None
    synonyms: tuple[str, ...]
    definition: str | None
    confidence: float | None
    alternatives: tuple[Alternative, ...]
    basis: Basis
    spans: tuple[tuple[int, int], ...]
    id: str | None
    ili: str | None = None
    oewn: str | None = None
    fit: float | None = None
    group: str | None = None
    query: str | None = None
    guessed: bool = False
    own_name: str | None = None
    decided_by: str | None = None

    @property
    def fits(self) -> bool:
        """False if none of the listed senses is likely to be meant."""
        return self.fit is None or self.fit >= LEAST_FIT

    def to_dict(self) -> dict[str, Any]:
        """The fields, as JSON would hold them."""
        return {name: getattr(self, name) for name in PREDICTION_FIELDS} | {
            "synonyms": list(self.synonyms),
            "alternatives": [alternative.to_dict() for alternative in self.alternatives],
            "spans": [list(span) for span in self.spans],
        }

    def to_nltk(self) -> Any:
        """NLTK's `Synset`, or None if there is no sense."""
        return nltk_synset(self.sense, self.synset) if self.sense else None

    def to_wn(self, wordnet: Any = None) -> Any:
        """The synset in a `wn.Wordnet`, by default in any installed; None if there is no sense."""
        return wn_synset(self.sense, self.lemma, wordnet, self.ili) if self.sense else None


Tagged = tuple[Sentence, list[Prediction]]
"""A sentence with its targets filled in, and a prediction for each of them."""
Revision = Callable[[Iterable[Tagged]], Iterator[Tagged]]
"""Gives the same sentences in the same order, perhaps with other senses. `iter` changes none."""


def meaning(target: Prediction) -> str:
    """The definition or, where there is none, the synonyms and the supersense."""
    kind = f"({target.supersense})" if target.supersense else ""
    return target.definition or f"{', '.join(target.synonyms).replace('_', ' ')} {kind}".strip()


def is_doubtful(target: Prediction) -> bool:
    """Whether the sense is likelier wrong than right, or only a guess."""
    return not target.decided_by and ((target.confidence or 0) < _LIKELY or bool(doubts(target)))


def doubts(target: Prediction) -> list[str]:
    """What a reader must be told beside the definition."""
    guess = ["Guessed: this sense is not listed for the word."] * target.guessed
    return guess + ["No listed sense fits well."] * (not target.fits)


def is_function_word(target: Prediction) -> bool:
    """A reader seldom looks one up, so lists have them last."""
    return target.pos in _FUNCTION_TAGS


def runners_up(target: Prediction) -> list[str]:
    """A line for each of the next likeliest senses."""
    return [
        f"or {other.confidence:.0%}: {other.definition or other.own_name or other.sense}"
        for other in target.alternatives[:_RUNNERS_UP]
        if other.confidence >= _LEAST_SHOWN
    ]


def is_doubted_only_sense(target: Prediction) -> bool:
    """The word may be another, or lack its sense. To show "only sense" would hide that.

    The wordnets of other languages, whose keys are like banco#08420278-n, lack many senses.
    """
    confidence = target.confidence
    certain = _CERTAIN_IF_LINKED if "#" in (target.sense or "") else _CERTAIN
    return target.basis == "only-sense" and confidence is not None and confidence < certain


def marked_html(
    text: str,
    offset: int,
    targets: Iterable[Prediction],
    mark: Callable[[Prediction, str, str], str],
) -> str:
    """The text as HTML, with each tagged word replaced by what `mark` gives for it.

    `mark` gets the target, the word and a note on its sense. The last two are already escaped.
    """
    parts, position = [], 0
    spans = [(span, target) for target in targets if target.sense for span in target.spans]
    for (start, end), target in sorted(spans, key=lambda pair: pair[0]):
        is_rated = target.alternatives or is_doubted_only_sense(target)
        rating = f"{min(target.confidence or 0, 0.99):.0%}" if is_rated else "only sense"
        rating = f"chosen by {target.decided_by}" if target.decided_by else rating
        name = target.own_name or target.name or target.sense
        note = f"{name} ({rating})\n{meaning(target)}".strip()
        word = text[start - offset : end - offset]
        parts += [html_text(text[position : start - offset])]
        parts += [mark(target, html_text(word), html_text(note))]
        position = end - offset
    return "".join(parts) + html_text(text[position:])


@dataclass(frozen=True, slots=True)
class TaggedSentence:
    """A sentence and its tagged words. `text` begins at `start` in the document `source`."""

    source: str
    text: str
    start: int
    targets: list[Prediction]
    metadata: Mapping[str, str] = field(default_factory=dict)

    def to_dict(self) -> dict[str, Any]:
        """One line of `--format jsonl`."""
        targets = [target.to_dict() for target in self.targets]
        line = {"source": self.source, "text": self.text, "start": self.start, "targets": targets}
        return line | {"metadata": dict(self.metadata)} if self.metadata else line


@dataclass(frozen=True, slots=True)
class Document:
    """A tagged text. `targets` are those of all its sentences, in order."""

    text: str
    sentences: list[TaggedSentence]
    targets: list[Prediction]

    def to_dict(self) -> dict[str, Any]:
        """As the server gives it."""
        sentences = [{"start": s.start, "end": s.start + len(s.text)} for s in self.sentences]
        targets = [target.to_dict() for target in self.targets]
        return {"text": self.text, "sentences": sentences, "targets": targets}

    def _repr_html_(self) -> str:
        """For notebooks: each sense is under its word, with the definition on hover."""

        def mark(target: Prediction, word: str, note: str) -> str:
            name = html_text(target.own_name or target.name or target.sense or "")
            return (
                f'<span title="{note}" style="display:inline-block;vertical-align:top;'
                f'text-align:center;margin-bottom:.4em"><b>{word}</b><br>'
                f'<small style="opacity:.7">{name}</small></span>'
            )

        body = marked_html(self.text, 0, self.targets, mark)
        # Without these classes, notebooks would typeset what lies between two dollar signs.
        classes = "tex2jax_ignore mathjax_ignore"
        return f'<div class="{classes}" dir="auto" style="white-space:pre-wrap">{body}</div>'


PREDICTION_FIELDS = tuple(own.name for own in fields(Prediction))


def data_frame(rows: Iterable[dict[str, Any]], columns: Sequence[str] | None = None) -> Any:
    try:
        import pandas
    except ImportError:
        raise missing_extra("pandas", "A DataFrame") from None
    return pandas.DataFrame(list(rows), columns=columns)
