"""Score any system's key file, as the official scorer does."""

import logging
from dataclasses import asdict
from pathlib import Path
from typing import Any

from polyseme import __version__
from polyseme.base.errors import InputError
from polyseme.base.metrics import BOOTSTRAP_SAMPLES, credits, f1_difference_interval, mcnemar, score
from polyseme.formats.keys import Keys, read_keys

logger = logging.getLogger(__name__)


def score_files(gold_path: Path, system: Path, against: Path | None = None) -> dict[str, Any]:
    gold = read_keys(gold_path)
    if not gold:
        raise InputError(f"{gold_path}: it holds no gold keys.")
    earned = _credits(gold, system)
    report = asdict(score(earned))
    signature = f"scorer:raganato2017|gold:{gold_path.name}|system:{system.name}"
    if against is not None:
        others = _credits(gold, against)
        report |= {
            "against": asdict(score(others)),
            "f1_difference": report["f1"] - score(others).f1,
            "f1_difference_interval": f1_difference_interval(earned, others),
            "p_value": mcnemar(earned, others),
        }
        signature += f"|against:{against.name}|test:mcnemar-exact|bootstrap:{BOOTSTRAP_SAMPLES}"
    return report | {"signature": f"{signature}|version:{__version__}"}


def _credits(gold: Keys, path: Path) -> list[float | None]:
    system = read_keys(path)
    if strays := [instance for instance in system if instance not in gold]:
        logger.warning(
            "%s: %d id(s) are not in the gold file and are ignored, such as '%s'. Gold ids look "
            "like '%s'.",
            path,
            len(strays),
            strays[0],
            next(iter(gold)),
        )
    return credits(gold, system)
