"""What the paper used, and what it reports. Scores are percentages."""

from typing import NamedTuple

ENCODER = "google-bert/bert-large-cased"
ATOMS = (1500, 2000, 3000)
PENALTY = 0.05

SPARSE, DENSE = "nppmi", "dense-centroid"
TEST_SETS = ("senseval2", "senseval3", "semeval2007", "semeval2013", "semeval2015")
MIXES = {
    "SemCor": ("semcor",),
    "SemCor+WordNet": ("semcor", "glosses"),
    "SemCor+WNGC": ("semcor", "wngc"),
    "SemCor+WordNet+WNGC": ("semcor", "glosses", "wngc"),
}
SEMCOR, EVERYTHING = "SemCor", "SemCor+WordNet+WNGC"

# F1 on each of the test sets, then on ALL.
FIRST_SENSE = (66.8, 66.2, 55.2, 63.0, 67.8, 65.2)
TABLE_1 = {
    "SemCor": (77.6, 76.8, 68.4, 73.4, 76.5, 75.7),
    "SemCor+WordNet": (77.9, 77.8, 68.8, 76.1, 77.5, 76.8),
    "SemCor+WordNet+WNGC": (79.6, 77.3, 73.0, 79.4, 81.3, 78.8),
}


class Tagging(NamedTuple):
    dense_layer: int
    dense: float
    sparse_layer: int
    sparse: float
    p_value: float


TABLE_2 = {
    "EWT": Tagging(13, 86.66, 13, 91.81, 7e-193),
    "GUM": Tagging(13, 89.58, 13, 92.93, 2e-63),
    "LinES": Tagging(13, 91.24, 14, 94.64, 1e-87),
    "ParTUT": Tagging(6, 90.73, 11, 92.99, 4e-7),
}
