"""Score any system's key file, as the official scorer does."""

import logging
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path
from typing import Any

from polyseme import __version__
from polyseme.base.errors import InputError
from polyseme.base.metrics import BOOTSTRAP_SAMPLES, credits, f1_difference_interval, mcnemar, score
from polyseme.corpora.gold import synset_in
from polyseme.disambiguator.coarse import classes
from polyseme.disambiguator.settings import Answering
from polyseme.formats.keys import Keys, read_keys
from polyseme.inventories.wordnet import shipped_wordnet
from polyseme.model import Disambiguator, pipeline_of

logger = logging.getLogger(__name__)


def score_files(
    gold_path: Path, system: Path, against: Path | None = None, coarse: str | None = None
) -> dict[str, Any]:
    gold = read_keys(gold_path)
    if not gold:
        raise InputError(f"{gold_path}: it holds no gold keys.")
    class_of = _classes(Answering(coarse=coarse).coarse, gold)
    earned = _credits(gold, system, class_of)
    report = asdict(score(earned))
    signature = f"scorer:raganato2017|gold:{gold_path.name}|system:{system.name}"
    signature += f"|coarse:{coarse}" if coarse else ""
    if against is not None:
        others = _credits(gold, against, class_of)
        report |= {
            "against": asdict(score(others)),
            "f1_difference": report["f1"] - score(others).f1,
            "f1_difference_interval": f1_difference_interval(earned, others),
            "p_value": mcnemar(earned, others),
        }
        signature += f"|against:{against.name}|test:mcnemar-exact|bootstrap:{BOOTSTRAP_SAMPLES}"
    return report | {"signature": f"{signature}|version:{__version__}"}


def _classes(coarse: str | None, gold: Keys) -> Callable[[str], str]:
    """A function from a key to what is compared: the key itself, its synset or its coarse class."""
    is_by_synset = any(synset_in(keys[0]) for keys in gold.values())
    if not (coarse or is_by_synset):
        return str
    if coarse and is_by_synset:
        raise InputError("--coarse needs gold sense keys, and these are synsets. Use `evaluate`.")
    wordnet = shipped_wordnet()
    class_of = coarse and classes(
        coarse, pipeline_of(Disambiguator.load(inventory="wordnet")).lexicons.of()
    )

    def compared_as(key: str) -> str:
        if (sense := wordnet.sense(key)) is None:
            return synset_in(key) or key
        return class_of(sense) if class_of else str(synset_in(wordnet.describe(sense).synset))

    return compared_as


def _credits(gold: Keys, path: Path, class_of: Callable[[str], str]) -> list[float | None]:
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
    right, given = (
        {i: [*map(class_of, keys)] for i, keys in own.items()} for own in (gold, system)
    )
    return credits(right, given)
