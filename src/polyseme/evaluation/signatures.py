"""The line that says which settings are behind a result."""

from collections.abc import Mapping

from polyseme import __version__


def signature(settings: Mapping[str, object]) -> str:
    """Settings that are None are left out."""
    given = {**settings, "version": __version__}
    return "|".join(f"{key}:{value}" for key, value in given.items() if value is not None)
