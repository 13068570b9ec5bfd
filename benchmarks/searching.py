"""Search by meaning on the Senseval-3 English lexical sample, beside sentence embeddings.

Each use of a sense that has over ten is in turn the query, among the other uses of its word. Each
figure is a mean over senses. A use may have several labels: "strict" counts a hit only if it has
the sense being measured, and "shared" if it has any of the query's. For "nothing like this", the
query is asked again of the corpus without its senses. That corpus is smaller, which is itself a
clue, so "matched" cuts the whole corpus to the same size.

--train measures the training part, on which the settings were chosen. --fit prints the weights of
the presence, as fitted on that part. --every N takes every Nth word, for a slow model.
"""

import argparse
import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from lexical_sample import instances, read
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

import polyseme
from polyseme.base.locations import cache_folder
from polyseme.base.products import unit_rows
from polyseme.indexes.points import rounded
from polyseme.languages.sentences import sentence_around
from polyseme.questions.search_query import MeaningQuery, with_senses
from polyseme.questions.statistics.likeness import LEAST_PRESENCE, Meaning

PEER = "sentence-transformers/all-MiniLM-L6-v2"
TOP, REACH = 10, 400
SMALL_CORPORA = (1, 2, 4, 8, 16, 30)


@dataclass(frozen=True)
class Query:
    """Rows of the sample. `strict` and `shared` say which of the `others` are right."""

    word: str
    pos: str
    sense: str
    row: int
    others: np.ndarray
    strict: np.ndarray
    shared: np.ndarray
    weight: float

    @property
    def absent(self) -> np.ndarray:
        return self.others[~self.shared]

    def present(self, size: int, rng: np.random.Generator) -> np.ndarray:
        """A random corpus of that size, among those that have the sense."""
        while True:
            drawn = rng.permutation(len(self.others))[: max(size, 1)]
            if self.strict[drawn].any():
                return self.others[drawn]


def queries(ids: list[str], part: str) -> Iterator[Query]:
    keys = {line[1]: line for line in map(str.split, read(f"EnglishLS.{part}.key").splitlines())}
    by_item = defaultdict(list)
    for row, id_ in enumerate(ids):
        by_item[keys[id_][0]].append(row)
    for item, own in by_item.items():
        rows, labels = np.array(own), [keys[ids[row]][2:] for row in own]
        names = sorted({sense for label in labels for sense in label} - {"U"})
        senses = np.array([[name in label for name in names] for label in labels])
        for name, has in zip(names, senses.T, strict=True):
            for at in np.flatnonzero(has) if has.sum() > TOP else ():
                rest, shared = np.arange(len(rows)) != at, senses[:, senses[at]].any(axis=1)
                others = rows[rest], has[rest], shared[rest]
                yield Query(*item.split("."), name, rows[at], *others, 1 / has.sum())


def cached(name: str, compute: Callable[[], np.ndarray]) -> np.ndarray:
    path = Path(cache_folder("benchmarks"), f"senseval3-{name.replace('/', '-')}.npy")
    if not path.exists():
        np.save(path, compute().astype(np.float16))
    return np.load(path).astype(np.float32)


def sentence_embeddings(uses: list[tuple[str, int, int]]) -> np.ndarray:
    """The mean of the last layer, as sentence-transformers takes it."""
    import torch
    from transformers import AutoModel, AutoTokenizer

    tokenizer, network = AutoTokenizer.from_pretrained(PEER), AutoModel.from_pretrained(PEER)
    texts = [sentence_around(*use)[0].text for use in uses]
    order, means = np.argsort(list(map(len, texts))), []
    for at in range(0, len(texts), 32):
        batch = [texts[row] for row in order[at : at + 32]]
        inputs = tokenizer(batch, padding=True, truncation=True, return_tensors="pt")
        with torch.inference_mode():
            states = network(**inputs).last_hidden_state
        means.append((states * inputs.attention_mask[..., None]).sum(dim=1).numpy())
    return unit_rows(np.concatenate(means))[np.argsort(order)]


class ByCosine:
    def __init__(self, vectors: np.ndarray) -> None:
        self.vectors = vectors

    def order(self, query: Query) -> np.ndarray:
        return np.argsort(-(self.vectors[query.others] @ self.vectors[query.row]))

    def presence(self, query: Query, corpus: np.ndarray) -> float:
        return (self.vectors[corpus] @ self.vectors[query.row]).max(initial=0)


class BySearch:
    """As `search` does it, with a corpus's points rounded."""

    def __init__(self, wsd: polyseme.Disambiguator, points: np.ndarray, words: set[str]) -> None:
        self.exact, self.points = points, rounded(points)
        blank = Meaning(points[:1], points[:0])
        self.meanings = {word: with_senses(blank, wsd, [word], "en") for word in words}

    def meaning(self, query: Query) -> Meaning:
        return replace(self.meanings[query.word], like=self.exact[[query.row]])

    def order(self, query: Query) -> np.ndarray:
        return self.meaning(query).ranked(self.points[query.others])[0]

    def presence(self, query: Query, corpus: np.ndarray) -> float:
        return self.meaning(query).presence(self.points[corpus])


