"""What the paper did and found. Pairs are for tokens and for lemmas."""

from dataclasses import dataclass, field

TOKENS, LEMMAS = INPUTS = ("tokens", "lemmas")

RANDOM, MFS = BASELINES = ("Random", "MFS")
SGNS, ELMO_MEAN, ELMO = MODELS = ("SGNS (averaged)", "ELMo (averaged)", "ELMo (target)")
MLP, CROPPED = CHECKS = ("ELMo (target), MLP", "ELMo (target), cropped")
UNTRAINED_MEAN, UNTRAINED, NOISE = CONTROLS = (
    "Untrained ELMo (averaged)",
    "Untrained ELMo (target)",
    "Random vectors",
)
PROPERTIES = (
    "Target words",
    "Distinct target forms",
    "Distinct target lemmas",
    "Examples per target",
    "Tokens per example",
    "Senses per target",
    "Targets with another lemma, %",
)

CROPPED_WINDOW = 25
NOISE_DIM = 100
# Their senses share only some forms, so a lemma can give the sense away.
EXCLUDED_WORDS = ("байка", "гвоздика")


@dataclass(frozen=True)
class Findings:
    """`words` has F1 for tokens, F1 for lemmas, and the standard deviation."""

    corpus_words: tuple[int, int] | None = None
    sample: tuple[float, ...] = ()
    macro_f1: dict[str, tuple[float, float]] = field(default_factory=dict)
    words: dict[str, tuple[float, float, float]] = field(default_factory=dict)


# MLP and NOISE are from the authors' logs, and the share of other lemmas from their data files.
FINDINGS = {
    "en": Findings(
        (2_174_000_000, 1_977_000_000),
        (20, 39, 24, 171, 126, 6, 6.3),
        {
            RANDOM: (0.138, 0.138),
            MFS: (0.119, 0.119),
            SGNS: (0.299, 0.300),
            ELMO_MEAN: (0.362, 0.365),
            ELMO: (0.463, 0.452),
            MLP: (0.451, 0.436),
            NOISE: (0.196, 0.189),
        },
    ),
    "ru": Findings(
        (989_000_000, 988_000_000),
        (18, 132, 36, 126, 25, 2, 13.3),
        {
            RANDOM: (0.444, 0.444),
            MFS: (0.391, 0.391),
            SGNS: (0.851, 0.854),
            ELMO_MEAN: (0.885, 0.888),
            ELMO: (0.875, 0.907),
            MLP: (0.888, 0.904),
            NOISE: (0.486, 0.502),
        },
        {
            "акция": (0.876, 0.978, 0.050),
            "крона": (0.978, 1.000, 0.018),
            "круп": (0.927, 1.000, 0.070),
            "домино": (0.910, 0.874, 0.057),
            "байка": (0.421, 0.627, 0.099),
            "гвоздика": (0.553, 0.619, 0.038),
        },
    ),
}
