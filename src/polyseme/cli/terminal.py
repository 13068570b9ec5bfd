"""Messages and progress on standard error."""

import logging
import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

from polyseme.base import progress
from polyseme.base.escaping import printable

_SECONDS_BETWEEN_LINES = 30


class _Messages(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        prefix = "warning: " if record.levelno >= logging.WARNING else ""
        # Looked up each time, as a progress bar replaces it to print above itself.
        sys.stderr.write(f"{prefix}{printable(record.getMessage())}\n")


@contextmanager
def _bar(title: str, total: int | None) -> Iterator[progress.Advance]:
    from rich import progress as bars
    from rich.console import Console

    columns: list[bars.ProgressColumn] = [
        bars.SpinnerColumn(finished_text="✓"),
        bars.TextColumn("{task.description}", markup=False),
    ]
    if total:
        columns += [bars.BarColumn(), bars.TaskProgressColumn()]
        columns += [bars.TimeRemainingColumn(), bars.TextColumn("left")]
    else:
        columns.append(bars.TimeElapsedColumn())
    display = bars.Progress(
        *columns,
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=False,
        refresh_per_second=4,
        speed_estimate_period=120,
    )
    with display:
        task = display.add_task(printable(title), total=total)
        yield lambda steps: display.advance(task, steps)


@contextmanager
def _lines(title: str, total: int | None) -> Iterator[progress.Advance]:
    """For logs: a line at the start, then one now and then."""
    title = printable(title)
    sys.stderr.write(f"{title}...\n")
    done, done_at_last_line, last_line = 0, 0, time.monotonic()

    def advance(steps: int) -> None:
        nonlocal done, done_at_last_line, last_line
        done += steps
        elapsed = time.monotonic() - last_line
        if total and steps and elapsed >= _SECONDS_BETWEEN_LINES:
            minutes = (total - done) * elapsed / (done - done_at_last_line) / 60
            sys.stderr.write(f"{title}: {done / total:.0%}, about {minutes:.0f} min left\n")
            done_at_last_line, last_line = done, time.monotonic()

    yield advance


@contextmanager
def reporting() -> Iterator[None]:
    """Show the library's messages and progress for the length of a command."""
    # The hub's client would otherwise add a line for each retry to our one clear message.
    os.environ.setdefault("HF_HUB_VERBOSITY", "error")
    logger, handler = logging.getLogger("polyseme"), _Messages()
    logger.setLevel(logging.INFO)
    logger.addHandler(handler)
    try:
        with progress.shown_on(_bar if sys.stderr.isatty() else _lines):
            yield
        sys.stdout.flush()
    finally:
        logger.removeHandler(handler)
