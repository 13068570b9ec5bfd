"""The options of `--ask`. The command line reads this at start-up, so it imports no client."""

from dataclasses import dataclass
from typing import Annotated
from urllib.parse import urlsplit

from polyseme.base.errors import InputError
from polyseme.base.options import Option, Options

KEY_VARIABLE = "POLYSEME_ASK_KEY"
# Chosen on SemEval-2007, by benchmarks/second_opinion.py.
ASK_BELOW = 0.7
ASK_PARALLEL = 4
ASK_TIMEOUT = 120.0
_EXAMPLE = "http://127.0.0.1:8080/v1"


@dataclass(frozen=True)
class AskOptions(Options):
    ask: Annotated[
        str | None, Option("MODEL", "Ask this language model about the doubtful words.")
    ] = None
    ask_url: Annotated[
        str | None, Option("URL", f"Its OpenAI-compatible API. A key is read from {KEY_VARIABLE}.")
    ] = None
    ask_below: Annotated[float, Option("P", "Ask below this confidence.", 0, 1)] = ASK_BELOW
    ask_limit: Annotated[int | None, Option("N", "Ask only the N most doubtful.", 0)] = None
    ask_dry_run: Annotated[bool, Option(None, "Say what it would cost, and send nothing.")] = False
    ask_parallel: Annotated[int, Option("N", "Requests at a time.", 1, 256)] = ASK_PARALLEL
    ask_timeout: Annotated[float, Option("SECONDS", "Wait this long for a reply.", 0.01, 86400)] = (
        ASK_TIMEOUT
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if not self.ask:
            if others := self.chosen():
                raise InputError(f"{next(iter(others))} needs the name of a model: --ask MODEL")
        elif self.ask_url:
            _check_url(self.ask_url)
        elif not self.ask_dry_run:
            raise InputError(
                f"--ask has no default address. Name your server's, as in --ask-url {_EXAMPLE}"
            )


def _check_url(url: str) -> None:
    """The messages do not repeat it, as it may hold a key."""
    try:
        parts = urlsplit(url)
        is_valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        is_valid = False
    if not (is_valid and url.isprintable() and " " not in url):
        raise InputError(f"--ask-url takes the base of an API, such as {_EXAMPLE}")
    if "@" in parts.netloc or parts.query or parts.fragment:
        raise InputError(f"--ask-url takes no password or query. Put a key in {KEY_VARIABLE}.")
    if parts.path.rstrip("/").endswith("/chat/completions"):
        raise InputError("--ask-url is the base of the API. Leave out /chat/completions.")


NO_ASKING = AskOptions()
