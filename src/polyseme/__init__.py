"""Word sense disambiguation: `polyseme.load()("She sat on the bank.").targets`."""

from os import PathLike
from typing import TYPE_CHECKING, Any

from polyseme.base.errors import InputError, ModelError, PolysemeError, ResourceError
from polyseme.base.results import Alternative, Document, Explanation, Prediction, TaggedSentence

if TYPE_CHECKING:
    from polyseme.disambiguator.model import Disambiguator

__version__ = "0.1.0"
__all__ = [
    "Alternative",
    "Disambiguator",
    "Document",
    "Explanation",
    "InputError",
    "ModelError",
    "PolysemeError",
    "Prediction",
    "ResourceError",
    "TaggedSentence",
    "__version__",
    "load",
]


def load(
    model: str | PathLike[str] | None = None, *, threads: int | None = None, device: str = "cpu"
) -> "Disambiguator":
    """Load the default model, or one named by a built-in name, a folder or a Hugging Face id."""
    from polyseme.disambiguator.model import Disambiguator

    return Disambiguator.load(model, threads=threads, device=device)


def __getattr__(name: str) -> Any:
    # The numerical libraries take a second to import, which `--help` should not pay.
    if name == "Disambiguator":
        from polyseme.disambiguator.model import Disambiguator

        return Disambiguator
    raise AttributeError(f"module 'polyseme' has no attribute '{name}'")
