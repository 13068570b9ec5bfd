"""Give a wordnet's new synsets a place in the shared space, which leaves the old ones their uses.

A prototype is the sum of what is known of the synset: its gloss, its examples and its neighbours.
Each of its words that has older senses gets a prior, so that they compete fairly.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from polyseme.base.products import Matrix, unit_rows
from polyseme.base.progress import stage
from polyseme.base.text import UNTAGGED, Sentence, Target, spaced_tokens
from polyseme.classifiers.competing import fair_prior
from polyseme.classifiers.linear import LinearClassifier
from polyseme.formats.listing import Word
from polyseme.formats.sheet import unmarked
from polyseme.inventories import Sense
from polyseme.inventories.linked import LinkedWordnet
from polyseme.inventories.linked_tables import LinkedTables, spelling
from polyseme.inventories.linking import Added, Linking
from polyseme.inventories.probes import Probe, idle_uses, old_uses
from polyseme.languages import language_named
from polyseme.languages.sentences import sentence_around
from polyseme.languages.word_matcher import WordMatcher

Points = Callable[[Iterable[Sentence]], Matrix]
"""A row of length 1 for each target."""

_SYNSETS_AT_ONCE = 256
_MOST_RIVALS = 12
# The prior of a word that is added to an old synset, whose own prior other words have earned.
_FURTHER_WORD = -2.0


@dataclass(frozen=True)
class _Evidence:
    """Points. `gloss` has its first word's and the whole's. `others` has a word's uses in the
    senses of its `rivals`, and its idle uses.
    """

    gloss: Matrix
    uses: Matrix
    rivals: dict[Word, list[Sense]]
    others: dict[Word, tuple[Matrix, Matrix]]


def placed(linking: Linking, points: Points, space: LinearClassifier) -> LinkedTables:
    """`space` has a row for each label before those that are added."""
    inventory, tables = linking.inventory, linking.inventory.tables
    prototypes = []
    priors: dict[tuple[str, int], float] = {}
    evidence = _gathered(linking.added, inventory, points)
    for label, (added, own) in enumerate(evidence, inventory.first_label):
        total = own.gloss.sum(axis=0) + own.uses.sum(axis=0)
        if near := [label for label in added.neighbours if label < inventory.first_label]:
            total += unit_rows(space.weights[near].astype(np.float32)).mean(axis=0)
        prototypes.append(total)
        priors |= {(spelling(w.lemma), label): _prior(total, own, w, space) for w in own.rivals}
    if inventory.extended or priors:
        further = (tables.labels < inventory.first_label) & bool(inventory.extended)
        rows = map(tables.row, range(len(tables.senses)))
        drawn = np.array([priors.get((spelling(row.lemma), row.label), 0) for row in rows])
        tables = replace(tables, priors=(drawn + _FURTHER_WORD * further).astype(np.float32))
    if not prototypes:
        return tables
    scales = np.full(len(prototypes), space.sharpness, np.float32)
    classifier = LinearClassifier(unit_rows(np.array(prototypes)), scales, np.zeros_like(scales))
    return replace(tables, prototypes=classifier.in_steps())


def _prior(total: Matrix, evidence: _Evidence, word: Word, space: LinearClassifier) -> float:
    rivals = evidence.rivals[word]
    old = space.rows(np.array([sense.label for sense in rivals]))
    old = replace(old, biases=np.array([sense.prior for sense in rivals]) + old.biases)

    def best_old(points: Matrix) -> Matrix:
        return np.asarray(old.every_score(points).max(axis=1))

    others, idle = evidence.others[word]
    gloss = evidence.gloss[:1]
    return fair_prior(total, evidence.uses, gloss, others, best_old, space.sharpness, idle)


def _gathered(
    added: Sequence[Added], inventory: LinkedWordnet, points: Points
) -> Iterator[tuple[Added, _Evidence]]:
    if not added:
        return
    with stage(f"Placing the new senses of {inventory.name}", len(added)) as advance:
        for start in range(0, len(added), _SYNSETS_AT_ONCE):
            some = added[start : start + _SYNSETS_AT_ONCE]
            rivals = [_rivals(it, inventory) for it in some]
            groups = [
                group
                for it, own in zip(some, rivals, strict=True)
                for group in _sentences(it, own, inventory)
            ]
            ends = np.cumsum([sum(len(s.targets or ()) for s in group) for group in groups])
            blocks = iter(np.split(points(s for group in groups for s in group), ends))
            for it, own in zip(some, rivals, strict=True):
                gloss, uses = next(blocks), next(blocks)
                others = {word: (next(blocks), next(blocks)) for word in own}
                yield it, _Evidence(gloss, uses, own, others)
            advance(len(some))


def _rivals(added: Added, inventory: LinkedWordnet) -> dict[Word, list[Sense]]:
    rivals = {}
    for word in added.words:
        senses = inventory.entries(word.lemma).get(word.letter, ())
        if older := [sense for sense in senses if sense.label < inventory.first_label]:
            rivals[word] = older
    return rivals


def _sentences(
    added: Added, rivals: dict[Word, list[Sense]], inventory: LinkedWordnet
) -> Iterator[list[Sentence]]:
    """In the order of the evidence's fields."""
    concept, language = added.concept, inventory.language
    lemmas = list(dict.fromkeys(word.lemma for word in added.words))
    yield [_gloss(lemmas, concept.definition, language)]
    examples = [*concept.examples, *(text for word in added.words for text in word.examples)]
    yield _marked(_uses(added.words, examples, language), language)
    for word, senses in rivals.items():
        old = (use for sense in senses[:_MOST_RIVALS] for use in old_uses(inventory, sense))
        yield _marked([*_uses([word], concept.contrasts, language), *old], language)
        yield _marked(idle_uses(word.lemma, language) if examples else (), language)


def _marked(uses: Iterable[Probe], language: str) -> list[Sentence]:
    located = (sentence_around(text, *span, language) for text, span in uses)
    return [replace(sentence, targets=(Target(at, "", UNTAGGED),)) for sentence, at in located]


def _gloss(words: list[str], definition: str | None, language: str) -> Sentence:
    """As the space's own were read: "its , words - its definition"."""
    forms = [form for word in words for form in (word, ",")][:-1]
    if definition:
        forms += ["-", *(token.form for token in language_named(language).tokenize(definition))]
    spans = [(0,), tuple(range(len(forms)))]
    targets = tuple(Target(span, words[0], UNTAGGED) for span in spans)
    return Sentence(" ".join(forms), spaced_tokens(forms), targets)


def _uses(words: Sequence[Word], texts: Sequence[str], language: str) -> Iterator[Probe]:
    """Each text in which one of the words is found, or a form is in [brackets]."""
    if not texts:
        return
    forms = {form: word.lemma for word in words for form in word.forms}
    matcher = WordMatcher([word.lemma for word in words], language, forms)
    for usage in map(unmarked, texts):
        found = [(match.start, match.end) for match in matcher.find(usage.text)]
        marked = [span for span in usage.spans if usage.text[slice(*span)].strip()]
        if spans := [span for span in found if span in marked] or found or marked:
            yield usage.text, spans[0]
