"""Word sense disambiguation: `polyseme.load()("She sat on the bank.").targets`."""

from importlib import import_module
from os import PathLike
from typing import TYPE_CHECKING, Any

from polyseme.base.errors import InputError, ModelError, PolysemeError, ResourceError
from polyseme.base.explanations import Explanation
from polyseme.base.results import Alternative, Document, ListedSense, Prediction, TaggedSentence

if TYPE_CHECKING:
    from polyseme.annotation.api import export_project, merge_projects
    from polyseme.api.crossval import CrossValidation, crossval
    from polyseme.api.evaluation import Evaluation, evaluate, score
    from polyseme.api.indexing import index
    from polyseme.api.training import train
    from polyseme.file_jobs.lemmas import Lemmas, lemmatize
    from polyseme.model import Disambiguator
    from polyseme.questions.comparison import compare
    from polyseme.questions.concordance import concordance
    from polyseme.questions.counting import count
    from polyseme.questions.induction import induce
    from polyseme.questions.scheme_sheet import scheme
    from polyseme.questions.searching import search

__version__ = "0.2.0"
__all__ = [
    "Alternative",
    "CrossValidation",
    "Disambiguator",
    "Document",
    "Evaluation",
    "Explanation",
    "InputError",
    "Lemmas",
    "ListedSense",
    "ModelError",
    "PolysemeError",
    "Prediction",
    "ResourceError",
    "TaggedSentence",
    "__version__",
    "compare",
    "concordance",
    "count",
    "crossval",
    "evaluate",
    "export_project",
    "index",
    "induce",
    "lemmatize",
    "load",
    "merge_projects",
    "scheme",
    "score",
    "search",
    "train",
]
# The numerical libraries take a second to import, which `--help` should not pay.
_IMPORTED_LATE = {
    **dict.fromkeys(("export_project", "merge_projects"), "annotation.api"),
    "Disambiguator": "model",
    "train": "api.training",
    "index": "api.indexing",
    **dict.fromkeys(("Evaluation", "evaluate", "score"), "api.evaluation"),
    **dict.fromkeys(("CrossValidation", "crossval"), "api.crossval"),
    **dict.fromkeys(("Lemmas", "lemmatize"), "file_jobs.lemmas"),
    "compare": "questions.comparison",
    "concordance": "questions.concordance",
    "count": "questions.counting",
    "induce": "questions.induction",
    "scheme": "questions.scheme_sheet",
    "search": "questions.searching",
}


def load(
    model: str | PathLike[str] | None = None,
    *,
    language: str | None = None,
    inventory: str | PathLike[str] | None = None,
    guess: bool = True,
    threads: int | None = None,
    device: str = "cpu",
) -> "Disambiguator":
    """Load the default model, or one named by a built-in name, a folder or a Hugging Face id."""
    from polyseme.model import Disambiguator

    return Disambiguator.load(
        model, language=language, inventory=inventory, guess=guess, threads=threads, device=device
    )


def __getattr__(name: str) -> Any:
    if name not in _IMPORTED_LATE:
        raise AttributeError(f"module 'polyseme' has no attribute '{name}'")
    return getattr(import_module(f"polyseme.{_IMPORTED_LATE[name]}"), name)


def __dir__() -> list[str]:
    return sorted(__all__)
