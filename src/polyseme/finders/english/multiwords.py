"""Find WordNet's multiwords in a sentence, and judge whether each is meant as one.

"Gave up" usually is, and "go to" usually is not. A logistic regression over the lemma and the
parts of speech decides, learned from a corpus in which multiwords are marked.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

from polyseme.base.text import Token
from polyseme.finders.english.morphology import Morphology
from polyseme.finders.tagger import Tag
from polyseme.inventories.wordnet import WordNet

_LONGEST = 12
_LONGEST_OBJECT = 4
_OBJECT_TAGS = {"DET", "ADJ", "NUM", "NOUN", "PROPN", "PRON", "PART"}
_SMALLEST_WEIGHT = 0.01
_REMEMBERED = 1 << 15


@dataclass(frozen=True, slots=True)
class Match:
    tokens: tuple[int, ...]
    lemma: str
    letter: str


class Matcher:
    """Walks WordNet's sorted lemmas as a tree of prefixes. One word of a match may be inflected."""

    def __init__(self, wordnet: WordNet, morphology: Morphology) -> None:
        self._wordnet = wordnet
        self._morphology = morphology
        self._spellings = lru_cache(_REMEMBERED)(self._list_spellings)

    def _list_spellings(self, word: str) -> tuple[tuple[str, str], ...]:
        """The word and its stems, each with the letter of the part of speech that it implies."""
        stems = ((stem, letter) for letter in "nv" for stem in self._morphology.stems(word, letter))
        return ((word, ""), *stems)

    def adjacent(self, tokens: Sequence[Token], words: Sequence[str]) -> Iterator[Match]:
        for first in range(len(tokens)):
            if not words[first][:1].isalnum():
                continue
            paths = self._spellings(words[first])
            for last in range(first + 1, min(first + _LONGEST, len(tokens))):
                if words[last] == "-":
                    continue
                joints = _joints(tokens, words, last)
                paths = tuple(
                    (prefix + joint + spelling, implied or letter)
                    for prefix, implied in paths
                    for joint in joints
                    if self._wordnet.begins_a_lemma(prefix + joint)
                    for spelling, letter in self._spellings(words[last])
                    if not (implied and letter)
                    and self._wordnet.begins_a_lemma(prefix + joint + spelling)
                )
                if not paths:
                    break
                # The spelling nearest to the text wins, for each part of speech.
                lemmas: dict[str, str] = {}
                for lemma, implied in paths:
                    for letter in self._wordnet.entries(lemma):
                        if implied in ("", letter):
                            lemmas.setdefault(letter, lemma)
                span = tuple(range(first, last + 1))
                yield from (Match(span, lemma, letter) for letter, lemma in lemmas.items())

    def split(self, words: Sequence[str], tags: Sequence[Tag]) -> Iterator[Match]:
        """Verbs with a short object before their particle: "gave it up"."""
        for particle in (i for i, tag in enumerate(tags) if tag.is_particle):
            verb = particle - 1
            while verb > max(particle - _LONGEST_OBJECT - 1, 0) and tags[verb].pos in _OBJECT_TAGS:
                verb -= 1
            if 0 <= verb < particle - 1 and tags[verb].pos == "VERB":
                for sense in self._morphology.senses(words[verb], "v", tags[verb].is_inflected)[:1]:
                    lemma = f"{sense.lemma}_{words[particle]}"
                    if "v" in self._wordnet.entries(lemma):
                        yield Match((verb, particle), lemma, "v")


def _joints(tokens: Sequence[Token], words: Sequence[str], position: int) -> tuple[str, ...]:
    """What WordNet might have between this word and the one before."""
    if words[position - 1] == "-":
        return ("-", "_", "")
    if tokens[position - 1].end == tokens[position].start:
        return ("",)
    return ("", "_") if words[position].startswith("'") else ("_", "-")


def features(match: Match, tokens: Sequence[Token], tags: Sequence[Tag]) -> list[str]:
    first, last = match.tokens[0], match.tokens[-1]
    shape = ["PRT" if tags[i].is_particle else tags[i].pos for i in match.tokens]
    following = tags[last + 1].pos if last + 1 < len(tags) else "PUNCT"
    preceding = tags[first - 1].pos if first else "PUNCT"
    is_solid = all(tokens[i].end == tokens[i + 1].start for i in match.tokens[:-1])
    kind = f"{match.letter} {'solid' if is_solid else 'spaced'}"
    return [
        kind,
        f"{kind} length {min(len(shape), 4)}",
        f"{kind} first {shape[0]}",
        f"{kind} last {shape[-1]}",
        f"{kind} before {following}",
        f"{kind} after {preceding}",
        f"{kind} shape {' '.join(shape)}",
        f"{kind} ending {match.lemma.rpartition('_')[2]} {shape[-1]}",
        f"{match.letter} lemma {match.lemma}",
        f"{match.letter} lemma {match.lemma} as {' '.join(shape)}",
    ]


def fit_multiword_weights(examples: Sequence[tuple[list[str], bool]]) -> dict[str, float]:
    """A weight for each feature. A match is a multiword if its weights sum to more than 0."""
    from sklearn.feature_extraction import DictVectorizer
    from sklearn.linear_model import LogisticRegression

    vectoriser = DictVectorizer()
    rows = vectoriser.fit_transform([dict.fromkeys(names, 1) for names, _ in examples])
    regression = LogisticRegression(fit_intercept=False, max_iter=1000)
    regression.fit(rows, [is_multiword for _, is_multiword in examples])
    weights = zip(vectoriser.feature_names_, regression.coef_[0].tolist(), strict=True)
    return {name: round(weight, 2) for name, weight in weights if abs(weight) >= _SMALLEST_WEIGHT}
