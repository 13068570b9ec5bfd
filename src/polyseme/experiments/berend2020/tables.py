"""The results as Markdown tables, with the paper's figures beside them."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations, groupby

from polyseme.base.escaping import printable
from polyseme.experiments.berend2020 import paper
from polyseme.experiments.berend2020.paper import DENSE, EVERYTHING, SPARSE
from polyseme.experiments.berend2020.results import Record, p_value, units_of
from polyseme.experiments.berend2020.senses import ABLATED
from polyseme.experiments.berend2020.study import layers_name
from polyseme.experiments.berend2020.tagging import chosen_on_dev
from polyseme.experiments.markdown import table


def tables(results: Record) -> str:
    """The tables for which there are results."""
    main, layers, pos = (units_of(results, part) for part in ("senses", "layers", "pos"))
    mixed = [*units_of(results, "ablations"), *main]
    # Indented, an encoder's name stays text whatever it holds.
    signature = printable(" ".join(results["signature"].split()))
    sections = [f"# Berend (2020), reproduced\n\n    {signature}\n"]
    if results["settings"]["scale"] == "quick":
        sections.append("A quick run, on slices of the data: it cannot match the paper.\n")
    if main:
        sections.append(_table_1(main[0]))
    if layers:
        sections += _figures_1_and_2(layers)
    if mixed:
        sections += [_figure_3(mixed), _figure_4(mixed)]
    if pos:
        sections += [_figure_5(pos), _table_2(pos)]
    return "\n".join(sections)


def _table(title: str, headings: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    return f"## {title}\n\n{table(headings, rows)}\n"


def _percent(fraction: float | None, places: int = 1) -> str:
    return "" if fraction is None else f"{100 * fraction:.{places}f}"


def _p(first: Record, second: Record) -> str:
    return _p_text(p_value(first, second))


def _p_text(p: float) -> str:
    return f"{p:.2g}" if p >= 0.01 else f"{p:.0e}" if p > 1e-300 else "< 1e-300"


def _table_1(unit: Record) -> str:
    def row(name: str, ours: Record, published: Sequence[float]) -> list[str]:
        scores = [*map(ours["by_dataset"].get, paper.TEST_SETS), ours["score"]]
        return [name, *(f"{_percent(a)} ({b})" for a, b in zip(scores, published, strict=True))]

    rows = [row("First sense", unit["first_sense"], paper.FIRST_SENSE)]
    rows += [row(mix, unit["mixes"][mix][SPARSE], own) for mix, own in paper.TABLE_1.items()]
    title = f"Table 1: F1 of npPMI on layers {layers_name(unit['layers'])}, ours (the paper's)"
    return _table(title, ["Training data", *paper.TEST_SETS, "ALL"], rows)


def _figures_1_and_2(units: list[Record]) -> list[str]:
    sizes = sorted({unit["atoms"] for unit in units})
    pairs = list(combinations(sizes, 2))
    non_zeros, scores, tests = [], [], []
    for layer, members in groupby(units, lambda unit: str(unit["layers"][0])):
        at = {unit["atoms"]: unit for unit in members}
        dense = next(iter(at.values()))[DENSE]
        non_zeros.append([layer, *(f"{at[k]['non_zeros']:.1f}" if k in at else "" for k in sizes)])
        sparse = (_percent(at[k][SPARSE]["score"]) if k in at else "" for k in sizes)
        scores.append([layer, _percent(dense["score"]), *sparse])
        against_dense = (_p(at[k][SPARSE], dense) if k in at else "" for k in sizes)
        between = (_p(at[a][SPARSE], at[b][SPARSE]) if {a, b} <= set(at) else "" for a, b in pairs)
        tests.append([layer, *against_dense, *between])
    atoms = [f"{k} atoms" for k in sizes]
    compared = [*(f"{k} v. dense" for k in sizes), *(f"{a} v. {b}" for a, b in pairs)]
    return [
        _table("Figure 1: non-zeros in the code of a SemCor token", ["Layer", *atoms], non_zeros),
        _table("Figure 2: F1 on ALL, trained on SemCor", ["Layer", DENSE, *atoms], scores),
        _table("Figure 2: p by McNemar's test", ["Layer", *compared], tests),
    ]


def _figure_3(units: list[Record]) -> str:
    def rows() -> Iterator[list[str]]:
        for unit in units:
            for mix, systems in unit["mixes"].items():
                dense, sparse = systems[DENSE], systems[SPARSE]
                scores = [_percent(dense["score"]), _percent(sparse["score"])]
                yield [mix, layers_name(unit["layers"]), *scores, _p(sparse, dense)]

    headings = ["Training data", "Layers", DENSE, SPARSE, "p"]
    return _table("Figure 3: F1 on ALL, by training data", headings, rows())


def _figure_4(units: list[Record]) -> str:
    def row(unit: Record) -> list[str]:
        systems = unit["mixes"][EVERYTHING]
        gain = _percent(systems["npmi"]["score"] - systems["pmi"]["score"])
        scores = (_percent(systems[method]["score"]) for method in ABLATED)
        return [layers_name(unit["layers"]), *scores, gain, _p(systems["npmi"], systems["pmi"])]

    title = f"Figure 4: F1 on ALL, by method, trained on {EVERYTHING}"
    return _table(title, ["Layers", *ABLATED, "npmi − pmi", "p"], map(row, units))


def _figure_5(units: list[Record]) -> str:
    def cell(systems: Record) -> str:
        return " / ".join(_percent(systems[method]["dev"], 2) for method in (DENSE, SPARSE))

    rows = (
        [str(unit["layers"][0]), *(cell(unit["treebanks"][name]) for name in paper.TABLE_2)]
        for unit in units
    )
    title = f"Figure 5: POS accuracy on the development sets, {DENSE} / {SPARSE}"
    return _table(title, ["Layer", *paper.TABLE_2], rows)


def _table_2(units: list[Record]) -> str:
    rows = []
    for name, published in paper.TABLE_2.items():
        dense_layer, dense = chosen_on_dev(units, name, DENSE)
        sparse_layer, sparse = chosen_on_dev(units, name, SPARSE)
        rows.append(
            [
                name,
                f"{dense_layer} ({published.dense_layer})",
                f"{_percent(dense['score'], 2)} ({published.dense})",
                f"{sparse_layer} ({published.sparse_layer})",
                f"{_percent(sparse['score'], 2)} ({published.sparse})",
                f"{_p(sparse, dense)} ({_p_text(published.p_value)})",
            ]
        )
    title = "Table 2: POS accuracy on the test sets, ours (the paper's)"
    return _table(title, ["Treebank", "Layer", DENSE, "Layer", SPARSE, "p"], rows)
