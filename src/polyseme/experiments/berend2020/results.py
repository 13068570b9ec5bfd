"""results.json: every measurement, from which the tables and plots are drawn.

    {"settings": {...}, "signature": "...", "units": {NAME: {"part", "layers", "atoms", ...}}}

An *outcome* holds a system's `score`, from 0 to 1, and which of its `n` answers were `right`, as
compressed bits, so that any two systems can be tested against each other afterwards.
"""

import base64
import hashlib
import json
import zlib
from collections.abc import Sequence
from dataclasses import asdict, fields
from pathlib import Path
from typing import Any

import numpy as np
from filelock import FileLock

from polyseme.base.errors import InputError
from polyseme.base.files import write_text
from polyseme.base.locations import cache_folder
from polyseme.base.metrics import mcnemar
from polyseme.evaluation.signatures import signature
from polyseme.experiments.berend2020.study import Unit

Record = dict[str, Any]

RESULTS_FILE = "results.json"


def outcome(right: Sequence[bool]) -> Record:
    bits = base64.b64encode(zlib.compress(np.packbits(right).tobytes(), 9)).decode()
    return {"score": float(np.mean(right)), "n": len(right), "right": bits}


def p_value(first: Record, second: Record) -> float:
    """McNemar's exact test between two outcomes."""

    def unpacked(own: Record) -> list[float | None]:
        packed = np.frombuffer(zlib.decompress(base64.b64decode(own["right"])), np.uint8)
        return list(np.unpackbits(packed, count=own["n"]).tolist())

    return mcnemar(unpacked(first), unpacked(second))


def _is_sound(results: Any) -> bool:
    match results:
        case {"settings": dict(), "signature": str(), "units": dict(units)}:
            named = {field.name for field in fields(Unit)}
            return all(isinstance(unit, dict) and named <= set(unit) for unit in units.values())
    return False


def read_results(folder: Path) -> Record:
    path = folder / RESULTS_FILE
    try:
        results: Record = json.loads(path.read_bytes())
    except FileNotFoundError:
        raise InputError(f"{path}: no such file. Name the folder of an earlier run.") from None
    except ValueError as error:
        raise InputError(f"{path}: not JSON ({error}). Name another folder.") from error
    if not _is_sound(results):
        raise InputError(f"{path}: these are not results of berend2020. Name another folder.")
    return results


def units_of(results: Record, part: str) -> list[Record]:
    units = (unit for unit in results["units"].values() if unit["part"] == part)
    return sorted(units, key=lambda unit: (unit["layers"], unit["atoms"]))


class Results:
    """The file of one run. Threads and processes may add to it side by side."""

    def __init__(self, folder: Path, settings: Record) -> None:
        self._folder, self._settings = folder, settings

    def _current(self) -> Record:
        if not (self._folder / RESULTS_FILE).exists():
            return {"settings": self._settings, "signature": signature(self._settings), "units": {}}
        results = read_results(self._folder)
        for key, value in self._settings.items():
            if (found := results["settings"].get(key)) != value:
                raise InputError(
                    f"{self._folder / RESULTS_FILE} was made with {key} {found}, not {value}. "
                    "Name another folder with -o."
                )
        return results

    def lacking(self, units: Sequence[Unit]) -> list[Unit]:
        finished = self._current()["units"]
        return [unit for unit in units if unit.name not in finished]

    def add(self, unit: Unit, measured: Record) -> None:
        digest = hashlib.sha256(bytes(self._folder.resolve())).hexdigest()[:24]
        with FileLock(cache_folder("berend2020") / f"{digest}.lock"):
            results = self._current()
            results["units"][unit.name] = asdict(unit) | measured
            results["units"] = dict(sorted(results["units"].items()))
            with write_text(self._folder / RESULTS_FILE) as file:
                file.write(json.dumps(results, indent=1) + "\n")
