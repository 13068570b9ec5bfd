"""`polyseme.crossval`."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from polyseme.base.outputs import PathName
from polyseme.corpora.given import Data
from polyseme.corpora.reading import one_corpus
from polyseme.disambiguator.settings import Running
from polyseme.evaluation.crossval import validation
from polyseme.evaluation.crossval.report import read_rival
from polyseme.evaluation.crossval.sample import read_sample
from polyseme.evaluation.crossval.settings import Settings, Window
from polyseme.formats.columns import ReadOptions
from polyseme.training.recipe import EncoderOptions


@dataclass(frozen=True)
class CrossValidation:
    """The means over words. `to_dict` has all that `polyseme crossval --json` prints."""

    macro_f1: float
    accuracy: float
    n: int
    signature: str
    _report: dict[str, Any] = field(repr=False)

    def to_dict(self) -> dict[str, Any]:
        return self._report


def crossval(
    data: Data,
    *,
    method: str | None = None,
    encoder: PathName | None = None,
    layers: str | Sequence[int] | None = None,
    precision: str = EncoderOptions.precision,
    lemmatizer: PathName | None = None,
    vector: str | None = None,
    window: Window | None = None,
    inverse_penalty: float | None = None,
    carry_state: bool = False,
    shuffle: bool = False,
    seed: int = 0,
    against: PathName | None = None,
    language: str | None = None,
    text_column: str | None = None,
    word_column: str | None = None,
    sense_column: str | None = None,
    encoding: str | None = None,
    input_format: str | None = None,
    threads: int | None = None,
    device: str | None = None,
) -> CrossValidation:
    """Cross-validate an encoder and a classifier, word by word, as `polyseme crossval` does."""
    settings, running = Settings.of(locals()), Running(threads, device)
    reading = ReadOptions.of(text_column, encoding, input_format, word_column, sense_column)
    sample = read_sample(one_corpus(data), reading, language)
    rival = read_rival(Path(against), sample) if against else None
    report = validation.crossval(sample, settings, threads=running.threads, device=device or "cpu")
    report |= rival.compared_with(report) if rival else {}
    means = report["macro_f1"], report["accuracy"], report["n"]
    return CrossValidation(*means, report["signature"], report)
