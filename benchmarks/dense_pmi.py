"""F1 on ALL of two readings of "PMI on dense vectors", beside the centroid. Trains on SemCor."""

import numpy as np

from polyseme.classifiers.methods import METHODS
from polyseme.classifiers.sums import LabelSums
from polyseme.corpora.reading import corpus_path, read_with_senses
from polyseme.encoders import EncoderSettings
from polyseme.encoders.cache import CachedEncoder
from polyseme.encoders.pooling import span_vector, token_vectors
from polyseme.encoders.transformer import TransformerEncoder
from polyseme.inventories.wordnet import WordNet, read_tables
from polyseme.inventories.wordnet_files import WordNetFiles
from polyseme.training.sources import SenseCorpus, code_shard

ENCODER = "google-bert/bert-base-cased"


def signed_nppmi(sums: np.ndarray) -> np.ndarray:
    """Berend's formula on sums of either sign. A cell that has no logarithm scores 0."""
    with np.errstate(all="ignore"):
        joint = sums / sums.sum()
        weights = np.log(joint / joint.sum(1, keepdims=True) / joint.sum(0)) / -np.log(joint)
    return np.nan_to_num(weights, posinf=0, neginf=0).clip(0)


def main() -> None:
    wordnet = WordNet(read_tables(WordNetFiles(corpus_path("wordnet"))))
    encoder = CachedEncoder(TransformerEncoder(EncoderSettings(ENCODER)))
    evidence = LabelSums.empty(wordnet.n_labels, encoder.dim, is_sparse=False)
    for shard in SenseCorpus("semcor", corpus_path("semcor"), wordnet, main=False, seed=0).shards():
        if (features := code_shard(shard, encoder, None).features) is not None:
            evidence.add(features, [example.labels for example in shard.examples])
    sentences = list(read_with_senses(corpus_path("ALL")))
    questions = [
        (span_vector(vectors, target.tokens), wordnet.senses(target.lemma, target.pos), target.gold)
        for sentence, vectors in zip(sentences, token_vectors(encoder, sentences), strict=True)
        for target in sentence.targets or ()
    ]
    systems = {name: METHODS[name].weights(evidence) for name in ("dense-centroid", "dense-pmi")}
    systems["npPMI of signed sums"] = signed_nppmi(evidence.sums)
    for name, weights in systems.items():
        right = [
            senses[(weights[[sense.label for sense in senses]] @ vector).argmax()].key in gold
            for vector, senses, gold in questions
        ]
        print(f"{name}: {100 * np.mean(right):.1f}")


if __name__ == "__main__":
    main()
