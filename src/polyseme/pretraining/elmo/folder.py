"""From sentences to a folder that holds a trained ELMo."""

import json
import shutil
from collections.abc import Iterable, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import torch

from polyseme.base.errors import InputError
from polyseme.base.files import leftovers, staged, write_text
from polyseme.base.parallel import thread_count
from polyseme.base.progress import stage
from polyseme.encoders.elmo.architecture import Architecture
from polyseme.encoders.elmo.network import Elmo
from polyseme.encoders.elmo.weights import write_weights
from polyseme.formats.pretrained import ELMO_OPTIONS, ELMO_WEIGHTS, RECORD, UNFINISHED
from polyseme.pretraining.elmo.corpus import NumberedText, write_index
from polyseme.pretraining.elmo.presets import Training
from polyseme.pretraining.elmo.processes import Processes, joined
from polyseme.pretraining.elmo.training import Trainer


def pretrain(
    sentences: Iterable[Sequence[str]],
    folder: Path,
    settings: Training,
    source: dict[str, Any],
    *,
    checkpoint_every: int = 500,
    threads: int | None = None,
    device: str = "cpu",
) -> None:
    """`source` says where the sentences come from. A run resumes only if it is unchanged."""
    work = folder / UNFINISHED
    with joined(device) as processes:
        # torchrun has given each process its share of the cores.
        if threads or processes.count == 1:
            torch.set_num_threads(thread_count(threads))
        plan = source | {"settings": asdict(settings), "processes": processes.count}
        if processes.leads:
            _claim(folder, work, json.dumps(plan))
            if not (work / "corpus").exists():
                with stage("Reading the corpus"):
                    length = settings.architecture.word_length
                    write_index(sentences, work / "corpus", settings.vocabulary_size, length)
        processes.wait()
        if not (work / "corpus").exists():
            raise InputError(f"{folder}: every machine must see this folder. Use a shared disk.")
        _train(work, folder, settings, processes, plan, checkpoint_every)
        processes.wait()
        if processes.leads:
            shutil.rmtree(work)


def _claim(folder: Path, work: Path, plan: str) -> None:
    """Starts a run in an empty folder, or makes sure that the run there is this one."""
    if (work / "corpus").exists():
        if (work / "plan.json").read_text("utf-8") != plan:
            raise InputError(
                f"{folder}: holds an unfinished run with another corpus, other options or another "
                f"number of processes. Run that again (see {work / 'plan.json'}), or delete it."
            )
    elif folder.exists() and any(path != work for path in folder.iterdir()):
        raise InputError(f"{folder}: this folder is not empty. Name another, or delete it.")
    else:
        shutil.rmtree(work, ignore_errors=True)
        work.mkdir(parents=True)
        (work / "plan.json").write_text(plan, "utf-8")
    for stale in leftovers(work / "checkpoint.hdf5"):
        stale.unlink()


def _train(
    work: Path,
    folder: Path,
    settings: Training,
    processes: Processes,
    plan: dict[str, Any],
    checkpoint_every: int,
) -> None:
    corpus = NumberedText(work / "corpus")
    trainer = Trainer(corpus, settings, processes, work / "checkpoint.hdf5")
    trainer.run(checkpoint_every)
    if not processes.leads:
        return
    record = plan | {
        "corpus_words": corpus.n_words,
        "corpus_types": corpus.n_types,
        "words_read": trainer.words_read,
        "seconds": trainer.progress.seconds,
        "perplexities": trainer.progress.perplexities,
    }
    shutil.copyfile(corpus.vocabulary_path, folder / "vocab.txt")
    with write_text(folder / RECORD) as file:
        json.dump(record, file, indent=2)
    export(trainer.model.elmo, folder)


def export(elmo: Elmo, folder: Path) -> None:
    """The options go last, since they are what marks a folder as a finished model."""
    with staged(folder / ELMO_WEIGHTS) as scratch:
        write_weights(elmo, scratch)
    with write_text(folder / ELMO_OPTIONS) as file:
        json.dump(elmo.architecture.to_options(), file, indent=2)


def write_untrained(architecture: Architecture, folder: Path, seed: int) -> None:
    """The network that training with this seed starts from."""
    export(Elmo(architecture).initialise(torch.Generator().manual_seed(seed)), folder)
