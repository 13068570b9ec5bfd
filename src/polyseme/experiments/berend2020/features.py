"""The dense vectors and sparse codes of one unit of work, and their sums by label."""

from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import CancelledError
from dataclasses import dataclass
from threading import Event

from scipy import sparse

from polyseme.base.products import Matrix
from polyseme.classifiers.linear import LinearClassifier, Rows
from polyseme.classifiers.methods import METHODS
from polyseme.classifiers.sums import LabelSums
from polyseme.experiments.berend2020.corpora import Spans
from polyseme.experiments.berend2020.paper import PENALTY
from polyseme.experiments.berend2020.store import StoredCorpus, StoredVectors
from polyseme.experiments.berend2020.study import Unit, layers_name
from polyseme.sparse.coder import SparseCoder
from polyseme.sparse.learning import learn_atoms

_MINIBATCH_VECTORS = 4000
_BLOCK_VECTORS = 32_768
# The mean of so many tokens' counts has a standard error of about 0.1.
NON_ZERO_TOKENS = 20_000


@dataclass(frozen=True)
class VectorsAndCodes:
    """The same tokens as vectors and as codes."""

    dense: Matrix
    codes: sparse.csr_array

    def read_by(self, method: str) -> Rows:
        return self.codes if METHODS[method].is_sparse else self.dense


@dataclass(frozen=True)
class Evidence:
    dense: LabelSums
    codes: LabelSums

    def classifier(self, method: str, *others: "Evidence") -> LinearClassifier:
        """A classifier fitted on these sums and the `others` together."""
        chosen = METHODS[method]
        parts = [own.codes if chosen.is_sparse else own.dense for own in (self, *others)]
        total = LabelSums.empty(*parts[0].sums.shape, is_sparse=chosen.is_sparse)
        for part in parts:
            total.merge(part)
        return chosen.from_sums(total)


class Features:
    """Codes every corpus with atoms that are learned from SemCor's sample, until told to `stop`."""

    def __init__(
        self, unit: Unit, stored: Mapping[str, StoredCorpus], threads: int, device: str, stop: Event
    ) -> None:
        self._layers, self._stored, self._stop = unit.layers, stored, stop
        self._loaded: tuple[str, StoredVectors] | None = None

        def learn() -> Matrix:
            return learn_atoms(
                self._minibatches(), unit.atoms, PENALTY, threads=threads, device=device
            )

        name = f"atoms-{unit.atoms}.layer-{layers_name(unit.layers)}"
        atoms = stored["semcor"].remembered(name, learn)
        self._coder = SparseCoder(atoms, PENALTY, threads=threads, device=device)

    def corpus(self, name: str) -> Spans:
        return self._stored[name].corpus

    def _vectors(self, name: str, rows: Sequence[int]) -> Matrix:
        if self._stop.is_set():
            raise CancelledError
        # One corpus at a time is in memory.
        if self._loaded is None or self._loaded[0] != name:
            self._loaded = None
            self._loaded = name, self._stored[name].load(self._layers)
        return self._loaded[1][rows]

    def _minibatches(self) -> Iterator[Matrix]:
        sample = self.corpus("semcor").sample
        for start in range(0, len(sample), _MINIBATCH_VECTORS):
            yield self._vectors("semcor", sample[start : start + _MINIBATCH_VECTORS])

    def of(self, name: str, rows: Sequence[int]) -> VectorsAndCodes:
        vectors = self._vectors(name, rows)
        return VectorsAndCodes(vectors, self._coder.transform(vectors))

    def non_zeros(self) -> float:
        """The mean number of non-zeros in the sparse code of a SemCor token, labelled or not."""
        codes = self.of("semcor", self.corpus("semcor").sample[:NON_ZERO_TOKENS]).codes
        return float(codes.nnz / codes.shape[0])

    def evidence(self, name: str, n_labels: int, rows: Sequence[int] | None = None) -> Evidence:
        """The sums of a corpus's labelled rows, or of the given ones."""
        corpus = self.corpus(name)
        rows = corpus.labelled if rows is None else rows
        n_atoms, dim = self._coder.atoms.shape
        evidence = Evidence(
            LabelSums.empty(n_labels, dim, is_sparse=False),
            LabelSums.empty(n_labels, n_atoms, is_sparse=True),
        )
        for start in range(0, len(rows), _BLOCK_VECTORS):
            block = rows[start : start + _BLOCK_VECTORS]
            features, labels = self.of(name, block), [corpus.labels[row] for row in block]
            evidence.codes.add(features.codes, labels)
            evidence.dense.add(features.dense, labels)
        return evidence
