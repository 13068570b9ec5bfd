"""What differs between the two models' training. It was chosen on the development sets."""

from typing import NamedTuple

from recipes.definitions.material import ELEXIS


class DefinitionSettings(NamedTuple):
    """The towers start as sums of a profile's views, with the shares `of_use` and `of_definition`.

    `first_half` names half of the dictionaries. `sampling_bias` is how much to correct for training
    on dictionaries' examples, and not on running text. The choice's scores are multiplied by
    `boldness`. `corpora` names the dictionaries whose uses are real running text, which count more.
    """

    epochs: int
    learning_rate: float
    of_use: tuple[float, ...]
    of_definition: tuple[float, ...]
    first_half: tuple[str, ...]
    sampling_bias: float
    boldness: float
    corpora: tuple[str, ...] = ()


SETTINGS = {
    # No running text in English is labelled with a dictionary that the weights may learn from.
    "en-small": DefinitionSettings(
        epochs=2,
        learning_rate=1e-3,
        of_use=(1, 0.5, 0.2, 0.2, 0.3),
        of_definition=(1, 0.2, 0.2, 0.6, 0.4),
        first_half=("wiktionary-en", "named-things"),
        sampling_bias=1,
        boldness=0.8,
    ),
    # Bolder scores would suit the corpora better, and a dictionary that was never seen worse.
    "multi": DefinitionSettings(
        epochs=4,
        learning_rate=3e-3,
        of_use=(0.7, 0.5, 1, 0, 0.2),
        of_definition=(0.7, 0, 0.3, 0.5, 1),
        first_half=(
            "elexis-es",
            "elexis-nl",
            "wiktionary-ru",
            "wiktionary-fr-en",
            "wiktionary-en",
            "named-things",
        ),
        sampling_bias=0,
        boldness=1,
        corpora=tuple(f"elexis-{code}" for code in ELEXIS),
    ),
}
