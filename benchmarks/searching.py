"""Search by meaning on the Senseval-3 English lexical sample, beside sentence embeddings.

Each use of a sense that has over ten is in turn the query, among the other uses of its word. Each
figure is a mean over senses. For "nothing like this", the query is asked again of the corpus
without its sense. --train measures the training part, on which the settings were chosen.
"""

import argparse
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path

import numpy as np
from lexical_sample import instances, read

import polyseme
from polyseme.base.locations import cache_folder
from polyseme.base.products import unit_rows
from polyseme.indexes.points import rounded
from polyseme.languages.sentences import sentence_around
from polyseme.questions.statistics.likeness import LEAST_PRESENCE, Meaning

PEER = "sentence-transformers/all-MiniLM-L6-v2"
TOP, REACH = 10, 400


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


def by_search(query: np.ndarray, corpus: np.ndarray) -> np.ndarray:
    return Meaning(query[None], corpus[:0]).ranked(corpus)[0]


def by_cosine(query: np.ndarray, corpus: np.ndarray) -> np.ndarray:
    return np.argsort(-(corpus @ query))


def presence(query: np.ndarray, corpus: np.ndarray) -> float:
    return Meaning(query[None], corpus[:0]).presence(corpus)


def greatest_cosine(query: np.ndarray, corpus: np.ndarray) -> float:
    return (corpus @ query).max(initial=0)


def auc(present: list[float], absent: list[float], weights: list[float]) -> float:
    wins = (np.sign(np.subtract.outer(present, absent)) + 1) / 2
    return weights @ wins @ weights / np.sum(weights) ** 2


def measure(
    name: str,
    queries: np.ndarray,
    points: np.ndarray,
    words: dict[str, tuple[list[int], np.ndarray]],
    rank: Callable[[np.ndarray, np.ndarray], np.ndarray],
    score: Callable[[np.ndarray, np.ndarray], float],
) -> None:
    """`words` has each word's rows, and which senses each of them has."""
    found = defaultdict(list)
    for item, (rows, senses) in words.items():
        own = points[rows]
        for has in senses.T[senses.sum(axis=0) > TOP]:
            for row in np.flatnonzero(has):
                query, others = queries[rows[row]], np.arange(len(rows)) != row
                precision = has[others][rank(query, own[others])[:TOP]].mean()
                rest = own[~senses[:, senses[row]].any(axis=1)]
                result = precision, score(query, own[others]), score(query, rest), 1 / has.sum()
                found["all"].append(result)
                found[item[-1]].append(result)
    for part in ("all", "n", "v", "a"):
        precisions, present, absent, weights = np.array(found[part]).T
        line = f"{name}, {part}: P@{TOP} {np.average(precisions, weights=weights):.3f}"
        line += f" ({precisions.mean():.3f} by query), AUC {auc(present, absent, weights):.3f}"
        line += f" ({auc(present, absent, np.ones(len(weights))):.3f} by query)"
        if score is presence:
            said = (np.average(own < LEAST_PRESENCE, weights=weights) for own in (absent, present))
            line += "; says so of {:.0%} of absent senses, and {:.0%} of present".format(*said)
        print(line, flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="en-small")
    parser.add_argument("--train", action="store_true")
    parser.add_argument("--no-peer", action="store_true")
    options = parser.parse_args()
    part = "train" if options.train else "test"
    keys = {line[1]: line for line in map(str.split, read(f"EnglishLS.{part}.key").splitlines())}
    rows, by_word = instances(f"EnglishLS.{part}"), defaultdict(list)
    for number, row in enumerate(rows):
        by_word[keys[row[0]][0]].append(number)
    words = {}
    for item, own in by_word.items():
        labels = [keys[rows[number][0]][2:] for number in own]
        senses = sorted({sense for label in labels for sense in label} - {"U"})
        words[item] = own, np.array([[sense in label for sense in senses] for label in labels])
    cut = [(left[-REACH:], form, right[:REACH]) for *_, left, form, right in rows]
    uses = [(left + form + right, len(left), len(left + form)) for left, form, right in cut]
    wsd = polyseme.load(options.model)
    points = cached(f"{part}-{wsd.name}", lambda: wsd.embed_many(uses))
    measure("search", points, rounded(points), words, by_search, presence)
    measure("plain points", points, points, words, by_cosine, greatest_cosine)
    if not options.no_peer:
        peer = cached(f"{part}-{PEER}", lambda: sentence_embeddings(uses))
        measure("sentence embeddings", peer, peer, words, by_cosine, greatest_cosine)


if __name__ == "__main__":
    main()
