"""The scores of a lexical sample's words, summed up and compared with another run's."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from statistics import fmean
from typing import Any

from polyseme.base.errors import InputError
from polyseme.base.files import open_bytes
from polyseme.base.metrics import compare_means, mean_interval
from polyseme.evaluation.crossval.folds import WordScore
from polyseme.evaluation.crossval.sample import Sample
from polyseme.evaluation.signatures import signature
from polyseme.formats.decoding import decode_blocks


def summary(scores: Sequence[WordScore]) -> dict[str, Any]:
    """Every word counts equally. The interval is over words."""
    f1s = [score.macro_f1 for score in scores]
    return {
        "macro_f1": fmean(f1s),
        "macro_f1_interval": mean_interval(f1s),
        "accuracy": fmean(score.accuracy for score in scores),
        "n": sum(score.n for score in scores),
        "words": [asdict(score) for score in scores],
    }


def report(
    sample: Sample, scores: Sequence[WordScore], settings: Mapping[str, object]
) -> dict[str, Any]:
    return summary(scores) | {
        "unused": [{"place": place, "cause": cause} for place, cause in sample.unused],
        "signature": signature({**settings, "corpus": sample.name}),
    }


@dataclass(frozen=True)
class Rival:
    """An earlier report, with the macro-F1 of each word."""

    signature: str
    f1s: Mapping[str, float]

    def compared_with(self, ours: Mapping[str, Any]) -> dict[str, Any]:
        theirs = [self.f1s[score["word"]] for score in ours["words"]]
        comparison = compare_means([score["macro_f1"] for score in ours["words"]], theirs)
        return {
            "against": {"macro_f1": fmean(theirs), "signature": self.signature},
            "macro_f1_difference": comparison.difference,
            "macro_f1_difference_interval": comparison.interval,
            "p_value": comparison.p_value,
            "welch_p_value": comparison.welch_p_value,
        }


def read_rival(path: Path, sample: Sample) -> Rival:
    with open_bytes(path) as stream:
        text = "".join(decode_blocks(stream))
    try:
        content = json.loads(text)
        f1s = {score["word"]: float(score["macro_f1"]) for score in content["words"]}
        rival = Rival(str(content["signature"]), f1s)
    except (ValueError, KeyError, TypeError, RecursionError):
        raise InputError(f"{path}: this is not what `polyseme crossval --json` writes.") from None
    if odd := sorted(map(str, f1s.keys() ^ {word.name for word in sample.words})):
        raise InputError(
            f"{path}: it scores other words than {sample.name} has, such as {odd[0]!r}. "
            "Compare two runs on one sample."
        )
    return rival
