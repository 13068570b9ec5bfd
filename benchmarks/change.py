"""How well `compare` ranks words by the change that people saw in them."""

import argparse
from typing import Any

import usages
from scipy.stats import spearmanr

import polyseme


def correlation(uses: list[usages.Use], gold: dict[str, float], most: int, **options: Any) -> str:
    sheet = usages.sampled(uses, most, "word", "period")
    answer = polyseme.compare(sheet, by="period", **options)
    rho = spearmanr([word.change for word in answer], [gold[word.word] for word in answer])[0]
    return (
        f"{answer.model}: Spearman {rho:.3f}, on {len(sheet):,} uses of {len(answer.words)} words"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("set", choices=("dwug", "rushifteval-dev", "rushifteval-test"))
    parser.add_argument("--most", type=int, default=1000, help="uses of a word in a period")
    parser.add_argument("--model")
    parser.add_argument("--language")
    parser.add_argument("--threads", type=int)
    options = vars(parser.parse_args())
    name, _, part = options.pop("set").partition("-")
    if name == "dwug":
        print("DWUG EN 3.0.0,", correlation(*usages.dwug(), **options))
    else:
        for pair in (1, 2, 3):
            print(f"RuShiftEval-{pair},", correlation(*usages.rushifteval(pair, part), **options))


if __name__ == "__main__":
    main()
