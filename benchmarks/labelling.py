"""Simulate the workbench on the Senseval-3 lexical sample: its queue, and its intervals.

A word's training lines are labelled from nothing, and accuracy is measured on its test lines.
With --no-test, a third of the training lines takes their place, as when settings are chosen.
"""

import sys
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from lexical_sample import instances, read

import polyseme
from polyseme.annotation.queue import doubts, queue
from polyseme.base.locations import cache_folder
from polyseme.classifiers.anchored import fit_anchored
from polyseme.questions.statistics.estimates import corrected_shares, proportion

BUDGETS, DRAWS = (20, 30, 45, 60), 4
SAMPLE, CORPUS, TRIALS, TAUGHT = 100, 2000, 10, 20
# Of each side. Only the word's own sentence is read, and finding it takes time.
CHARACTERS = 600


@dataclass(frozen=True)
class Word:
    """`right[i, sense]` says whether the sense is among test line i's answers."""

    points: np.ndarray
    labels: np.ndarray
    test_points: np.ndarray
    right: np.ndarray

    def scores(self, rows: list[int], points: np.ndarray) -> np.ndarray:
        n_senses, dim = self.right.shape[1], points.shape[1]
        nothing = np.zeros((n_senses, dim)), np.zeros(n_senses)
        fitted = fit_anchored(self.points[rows], self.labels[rows], *nothing)
        return points @ fitted.weights.T + fitted.biases

    def hits(self, rows: list[int]) -> int:
        answers = self.scores(rows, self.test_points).argmax(axis=1)
        return int(self.right[np.arange(len(answers)), answers].sum())


def embedded(wsd: polyseme.Disambiguator, name: str) -> tuple[list[tuple[str, ...]], np.ndarray]:
    rows, file = instances(name), cache_folder("benchmarks") / f"{name}.{wsd.name}.npy"
    if not file.exists():
        cut = ((left[-CHARACTERS:], form, right[:CHARACTERS]) for *_, left, form, right in rows)
        np.save(file, wsd.embed_many((a + b + c, len(a), len(a + b)) for a, b, c in cut))
    return rows, np.load(file)


def words(uses_test: bool) -> Iterator[Word]:
    wsd = polyseme.load()
    rows, points = embedded(wsd, "EnglishLS.train")
    if uses_test:
        tested, test_points = embedded(wsd, "EnglishLS.test")
        gold = {row[1]: row[2:] for row in map(str.split, read("EnglishLS.test.key").splitlines())}
    else:
        is_held = np.random.default_rng(0).random(len(rows)) < 1 / 3
        tested, test_points = [rows[i] for i in np.flatnonzero(is_held)], points[is_held]
        rows, points = [rows[i] for i in np.flatnonzero(~is_held)], points[~is_held]
        gold = {row[0]: [row[2]] for row in tested}
    for word in sorted({row[1] for row in rows}):
        own, held = ([i for i, row in enumerate(r) if row[1] == word] for r in (rows, tested))
        senses, labels = np.unique([rows[i][2] for i in own], return_inverse=True)
        right = np.array([np.isin(senses, gold[tested[i][0]]) for i in held])
        yield Word(points[own], labels, test_points[held], right)


def queued(word: Word, length: int) -> list[int]:
    """As on the page, where the next line is already showing when a label is given."""
    order: list[int] = []
    while len(order) < min(length, len(word.labels)):
        labelled = order[:-1]
        scores = word.scores(labelled, word.points)[:, np.unique(word.labels[labelled])]
        odds = np.exp(scores)
        doubt = doubts(odds / odds.sum(axis=1, keepdims=True))
        open_rows = np.setdiff1d(np.arange(len(word.labels)), labelled)
        ranked = queue(word.points, doubt, open_rows, np.array(labelled, np.intp)).tolist()
        order.append(next(row for row in ranked if row not in order))
    return order


def compare_orders(every: list[Word]) -> None:
    rng, total = np.random.default_rng(0), sum(len(word.right) for word in every)
    orders = [queued(word, max(BUDGETS) * 2 // 3) for word in every]
    curve = {
        n: sum(word.hits(order[:n]) for word, order in zip(every, orders, strict=True)) / total
        for n in range(5, max(BUDGETS) * 2 // 3 + 1)
    }
    print("labels a word | at random | by the queue | labels that the queue needs for the former")
    for n in BUDGETS:
        draws = (w.hits(rng.permutation(len(w.labels))[:n].tolist()) for w in every * DRAWS)
        random = sum(draws) / (total * DRAWS)
        needed = next((m for m in curve if all(curve[k] >= random for k in curve if k >= m)), None)
        own = f"{curve[n]:.1%}" if n in curve else "-"
        print(f"{n} | {random:.1%} | {own} | {needed and f'{needed}, or {needed / n:.0%}'}")


def check_intervals(every: list[Word]) -> None:
    """Each corpus is drawn from a word's lines that the model has not learned from."""
    rng, covered, accurate, widths, errors = np.random.default_rng(0), [], [], [], []
    for word in every:
        taught, rest = np.split(
            rng.permutation(len(word.labels)), [min(TAUGHT, len(word.labels) // 2)]
        )
        suggested = word.scores(taught.tolist(), word.points).argmax(axis=1)
        for trial in range(TRIALS):
            corpus = rng.choice(rest, CORPUS)
            truth, guess = word.labels[corpus].tolist(), suggested[corpus].tolist()
            checked = list(zip(guess[:SAMPLE], truth[:SAMPLE], strict=True))
            senses = range(word.right.shape[1])
            shares = corrected_shares(senses, {}, checked, Counter(guess[SAMPLE:]), seed=trial)
            for sense, count in Counter(truth).items():
                share, real = shares[sense], count / CORPUS
                covered.append(share.low <= real <= share.high)
                widths.append(share.high - share.low)
                errors.append((share.value - real, guess.count(sense) / CORPUS - real))
            accuracy = proportion(sum(a == b for a, b in checked), SAMPLE)
            accurate.append(accuracy.low <= np.equal(truth, guess).mean() <= accuracy.high)
    corrected, unchecked = np.abs(errors).mean(axis=0)
    print(
        f"{len(covered):,} shares from samples of {SAMPLE}: {np.mean(covered):.1%} covered,",
        end=" ",
    )
    print(
        f"mean width {np.mean(widths):.1%}, mean error {corrected:.1%} (unchecked {unchecked:.1%})"
    )
    print(f"{len(accurate):,} accuracies: {np.mean(accurate):.1%} covered")


if __name__ == "__main__":
    lexical_sample = list(words("--no-test" not in sys.argv))
    compare_orders(lexical_sample)
    check_intervals(lexical_sample)