def auc(present: np.ndarray, absent: np.ndarray, weights: np.ndarray) -> float:
    is_present = np.arange(2 * len(weights)) < len(weights)
    return roc_auc_score(is_present, [*present, *absent], sample_weight=[*weights, *weights])


def measure(name: str, method: ByCosine | BySearch, asked: list[Query]) -> None:
    rng, found = np.random.default_rng(0), defaultdict(list)
    for query in asked:
        first = method.order(query)[:TOP]
        corpora = query.others, query.present(len(query.absent), rng), query.absent
        presences = [method.presence(query, corpus) for corpus in corpora]
        result = query.strict[first].mean(), query.shared[first].mean(), *presences, query.weight
        found["all"].append(result)
        found[query.pos].append(result)
    for part, results in found.items():
        strict, shared, present, matched, absent, weights = np.array(results).T
        line = (
            f"{name}, {part}: P@{TOP} {np.average(strict, weights=weights):.3f} strict, "
            f"{np.average(shared, weights=weights):.3f} shared; "
            f"AUC {auc(present, absent, weights):.3f}, {auc(matched, absent, weights):.3f} matched"
        )
        if isinstance(method, BySearch):
            said = (np.average(own < LEAST_PRESENCE, weights=weights) for own in (absent, present))
            line += "; says so of {:.0%} of absent senses, and {:.0%} of present".format(*said)
        print(line, flush=True)


def fitting_cases(asked: list[Query]) -> Iterator[tuple[Query, np.ndarray, bool]]:
    """Corpora with the sense and without: whole, matched in size, and small.

    A few lines seldom hold a given sense, so two small corpora lack it for each that has it.
    """
    rng = np.random.default_rng(0)
    for query in asked:
        if len(query.absent) and rng.random() < (TOP + 1) * query.weight:
            size = min(rng.choice(SMALL_CORPORA), len(query.absent))
            few = [rng.permutation(query.absent)[:size] for _ in range(2)]
            present = query.others, query.present(len(query.absent), rng), query.present(size, rng)
            yield from ((query, corpus, True) for corpus in present)
            yield from ((query, corpus, False) for corpus in (query.absent, query.absent, *few))


def fit(wsd: polyseme.Disambiguator, search: BySearch, asked: list[Query]) -> None:
    glosses = dict(
        re.findall(r'<sense id="(.+?)".*? gloss="([^":;]*)', read("EnglishLS.dictionary.xml"))
    )
    defined = {
        sense: MeaningQuery((), definition=glosses[sense], words=[word]).meaning(wsd)
        for word, sense in {(query.word, query.sense) for query in asked}
    }
    meanings = {
        "By senses": search.meaning,
        "By points": lambda query: replace(search.meaning(query), senses=None),
        "By other words": lambda query: defined[query.sense],
    }
    cases = list(fitting_cases(asked))
    for name, meaning in meanings.items():
        cues = [meaning(query).presence_cues(search.points[corpus]) for query, corpus, _ in cases]
        regression = LogisticRegression(C=100, fit_intercept=False, solver="newton-cholesky")
        regression.fit(cues, [is_present for *_, is_present in cases])
        print(f"{name}: {tuple(regression.coef_[0].round(2).tolist())}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="en-small")
    parser.add_argument("--train", action="store_true")
    parser.add_argument("--fit", action="store_true")
    parser.add_argument("--every", type=int, default=1)
    parser.add_argument("--no-peer", action="store_true")
    options = parser.parse_args()
    part = "train" if options.train or options.fit else "test"
    rows = instances(f"EnglishLS.{part}")
    words = sorted({row[1] for row in rows})[:: options.every]
    rows, sample = [row for row in rows if row[1] in words], f"{part}-{len(words)}"
    asked = list(queries([row[0] for row in rows], part))
    print(f"{len(words)} words, {len(rows):,} uses, {len({q.sense for q in asked})} senses.")
    cut = [(left[-REACH:], form, right[:REACH]) for *_, left, form, right in rows]
    uses = [(left + form + right, len(left), len(left + form)) for left, form, right in cut]
    wsd = polyseme.load(options.model)
    points = cached(f"{sample}-{wsd.name}", lambda: wsd.embed_many(uses))
    search = BySearch(wsd, points, {query.word for query in asked})
    if options.fit:
        fit(wsd, search, asked)
        return
    measure("search", search, asked)
    measure("plain points", ByCosine(points), asked)
    if not options.no_peer:
        peer = cached(f"{sample}-{PEER}", lambda: sentence_embeddings(uses))
        measure("sentence embeddings", ByCosine(peer), asked)


if __name__ == "__main__":
    main()
