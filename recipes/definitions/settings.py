"""What differs between the two models' training. It was chosen on the development sets."""

from typing import NamedTuple


class DefinitionSettings(NamedTuple):
    """`sampling_bias` is how much to correct for training on dictionaries' examples, and not on
    running text. The choice's scores are multiplied by `boldness`.
    """

    epochs: int
    sampling_bias: float
    boldness: float


# No running text in English is labelled with a dictionary that the weights may learn from, and they
# are too sure of themselves on other dictionaries than their two.
SETTINGS = {
    "en-small": DefinitionSettings(epochs=2, sampling_bias=1, boldness=0.75),
    "multi": DefinitionSettings(epochs=6, sampling_bias=0.2, boldness=1),
}
