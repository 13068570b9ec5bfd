"""The words that go with a sense: within five words of it or, in parsed text, by relation."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from math import log, log2

from polyseme.base.text import UNSPACED, Sentence
from polyseme.base.words import folded, word_key
from polyseme.formats.conllu import ConlluBlock
from polyseme.languages import language_named
from polyseme.uses.census import Frequencies
from polyseme.uses.use import Use

_SPAN, _REACH = 5, 80
_MOST_WORDS, _MOST_A_RELATION, _MOST_RELATIONS = 8, 5, 6
# The log-likelihood at p = 0.01, and how many times commoner than elsewhere a word must be.
_LEAST_LIKELIHOOD, _LEAST_RATIO = 6.63, 3
_CONTENT_TAGS = ("NOUN", "PROPN", "VERB", "ADJ", "ADV")
_ENGLISH_FUNCTION_WORDS = frozenset(
    """a about above across after again against all along also although am among an and another any
    are as at be because been before being below between both but by can cannot could did do does
    doing done down during each either else even ever every few for from had has have having he her
    here hers herself him himself his how however i if in into is it its itself just least less ll
    many may me might mine more most much must my myself neither no nor not now of off on once only
    onto or other others ought our ours ourselves out over own per re same several shall she should
    since so some such than that the their theirs them themselves then there therefore these they
    this those though through thus to too toward towards under unless until up upon us ve very via
    was we were what whatever when where whether which while who whom whose why will with within
    without would yet you your yours yourself don doesn didn isn aren wasn""".split()  # noqa: SIM905
)
# In a language with no such list, a word that is this share of a large corpus is taken for one.
_FUNCTION_SHARE, _LARGE_CORPUS = 0.002, 50_000


@dataclass(frozen=True)
class Collocate:
    """`count` is of the sense's lines that have the word, and `log_dice` is Rychlý's score.

    A `relation` such as "amod" is the collocate's own, and "obj of" is the sense's to it.
    """

    word: str
    relation: str | None
    count: int
    log_dice: float


def collocates(uses: Sequence[Use], frequencies: Frequencies) -> tuple[Collocate, ...]:
    """Of one sense's distinct lines, the strongest first. `frequencies` are of the corpus."""
    if 2 * sum(use.relations is not None for use in uses) > len(uses):
        return _by_relation(uses, frequencies)
    near = Counter(word for use in uses for word in _neighbours(use))
    window = near.total() / max(frequencies.total, near.total() + 1)
    found = [
        _scored(word, None, n, len(uses), frequencies.of(word))
        for word, n in near.items()
        if n > 1
        and _is_attracted(n, max(frequencies.of(word) - n, 0), window)
        and not _is_function_word(word, uses[0].language, frequencies)
    ]
    return tuple(_strongest_first(found)[:_MOST_WORDS])


def _is_function_word(word: str, language: str | None, frequencies: Frequencies) -> bool:
    if language in ("en", None):
        return word in _ENGLISH_FUNCTION_WORDS or len(word) == 1
    return frequencies.of(word) > _FUNCTION_SHARE * max(frequencies.total, _LARGE_CORPUS)


def _scored(word: str, relation: str | None, together: int, sense: int, alone: int) -> Collocate:
    dice = 2 * together / (sense + max(alone, together))
    return Collocate(word, relation, together, round(14 + log2(dice), 2))


def _strongest_first(found: list[Collocate]) -> list[Collocate]:
    return sorted(found, key=lambda own: (-own.log_dice, own.word, own.relation))


def _neighbours(use: Use) -> set[str]:
    def nearest(text: str, step: int) -> Iterator[str]:
        if not text.isascii() and UNSPACED.search(text):
            tokens = language_named(use.language or "und").tokenize(text, 0)
            forms: Iterable[str] = (folded(token.form) for token in tokens[::step])
        else:
            forms = (form for chunk in text.split(" ")[::step] for form in word_key(chunk)[::step])
        return islice((form for form in forms if form[:1].isalnum()), _SPAN)

    close = {*nearest(use.left[-_REACH:], -1), *nearest(use.right[:_REACH], 1)}
    return {word for word in close if word[0].isalpha()} - {folded(use.form), folded(use.lemma)}


def _is_attracted(here: int, elsewhere: int, window: float) -> bool:
    """`window` is the share of the corpus that lies near the sense."""
    if here * (1 - window) <= _LEAST_RATIO * elsewhere * window:
        return False
    seen = ((here, window), (elsewhere, 1 - window))
    likelihood = 2 * sum(n * log(n / ((here + elsewhere) * part)) for n, part in seen if n)
    return likelihood >= _LEAST_LIKELIHOOD


def _by_relation(uses: Sequence[Use], frequencies: Frequencies) -> tuple[Collocate, ...]:
    """The commonest relation first."""
    pairs = Counter(pair for use in uses for pair in set(use.relations or ()))
    pairs = Counter({pair: n for pair, n in pairs.items() if n > 1})
    found = _strongest_first(
        [_scored(w, rel, n, len(uses), frequencies.lemmas[w]) for (rel, w), n in pairs.items()]
    )
    sizes = Counter(relation for relation, _ in sorted(pairs.elements()))
    return tuple(
        collocate
        for relation, _ in sizes.most_common(_MOST_RELATIONS)
        for collocate in [own for own in found if own.relation == relation][:_MOST_A_RELATION]
    )


def parsed_lemmas(sentence: Sentence) -> list[str]:
    """Those of a sentence of CoNLL-U, which collocates by relation are counted in."""
    words = sentence.origin.words if isinstance(sentence.origin, ConlluBlock) else ()
    return [folded(word.lemma or word.form) for word in words]


def relations_of(use: Use) -> tuple[tuple[str, str], ...] | None:
    """The relation and lemma of the content words that it is linked to. None if not parsed."""
    block = use.sentence and use.sentence.origin
    if not (use.sentence and isinstance(block, ConlluBlock) and "head" in block.columns):
        return None
    rows = [
        dict(zip(block.columns, block.lines[n].split("\t"), strict=False)) for n in block.word_lines
    ]
    positions = {row.get("id", str(n + 1)).strip(): n for n, row in enumerate(rows)}
    heads = [positions.get(row["head"].strip()) for row in rows]
    words, lemmas = block.words, parsed_lemmas(use.sentence)
    start, end = use.offset + use.start, use.offset + use.end
    own = {n for n, word in enumerate(words) if word.start < end and start < word.end}
    if not any(words[n].relation for n in own):
        return None
    cases = {heads[n]: lemmas[n] for n, word in enumerate(words) if word.relation == "case"}

    def relation(dependent: int) -> str:
        """With its preposition, as in Enhanced UD: "power of attorney" has nmod:of."""
        name = words[dependent].relation or "dep"
        return (
            f"{name}:{cases[dependent]}" if name in ("nmod", "obl") and dependent in cases else name
        )

    links = [
        (f"{relation(n)} of", head) if n in own else (relation(n), n)
        for n, head in enumerate(heads)
        if head is not None and (n in own) != (head in own)
    ]
    return tuple((name, lemmas[n]) for name, n in links if words[n].pos in _CONTENT_TAGS)
