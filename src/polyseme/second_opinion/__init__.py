"""Ask a large language model about the words that our own model is unsure of."""

import logging
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from typing import TYPE_CHECKING

from polyseme.base.results import Tagged
from polyseme.second_opinion.settings import AskOptions

if TYPE_CHECKING:
    from polyseme.disambiguator.lexicons import Lexicons
    from polyseme.second_opinion.opinion import SecondOpinion

logger = logging.getLogger(__name__)


@contextmanager
def asking(
    options: AskOptions, lexicons: "Lexicons", coarse: str | None
) -> Iterator["SecondOpinion | None"]:
    """Open a second opinion, and report at the end what was asked. It is None without `--ask`."""
    if not options.ask:
        yield None
        return
    from polyseme.second_opinion.opinion import SecondOpinion

    with closing(SecondOpinion(options, lexicons, coarse)) as opinion:
        yield opinion
    # Python shows only warnings unless told otherwise, and these two must be seen.
    is_news = opinion.tally.failures or (
        options.ask_dry_run and not logger.isEnabledFor(logging.INFO)
    )
    logger.log(logging.WARNING if is_news else logging.INFO, "%s", opinion.tally)


def revised(
    tagged: Iterable[Tagged], options: AskOptions, lexicons: "Lexicons", coarse: str | None
) -> Iterator[Tagged]:
    """The tagged sentences, with a language model's choices for the doubtful words."""
    with asking(options, lexicons, coarse) as opinion:
        yield from opinion.revise(tagged) if opinion else tagged
