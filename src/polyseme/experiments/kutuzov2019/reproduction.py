"""The whole study for one language, from a corpus and a lexical sample to a folder of results."""

from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any

from polyseme.base.errors import InputError
from polyseme.base.escaping import json_text
from polyseme.base.files import write_text
from polyseme.evaluation.crossval.report import summary
from polyseme.evaluation.crossval.sample import Sample
from polyseme.evaluation.signatures import signature
from polyseme.experiments.kutuzov2019 import paper
from polyseme.experiments.kutuzov2019.models import KutuzovStudy, obtain_models
from polyseme.experiments.kutuzov2019.plots import write_box_plot
from polyseme.experiments.kutuzov2019.scores import describe_sample, score_input
from polyseme.experiments.kutuzov2019.tables import markdown
from polyseme.formats.pretrained import Pretrained


def reproduce(
    sample: Sample,
    study: KutuzovStudy,
    folder: Path,
    *,
    threads: int | None = None,
    device: str = "cpu",
) -> str:
    """Writes results.json, tables.md and box-plot.png, and returns the tables."""
    kept = [word for word in sample.words if word.name not in paper.EXCLUDED_WORDS]
    excluded = [word for word in sample.words if word.name in paper.EXCLUDED_WORDS]
    if len(kept) < 2:
        raise InputError(f"{sample.name}: intervals and tests need at least two target words.")
    folder.mkdir(parents=True, exist_ok=True)
    models = obtain_models(study, sample.language, folder, threads, device)
    settings = {
        "corpus": sample.name,
        "lemmatizer": Path(models.lemmatizers[paper.LEMMAS].name).name,
        "elmo": _names(models.elmo),
        "sgns": _names(models.sgns) or None,
        "state": "carried" if study.carry_state else None,
        "seed": study.training.seed,
    }
    results: dict[str, Any] = {
        "signature": signature(settings),
        "language": sample.language,
        "sample": describe_sample(kept, models.lemmatizers),
    }
    for kind in paper.INPUTS:
        rows = score_input([*kept, *excluded], kind, models, study, threads, device)
        record = models.elmo[kind].record
        results[kind] = {
            "training": record.json() if record else None,
            "scores": {row: summary(scores[: len(kept)]) for row, scores in rows.items()},
            "excluded": [asdict(score) for score in rows[paper.ELMO][len(kept) :]],
        }
    tables = markdown(results)
    for name, text in (("results.json", json_text(results, indent=2)), ("tables.md", tables)):
        with write_text(folder / name) as file:
            file.write(text)
    write_box_plot(results, folder / "box-plot.png")
    return tables


def _names(pair: Mapping[str, Pretrained]) -> str:
    return ",".join(Path(files.name).name for files in pair.values())
