"""How well `fit` tells that the right sense is not listed: it is hidden from ALL's targets.

Each AUC is over the targets that keep a candidate, seen once whole and once with it hidden.
"""

import sys
from dataclasses import replace

import numpy as np
from sklearn.metrics import roc_auc_score

import polyseme
from polyseme.base.metrics import calibration_error
from polyseme.classifiers.fitness import MISSING_SHARE
from polyseme.corpora.examples import examples
from polyseme.corpora.reading import corpus_path, read_with_senses
from polyseme.disambiguator.coarse import classes
from polyseme.disambiguator.predictions import predict
from polyseme.disambiguator.settings import EVERY_ANSWER
from polyseme.finders import Mention
from polyseme.languages.neighbours import with_neighbours
from polyseme.model import pipeline_of
from polyseme.training.fitness import labelled_candidates


def main(model: str = "en-small", corpus: str = "ALL") -> None:
    wsd = polyseme.load(model, language="en")
    lexicon = pipeline_of(wsd).lexicons.of("en")
    sentences = list(
        with_neighbours(read_with_senses(corpus_path(corpus)), pipeline_of(wsd).parts.context)
    )
    found = list(examples(pipeline_of(wsd).encoder, sentences))
    every = labelled_candidates(lexicon, sentences)

    def fits(hidden: list[np.ndarray]) -> np.ndarray:
        cases = []
        for it, mask in zip(found, hidden, strict=True):
            senses = lexicon.inventory.senses(it.target.lemma, it.target.pos)
            kept = tuple(
                sense for sense, is_hidden in zip(senses, mask, strict=True) if not is_hidden
            )
            # The span's vector stands as that of a first token.
            mention = Mention(replace(it.target, tokens=(0,)), kept)
            cases.append((it.sentence, mention, it.vector[None]))
        return np.array([own.fit for own in predict(cases, lexicon, EVERY_ANSWER)], float)

    whole, missing = fits([np.zeros_like(contest.right) for contest in every]), []
    for name, masks in (("sense", "right"), ("supersense", "same_supersense")):
        without = fits([getattr(contest, masks) for contest in every])
        kept = ~np.isnan(without)
        area = roc_auc_score(np.repeat([1, 0], kept.sum()), [*whole[kept], *without[kept]])
        print(f"gold {name} hidden: AUC {area:.3f} on {kept.sum():,} targets")
        missing += without[kept].tolist()
    size = round(len(whole) * MISSING_SHARE / (1 - MISSING_SHARE))
    drawn = np.random.default_rng(0).choice(missing, size, replace=False)
    error = calibration_error([*whole, *drawn], [True] * len(whole) + [False] * size)
    print(f"calibration error, with {MISSING_SHARE:.0%} hidden: {error:.3f}")
    print(
        f"fit under 0.5: {np.mean(whole < 0.5):.1%} of whole, {np.mean(drawn < 0.5):.1%} of hidden"
    )

    groups = classes("groups", lexicon)
    senses = (lexicon.inventory.senses(it.target.lemma, it.target.pos) for it in found)
    print(f"groups for a target: {np.mean([len(set(map(groups, own))) for own in senses]):.2f}")


if __name__ == "__main__":
    main(*sys.argv[1:])
