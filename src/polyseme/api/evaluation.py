"""`polyseme.evaluate` and `polyseme.score`."""

from dataclasses import dataclass, fields
from pathlib import Path

from polyseme.base.metrics import Score
from polyseme.base.outputs import PathName
from polyseme.corpora.given import Data
from polyseme.corpora.reading import corpus_format, one_corpus
from polyseme.disambiguator.settings import Loading, ModelName
from polyseme.evaluation.judging import Report, judge
from polyseme.evaluation.scoring import score_files
from polyseme.formats.columns import ReadOptions
from polyseme.model import Disambiguator, model_of
from polyseme.second_opinion.settings import ASK_BELOW, ASK_PARALLEL, ASK_TIMEOUT, AskOptions


@dataclass(frozen=True)
class Evaluation(Score):
    """The overall scores, from 0 to 1. `to_dict` has all that the command prints with `--json`."""

    signature: str
    _report: Report

    def to_dict(self) -> Report:
        return self._report

    def __repr__(self) -> str:
        return f"<Evaluation f1={self.f1:.3f} n={self.n} {self.signature}>"


def _evaluation(report: Report) -> Evaluation:
    scores = {own.name: report[own.name] for own in fields(Score)}
    return Evaluation(**scores, signature=report["signature"], _report=report)


def evaluate(
    model: Disambiguator | ModelName,
    data: Data,
    *,
    raw: bool = False,
    coarse: str | None = None,
    text_column: str | None = None,
    word_column: str | None = None,
    sense_column: str | None = None,
    encoding: str | None = None,
    input_format: str | None = None,
    language: str | None = None,
    inventory: PathName | None = None,
    guess: bool = True,
    threads: int | None = None,
    device: str | None = None,
    ask: str | None = None,
    ask_url: str | None = None,
    ask_below: float = ASK_BELOW,
    ask_limit: int | None = None,
    ask_dry_run: bool = False,
    ask_parallel: int = ASK_PARALLEL,
    ask_timeout: float = ASK_TIMEOUT,
) -> Evaluation:
    """Measure a model on dicts, a DataFrame, a labelled file or a named data set."""
    asked = AskOptions.of(locals())
    corpus = one_corpus(data)
    reading = ReadOptions.of(text_column, encoding, input_format, word_column, sense_column)
    if isinstance(corpus, Path):
        # A file that cannot be read is refused before the model is opened.
        corpus_format(corpus, reading)
    wsd = model_of(model, Loading(threads, device, None, language, inventory, guess))
    return _evaluation(judge(wsd, corpus, reading, raw=raw, coarse=coarse, ask=asked))


def score(
    gold: PathName, system: PathName, *, against: PathName | None = None, coarse: str | None = None
) -> Evaluation:
    """Score a key file as the official scorer does, and test its difference `against` another."""
    rival = Path(against) if against else None
    return _evaluation(score_files(Path(gold), Path(system), rival, coarse))
