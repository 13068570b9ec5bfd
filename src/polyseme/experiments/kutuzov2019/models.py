"""The study's models: those that are given, and the rest trained on tokens and on lemmas."""

import json
from contextlib import ExitStack
from dataclasses import asdict, dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import TypeVar

from polyseme.base.errors import InputError, ModelError, missing_extra
from polyseme.base.files import write_text
from polyseme.base.progress import stage
from polyseme.experiments.kutuzov2019.paper import INPUTS, LEMMAS, TOKENS
from polyseme.formats.pretrained import (
    ELMO_OPTIONS,
    PretrainedElmo,
    PretrainedVectors,
    find_pretrained,
)
from polyseme.formats.running_text import read_paragraphs
from polyseme.languages.lemmatizers import LOWERCASE, Lemmatizer, open_lemmatizer
from polyseme.languages.paragraphs import normalised, sentence_forms
from polyseme.pretraining.elmo.presets import Training
from polyseme.pretraining.sgns import pretrain_sgns
from polyseme.pretraining.text import TrainingText, pretrain_elmo

_Files = TypeVar("_Files", PretrainedElmo, PretrainedVectors)


@dataclass(frozen=True)
class KutuzovStudy:
    """The study's settings. `elmo` and `sgns` name pretrained models, of tokens and of lemmas."""

    corpus: tuple[Path, ...]
    training: Training
    lemmatizer: str | None = None
    elmo: tuple[str, str] | None = None
    sgns: tuple[str, str] | None = None
    carry_state: bool = False
    encoding: str | None = None

    def __post_init__(self) -> None:
        if not self.corpus and not self.elmo:
            raise InputError("Name a corpus to train on, or two trained models with --elmo.")
        if self.corpus and self.elmo and self.sgns:
            raise InputError("With both --elmo and --sgns, there is nothing to train on a corpus.")
        needs = {"torch": "torch", "h5py": "torch", "matplotlib": "plot"}
        for module, extra in (needs | ({"gensim": "sgns"} if self.trains_sgns else {})).items():
            if find_spec(module) is None:
                raise missing_extra(extra, "Reproducing this paper")

    @property
    def trains_sgns(self) -> bool:
        return bool(self.corpus) and not self.sgns


@dataclass(frozen=True)
class Models:
    lemmatizers: dict[str, Lemmatizer]
    elmo: dict[str, PretrainedElmo]
    sgns: dict[str, PretrainedVectors]


def obtain_models(
    study: KutuzovStudy, language: str, folder: Path, threads: int | None, device: str
) -> Models:
    """Open or train the study's models. Those that are already in `folder` are reused."""
    elmo, sgns = _given(study.elmo, PretrainedElmo), _given(study.sgns, PretrainedVectors)
    recorded = (pair[LEMMAS].lemmatizer for pair in (elmo, sgns) if pair)
    name = study.lemmatizer or next(filter(None, recorded), language)
    lemmatizers = {TOKENS: open_lemmatizer(LOWERCASE), LEMMAS: open_lemmatizer(name)}
    for kind, files in (*elmo.items(), *sgns.items()):
        if files.record and files.lemmatizer != lemmatizers[kind].name:
            raise InputError(
                f"{files.name}: the model of {kind} must have been trained with --lemmatizer "
                f"{lemmatizers[kind].name}, but this one had {files.lemmatizer or 'none'}."
            )
    if not study.corpus:
        return Models(lemmatizers, elmo, sgns)
    for kind, text in _prepare(study, language, lemmatizers, folder).items():
        if not study.elmo:
            if not ((place := folder / f"elmo-{kind}") / ELMO_OPTIONS).exists():
                pretrain_elmo(text, place, study.training, threads=threads, device=device)
            elmo[kind] = _found(str(place), PretrainedElmo)
        if study.trains_sgns:
            if not (place := folder / f"sgns-{kind}").exists():
                pretrain_sgns(text, place, seed=study.training.seed, threads=threads)
            sgns[kind] = _found(str(place), PretrainedVectors)
    return Models(lemmatizers, elmo, sgns)


def _given(names: tuple[str, str] | None, kind: type[_Files]) -> dict[str, _Files]:
    found = [_found(name, kind) for name in names or ()]
    return dict(zip(INPUTS, found, strict=False))


def _found(name: str, kind: type[_Files]) -> _Files:
    if not isinstance(files := find_pretrained(name), kind):
        title = "is no ELMo" if kind is PretrainedElmo else "are no word vectors"
        raise ModelError(f"{name}: there {title} here. Name its folder, zip or file.")
    return files


def _prepare(
    study: KutuzovStudy, language: str, lemmatizers: dict[str, Lemmatizer], folder: Path
) -> dict[str, TrainingText]:
    """Both texts in one pass, in lower case and without punctuation, as the sample will be."""
    paths = {kind: folder / f"{kind}.txt" for kind in INPUTS}
    source = TrainingText(study.corpus, lemmatizers[LEMMAS].name, encoding=study.encoding)
    plan = json.dumps(source.description() | {"language": language, **asdict(study.training)})
    plan_path = folder / "plan.json"
    if not all(path.exists() for path in (plan_path, *paths.values())):
        with stage("Lemmatising the corpus"), ExitStack() as stack:
            stack.enter_context(write_text(plan_path)).write(plan)
            files = {kind: stack.enter_context(write_text(path)) for kind, path in paths.items()}
            for forms in sentence_forms(read_paragraphs(study.corpus, study.encoding), language):
                for kind, file in files.items():
                    if words := normalised(forms, lemmatizers[kind], words_only=True):
                        file.write(" ".join(words) + "\n")
    elif plan_path.read_text("utf-8") != plan:
        raise InputError(
            f"{folder}: holds a run with another corpus or other options (see {plan_path}). "
            "Name another folder, or delete it."
        )
    return {
        kind: TrainingText((path,), lemmatizers[kind].name, prepared=True)
        for kind, path in paths.items()
    }
