"""The check that no command replaces a file that it reads."""

import os
import stat
import sys
from collections.abc import Iterable
from pathlib import Path

from polyseme.base.errors import InputError
from polyseme.base.files import STDIN

PathName = str | os.PathLike[str]


def check_outputs(
    outputs: Iterable[PathName | None], inputs: Iterable[PathName | None], role: str = "an input"
) -> None:
    """Refuses an output that is one of the inputs, by another spelling or through a link too.

    Call it before any work, with the files of each input folder listed. `None` is passed over.
    """
    existing = {found: output for output in outputs if output and (found := _identity(output))}
    if not existing:
        return
    for source in filter(None, inputs):
        if (found := _identity(source)) and (output := existing.get(found)):
            alias = "" if Path(source) in (Path(output), STDIN) else f", {os.fspath(source)}"
            raise InputError(
                f"{os.fspath(output)}: this is also {role}{alias}. Write to another file."
            )


def _identity(path: PathName) -> tuple[int, int] | None:
    """A regular file's device and inode. A terminal or a pipe can be both read and written."""
    try:
        status = os.stat(sys.stdin.fileno() if Path(path) == STDIN else Path(path).expanduser())
    except (OSError, ValueError):
        return None
    return (status.st_dev, status.st_ino) if stat.S_ISREG(status.st_mode) else None
