"""The `polyseme` command: parse, call, print."""

import atexit
import gc
import glob
import os
import signal
import sys

# A closed terminal, and being told to stop, should clean up as Ctrl-C does.
_STOPS = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]


def with_patterns_expanded(arguments: list[str]) -> list[str]:
    """Windows leaves *.txt to the program. Typer's own way would rewrite `--text "$5 or ~6?"`."""
    expanded = []
    for before, argument in zip(["", *arguments], arguments, strict=False):
        is_pattern = before not in ("-t", "--text") and ("*" in argument or "?" in argument)
        matches = glob.glob(argument.replace("[", "[[]"), recursive=True) if is_pattern else []
        expanded += sorted(matches) or [argument]
    return expanded


def main() -> None:
    # Idle BLAS threads would spin for a tenth of a second, on cores that our own threads need.
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "8")
    # Imports make a million objects that never die, and sweeping them is a tenth of a short run.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    # After each batch, a thread of the encoder would otherwise wait up to 5 ms for the GIL.
    # The servers' threads all run Python, and would only keep interrupting each other.
    if sys.argv[1:2] not in (["serve"], ["annotate"]):
        sys.setswitchinterval(0.00005)
    former = {
        stop: signal.signal(stop, lambda number, _: sys.exit(128 + number))
        for stop in _STOPS
        # As under nohup.
        if signal.getsignal(stop) is not signal.SIG_IGN
    }
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace", newline="")
    arguments = sys.argv[1:]
    try:
        # Imported here, so that Ctrl-C meanwhile gives no traceback.
        from polyseme.cli.app import run

        run(with_patterns_expanded(arguments) if sys.platform == "win32" else arguments)
    except KeyboardInterrupt:
        sys.exit(128 + signal.SIGINT)
    except SystemError as error:
        # Numba's compiled code wraps a stop that arrives while it calls back into Python.
        cause: BaseException | None = error
        while isinstance(cause, SystemError):
            cause = cause.__cause__
        if not isinstance(cause, SystemExit | KeyboardInterrupt):
            raise
        sys.exit(cause.code if isinstance(cause, SystemExit) else 128 + signal.SIGINT)
    finally:
        for stop, handler in former.items():
            signal.signal(stop, handler)
