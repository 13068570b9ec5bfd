"""The errors that a user can mend. Each message says what is wrong, where, and what to do."""

import sys


class PolysemeError(Exception):
    """Base of every error that polyseme raises on purpose."""


class InputError(PolysemeError, ValueError):
    """A file, text or option cannot be used as it is."""


class ModelError(PolysemeError):
    """A model or an encoder is unknown, damaged or of an unsupported kind."""


class ResourceError(PolysemeError):
    """Something that is needed is not on this machine and cannot be fetched."""


def missing_extra(extra: str, purpose: str) -> ResourceError:
    """The error for an optional dependency that is not installed."""
    # Windows's command prompt knows only double quotes.
    quote = '"' if sys.platform == "win32" else "'"
    return ResourceError(
        f"{purpose} needs the '{extra}' extra. "
        f"In a clone of polyseme, run: pip install {quote}.[{extra}]{quote}"
    )
