"""What was asked, and what came of it."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any

from polyseme.base.plurals import counted

_MOST_CAUSES = 4
_TOKENS_OF_A_CHOICE = 10


@dataclass(frozen=True)
class Reply:
    """Either a `choice` or the cause of a `failure`. `n_tokens` is what the server charged."""

    choice: str | None = None
    failure: str | None = None
    n_tokens: int = 0


@dataclass
class Tally:
    """`words` are the doubtful ones. Each is `cached`, `over_limit` or one of the `requests`,
    unless the server had stopped replying. A repeated question counts as cached.
    """

    model: str
    is_dry_run: bool = False
    words: int = 0
    requests: int = 0
    cached: int = 0
    over_limit: int = 0
    changed: int = 0
    tokens: int = 0
    failures: Counter[str] = field(default_factory=Counter)

    def fail(self, cause: str) -> None:
        """A server may word each error anew, so only the first few causes are kept apart."""
        is_listed = cause in self.failures or len(self.failures) < _MOST_CAUSES
        self.failures[cause if is_listed else "other causes"] += 1

    def to_dict(self) -> dict[str, Any]:
        counts = ("words", "requests", "cached", "over_limit", "changed", "tokens")
        return {
            "model": self.model,
            "dry_run": self.is_dry_run,
            **{name: getattr(self, name) for name in counts},
            "failed": self.failures.total(),
        }

    def __str__(self) -> str:
        others = [
            f"{self.cached:,} answered before" * bool(self.cached),
            f"{self.over_limit:,} over --ask-limit" * bool(self.over_limit),
        ]
        doubtful = ", ".join(filter(None, [f"Doubtful words: {self.words:,}", *others]))
        if self.is_dry_run:
            requests = counted(self.requests, "request")
            return (
                f"{doubtful}. Dry run: {self.model} would get {requests}, of about "
                f"{self.tokens:,} tokens in all. Its replies would add about "
                f"{self.requests * _TOKENS_OF_A_CHOICE:,}, and far more if it reasons."
            )
        tokens = f" ({self.tokens:,} tokens)" * bool(self.tokens)
        causes = "; ".join(f"{n:,}: {cause}" for cause, n in self.failures.most_common())
        return (
            f"{doubtful}. {self.model}: {self.requests:,} asked{tokens}, {self.changed:,} changed, "
            f"{self.failures.total():,} failed."
        ) + f" Those keep our own answer, and the next run asks again ({causes})." * bool(causes)
