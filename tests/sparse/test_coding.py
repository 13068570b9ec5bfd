import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from polyseme.base.products import unit_rows
from polyseme.disambiguator.encoding import encoder_of
from polyseme.saved import storage
from polyseme.sparse import gpu
from polyseme.sparse.coder import SparseCoder
from polyseme.sparse.compiled import row_products
from polyseme.sparse.learning import learn_atoms

PENALTY = 0.05


def random_rows(seed, n, dim, shared=0.0):
    """`shared` makes the rows lean one way, as an encoder's vectors do."""
    return unit_rows(np.random.default_rng(seed).normal(shared, 1, (n, dim)))


def objectives(vectors, atoms, codes, penalty=PENALTY):
    return ((vectors - codes @ atoms) ** 2).sum(1) / 2 + penalty * codes.sum(1)


def assert_optimal(vectors, atoms, codes, penalty=PENALTY, tolerance=1e-4):
    slopes = (vectors - codes @ atoms) @ atoms.T - penalty
    assert codes.min() >= 0
    assert slopes.max() < tolerance
    assert np.abs(slopes[codes > 0]).max(initial=0) < tolerance


@given(
    st.integers(0, 999), st.integers(1, 300), st.integers(1, 40),
    st.sampled_from([0.001, 0.05, 0.5]), st.sampled_from([0, 1, 5]), st.booleans(),
)  # fmt: skip
def test_codes_meet_the_optimality_conditions(seed, n_atoms, dim, penalty, shared, repeated):
    atoms, vectors = random_rows(seed, n_atoms, dim, shared), random_rows(seed + 1, 9, dim, shared)
    if repeated:
        atoms = np.concatenate([atoms, atoms, atoms * 0.5, np.zeros_like(atoms[:1])])
    vectors[0], vectors[1] = 0, atoms[0]
    codes = SparseCoder(atoms, penalty).transform(vectors * 7).toarray()
    assert_optimal(vectors, atoms, codes, penalty)


@pytest.mark.needs("spams")
def test_real_vectors_reach_the_objective_of_spams(examples):
    import spams

    model, _ = storage.load(storage.locate(None))
    lines = [line.split() for line in (examples / "senses.csv").read_text("utf-8").splitlines()]
    vectors = model.projection.transform(np.concatenate(encoder_of(model, 1, "cpu").encode(lines)))
    atoms = model.atoms.vectors
    ours = SparseCoder(atoms, PENALTY).transform(vectors).toarray()
    columns = np.asfortranarray(vectors.T), np.asfortranarray(atoms.T)
    theirs = spams.lasso(*columns, lambda1=PENALTY, pos=True, numThreads=1).T.toarray()
    np.testing.assert_allclose(*(objectives(vectors, atoms, c) for c in (ours, theirs)), rtol=1e-4)
    assert_optimal(vectors, atoms, ours)


def test_a_code_ignores_its_batch_and_the_threads():
    atoms, vectors = random_rows(0, 500, 96, 1), random_rows(1, 131, 96, 1)
    together = SparseCoder(atoms, PENALTY, threads=2).transform(vectors).toarray()
    coder = SparseCoder(atoms, PENALTY, threads=1)
    alone = [coder.transform(vector[None]).toarray()[0] for vector in vectors]
    np.testing.assert_array_equal(together, alone)
    assert coder.transform(vectors[:0]).shape == (0, 500)


@given(st.integers(0, 9), st.integers(1, 9), st.integers(1, 70))
def test_row_products_match_numpy(n, m, dim):
    left, right = random_rows(0, n, dim), random_rows(1, m, dim)
    np.testing.assert_allclose(row_products(left, right), left @ right.T, atol=1e-5)


@pytest.mark.needs("torch")
def test_the_batched_solver_is_optimal_on_every_device():
    import torch

    atoms, vectors = random_rows(0, 200, 48, 1), random_rows(1, 30, 48, 1)
    vectors[0] = 0
    for device in [
        "cpu",
        *["cuda"] * torch.cuda.is_available(),
        *["mps"] * torch.mps.is_available(),
    ]:
        codes = gpu.solve_on_device(vectors, atoms, PENALTY, device).toarray()
        assert_optimal(vectors, atoms, codes, tolerance=2e-5)


@pytest.fixture(scope="module")
def one_torch_thread():
    """More would spend these small problems waiting on each other."""
    torch = pytest.importorskip("torch")
    before = torch.get_num_threads()
    torch.set_num_threads(1)
    yield
    torch.set_num_threads(before)


@pytest.mark.usefixtures("one_torch_thread")
def test_pivoting_itself_solves_nearly_every_code(monkeypatch):
    left_to_the_host = []
    solve = gpu.solve
    monkeypatch.setattr(
        gpu, "solve", lambda c, *rest: left_to_the_host.extend(c) or solve(c, *rest)
    )
    atoms, vectors = random_rows(0, 400, 128, 0.5), random_rows(1, 200, 128, 0.5)
    assert_optimal(vectors, atoms, gpu.solve_on_device(vectors, atoms, PENALTY, "cpu").toarray())
    assert len(left_to_the_host) <= 4


@pytest.mark.usefixtures("one_torch_thread")
@given(
    st.integers(0, 99), st.integers(1, 40), st.integers(2, 40), st.sampled_from([0.001, 0.1, 0.99])
)
def test_the_batched_solver_copes_with_twin_atoms_in_any_block(seed, n_atoms, dim, penalty):
    atoms, vectors = random_rows(seed, n_atoms, dim, 1), random_rows(seed + 1, 12, dim, 1)
    atoms[-1] = atoms[0]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(gpu, "_BLOCK_ROWS", 7)
        patch.setattr(gpu, "_MOST_IN_USE", 9)
        codes = gpu.solve_on_device(vectors, atoms, penalty, "cpu").toarray()
    assert_optimal(vectors, atoms, codes, penalty)


def mixtures(planted, n_batches):
    rng = np.random.default_rng(1)
    for _ in range(n_batches):
        chosen = planted[rng.integers(len(planted), size=(300, 2))]
        yield (chosen * rng.uniform(0.2, 1, (300, 2, 1))).sum(1).astype(np.float32)


def test_learning_recovers_planted_atoms():
    planted = random_rows(0, 20, 32)
    atoms = learn_atoms(mixtures(planted, 60), 30, 0.1)
    assert (planted @ atoms.T).max(axis=1).min() > 0.98
    assert np.linalg.norm(atoms, axis=1).max() < 1 + 1e-5


def test_learning_follows_its_seed():
    planted = random_rows(0, 20, 32)
    first, again, other = (learn_atoms(mixtures(planted, 4), 30, 0.1, seed=s) for s in (1, 1, 2))
    np.testing.assert_array_equal(first, again)
    assert not np.allclose(first, other)
