"""How well `induce` finds the senses that people told apart. Means are weighted by uses."""

import argparse
import time

import numpy as np
import usages
from sklearn import metrics

import polyseme

SETS = ("semeval2010", "senseval3", "russe", "russe_test", "rutenten", "rudsi")


def scores(gold: list[str], found: list[str]) -> tuple[float, float, float, int]:
    (_, only_found), (only_gold, both) = metrics.pair_confusion_matrix(gold, found)
    paired_f = 2 * both / (2 * both + only_found + only_gold)
    v_measure = metrics.v_measure_score(gold, found)
    return v_measure, paired_f, metrics.adjusted_rand_score(gold, found), len(set(found))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("set", choices=SETS)
    parser.add_argument("--model")
    parser.add_argument("--language")
    parser.add_argument("--threads", type=int)
    options = vars(parser.parse_args())
    name = options.pop("set")
    uses = list(getattr(usages, name)())
    sheet = [{key: use[key] for key in ("word", "text", "start", "end")} for use in uses]
    answer = polyseme.induce(sheet, **options)
    for use, row in zip(uses, answer.rows(), strict=True):
        use["found"] = row["sense"] or "unplaced"
    words = usages.grouped(uses, "word")
    each = [scores([u["gold"] for u in own], [u["found"] for u in own]) for own in words]
    v, f, ari, clusters = np.average(each, 0, list(map(len, words)))
    print(
        f"{name}, {answer.model}: {len(uses):,} uses of {len(words)} words. "
        f"V-measure {v:.3f}, paired F {f:.3f}, their geometric mean {(v * f) ** 0.5:.3f}; "
        f"ARI {ari:.3f}; {clusters:.1f} clusters a word. {time.process_time():.0f} CPU-seconds."
    )


if __name__ == "__main__":
    main()
