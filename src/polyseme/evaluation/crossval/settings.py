"""The options of `polyseme crossval`."""

from dataclasses import dataclass, field
from math import inf
from typing import Annotated, Literal

from polyseme.base.errors import InputError
from polyseme.base.options import Option, Options, Seed
from polyseme.training.recipe import EncoderOptions

Window = int | Literal["sentence", "all"]
"""How much of a text is read: so many words on each side, the target's sentence, or all of it."""

CarryState = Annotated[bool, Option(None, "Carry ELMo's state between batches, as bilm-tf does.")]


def _window(text: str) -> Window:
    if text.isdecimal() and len(text) < 10:
        return int(text)
    if text in ("sentence", "all"):
        return "all" if text == "all" else "sentence"
    raise InputError(f"--window takes a number of words, `sentence` or `all`, not '{text}'.")


@dataclass(frozen=True)
class Settings(Options):
    """The options of `crossval`. One that is None is chosen to suit the data."""

    method: Annotated[
        str | None,
        Option(
            "M",
            "A sheet's method in `polyseme train`, standardised-logistic, mlp, mfs or random.  "
            "[default: logistic for a built-in encoder, else standardised-logistic]",
        ),
    ] = None
    vectors: EncoderOptions = field(default_factory=EncoderOptions)
    vector: Annotated[
        str | None, Option("V", "target, the context's mean, or both.  [default: by method]")
    ] = None
    window: Annotated[
        Window | None,
        Option("W", "Words on each side, sentence or all.  [default: by length]", parse=_window),
    ] = None
    inverse_penalty: Annotated[
        float | None, Option("X", "Of a logistic regression.  [default: by method]", alias="-C")
    ] = None
    carry_state: CarryState = False
    shuffle: Annotated[bool, Option(None, "Shuffle the folds.")] = False
    seed: Seed = 0

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.inverse_penalty is not None and not 0 < self.inverse_penalty < inf:
            raise InputError(f"--inverse-penalty must be above 0, not {self.inverse_penalty}.")
