"""Train skip-gram word vectors with negative sampling (Mikolov et al. 2013), through gensim."""

import json
import mmap
import time
from array import array
from pathlib import Path

import numpy as np

from polyseme.base.errors import InputError, missing_extra
from polyseme.base.files import staged
from polyseme.base.parallel import thread_count
from polyseme.base.progress import stage
from polyseme.formats.pretrained import RECORD, WORD_VECTORS
from polyseme.pretraining.text import TrainingText

_WINDOW, _NEGATIVES, _LEAST_COUNT = 5, 5, 5


def pretrain_sgns(
    text: TrainingText,
    folder: Path,
    *,
    dim: int = 300,
    epochs: int = 3,
    seed: int = 0,
    threads: int | None = None,
) -> None:
    """Threads update the vectors without locks, so only one thread gives the same model twice."""
    try:
        from gensim.models import Word2Vec
    except ImportError:
        raise missing_extra("sgns", "Training word vectors") from None
    if folder.exists() and any(folder.iterdir()):
        raise InputError(f"{folder}: this folder is not empty. Name another, or delete it.")
    settings = {"vector_size": dim, "window": _WINDOW, "negative": _NEGATIVES, "seed": seed}
    model = Word2Vec(sg=1, min_count=_LEAST_COUNT, workers=thread_count(threads), **settings)
    folder.parent.mkdir(parents=True, exist_ok=True)
    with staged(folder.resolve()) as scratch:
        scratch.mkdir()
        corpus = scratch / "corpus.txt"
        with stage("Reading the corpus"):
            _write_shuffled(text, corpus, seed)
            model.build_vocab(corpus_file=str(corpus))
        if len(model.wv) < 2:
            raise InputError(
                f"{text.paths[0]}: fewer than two words occur {_LEAST_COUNT} times. Give more text."
            )
        n_words, started = model.corpus_total_words, time.perf_counter()
        with stage("Training word vectors"):
            model.train(corpus_file=str(corpus), total_words=n_words, epochs=epochs)
        corpus.unlink()
        record = text.description() | {
            "settings": settings | {"epochs": epochs},
            "corpus_words": n_words,
            "words_read": epochs * n_words,
            "seconds": time.perf_counter() - started,
        }
        model.wv.save_word2vec_format(str(scratch / WORD_VECTORS), binary=True)
        (scratch / RECORD).write_text(json.dumps(record, indent=2), "utf-8")


def _write_shuffled(text: TrainingText, path: Path, seed: int) -> None:
    """The learning rate falls as gensim reads, so it would favour whatever came first."""
    in_order, edges = path.with_suffix(".unshuffled"), array("q", [0])
    with in_order.open("w+b") as source, path.open("wb") as target:
        for sentence in text:
            edges.append(edges[-1] + source.write(" ".join(sentence).encode() + b"\n"))
        source.flush()
        if edges[-1]:
            with mmap.mmap(source.fileno(), 0) as lines:
                order = np.random.default_rng(seed).permutation(len(edges) - 1)
                target.writelines(lines[edges[i] : edges[i + 1]] for i in order)
    in_order.unlink()
