"""Run the units of a study that are still to do."""

import logging
import os
import time
import zlib
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from functools import partial
from pathlib import Path
from threading import Event

from threadpoolctl import threadpool_limits

from polyseme import __version__
from polyseme.base.errors import InputError
from polyseme.base.files import write_text
from polyseme.base.parallel import thread_count
from polyseme.base.progress import stage
from polyseme.disambiguator.encoding import checkpoint_named
from polyseme.encoders.layerwise import LayerwiseEncoder
from polyseme.experiments.berend2020 import paper, senses, tagging
from polyseme.experiments.berend2020.corpora import Corpora
from polyseme.experiments.berend2020.cost import check_room, estimate, layers_wanted
from polyseme.experiments.berend2020.features import Features
from polyseme.experiments.berend2020.plots import require_matplotlib, write_plots
from polyseme.experiments.berend2020.results import RESULTS_FILE, Record, Results, read_results
from polyseme.experiments.berend2020.store import StoredCorpus
from polyseme.experiments.berend2020.study import BerendStudy, Unit
from polyseme.experiments.berend2020.tables import tables
from polyseme.saved.storage import built_in_names

logger = logging.getLogger(__name__)

TABLES_FILE = "tables.md"
KEYS_FOLDER = "keys"
# Parts of a unit use one thread alone, so more threads do better on units side by side.
_THREADS_FOR_A_UNIT = 2


def reproduce(
    study: BerendStudy,
    folder: Path,
    *,
    threads: int | None = None,
    device: str = "cpu",
    dry_run: bool = False,
) -> None:
    """Add to the results in `folder`. With `dry_run`, stop once the cost has been logged."""
    require_matplotlib()
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder}: this is a file. Name a folder for the results.")
    threads = thread_count(threads)
    name = study.encoder or study.scale.encoder
    encoder = LayerwiseEncoder(
        checkpoint_named(name), study.precision, threads=threads, device=device
    )
    results = Results(folder, _settings(study, name, encoder))
    units = results.lacking(study.units(encoder.depth, name))
    if not units:
        logger.info("Nothing is left to do in %s.", folder)
        return
    wanted = layers_wanted(units)
    corpora = Corpora(list(wanted), study.scale)
    with stage("Counting subwords"):
        stored = {name: StoredCorpus(corpora[name], encoder) for name in wanted}
    cost = estimate(units, stored, encoder)
    logger.info("%s", cost.describe(threads, device))
    if dry_run:
        return
    check_room(cost, stored["semcor"])
    folder.mkdir(parents=True, exist_ok=True)
    logger.info("Vectors are kept in %s, so a second run resumes.", stored["semcor"].folder.parent)
    for name, groups in wanted.items():
        stored[name].fill(groups)
    measure = partial(_measure, stored, corpora.wordnet.n_labels, folder, device)
    _side_by_side(measure, units, results, threads)


def report(folder: Path) -> str:
    """Draw the tables and plots from `results.json` alone. Gives the tables."""
    require_matplotlib()
    results = read_results(folder)
    try:
        text = tables(results)
    except (LookupError, TypeError, ValueError, AttributeError, zlib.error) as error:
        raise InputError(
            f"{folder / RESULTS_FILE}: damaged ({error!r}). Delete it, and run again."
        ) from error
    with write_text(folder / TABLES_FILE) as file:
        file.write(text)
    write_plots(results, folder)
    return text


def _settings(study: BerendStudy, name: str, encoder: LayerwiseEncoder) -> Record:
    settings = encoder.settings
    is_from_hub = settings.revision and name not in built_in_names()
    return {
        # A folder's place says nothing of its weights, and differs between machines.
        "encoder": settings.name if is_from_hub else Path(os.path.abspath(name)).name,
        "precision": settings.precision,
        "scale": "quick" if study.quick else "full",
        "penalty": paper.PENALTY,
        "version": __version__,
    }


def _measure(
    stored: Mapping[str, StoredCorpus],
    n_labels: int,
    folder: Path,
    device: str,
    unit: Unit,
    threads: int,
    stop: Event,
) -> Record:
    features = Features(unit, stored, threads, device, stop)
    if unit.part == "pos":
        return tagging.every_treebank(features)
    if unit.part == "layers":
        return senses.semcor_alone(features, n_labels)
    keys = folder / KEYS_FOLDER if unit.part == "senses" else None
    return senses.every_mix(features, n_labels, keys)


def _side_by_side(
    measure: Callable[[Unit, int, Event], Record],
    units: Sequence[Unit],
    results: Results,
    threads: int,
) -> None:
    workers = min(max(threads // _THREADS_FOR_A_UNIT, 1), len(units))
    share = -(-threads // workers)
    stop = Event()

    def finish(unit: Unit) -> str:
        start = time.monotonic()
        results.add(unit, measure(unit, share, stop))
        return f"Finished {unit.name} in {time.monotonic() - start:.0f} s."

    # The limit is the whole process's, so units must find it as they would leave it.
    with threadpool_limits(share, "blas"), stage("Measuring", len(units)) as advance:
        pool = ThreadPoolExecutor(workers)
        try:
            for future in as_completed([pool.submit(finish, unit) for unit in units]):
                logger.info("%s", future.result())
                advance(1)
        finally:
            stop.set()
            pool.shutdown(cancel_futures=True)
