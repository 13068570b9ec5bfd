"""The results as the paper's five figures."""

import importlib.util
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from polyseme.base.errors import missing_extra
from polyseme.base.files import staged
from polyseme.experiments.berend2020 import paper
from polyseme.experiments.berend2020.paper import DENSE, EVERYTHING, SPARSE
from polyseme.experiments.berend2020.results import Record, units_of
from polyseme.experiments.berend2020.senses import ABLATED
from polyseme.experiments.berend2020.study import layers_name

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_DOTS_PER_INCH = 100
_PANEL_INCHES = (6.4, 4.0)
_STYLES = {DENSE: ("0.35", "--"), SPARSE: ("C0", "-")}


def require_matplotlib() -> None:
    if importlib.util.find_spec("matplotlib") is None:
        raise missing_extra("plot", "Drawing the paper's figures")


def write_plots(results: Record, folder: Path) -> None:
    """Draw the figures for which there are results."""
    for name, figure in _figures(results):
        with staged(folder / f"{name}.png") as scratch:
            figure.savefig(scratch, format="png", dpi=_DOTS_PER_INCH, metadata={"Software": None})


def _figures(results: Record) -> Iterator[tuple[str, "Figure"]]:
    if layers := units_of(results, "layers"):
        yield "figure-1", _non_zeros(layers)
        yield "figure-2", _atoms(layers)
    for main in units_of(results, "senses"):
        yield "figure-3", _mixes(main)
        yield "figure-4", _methods(main)
    if ablations := units_of(results, "ablations"):
        yield "figure-3-by-layer", _mixes_by_layer(ablations)
        yield "figure-4-by-layer", _methods_by_layer(ablations)
    if pos := units_of(results, "pos"):
        yield "figure-5", _treebanks(pos)


def _panel(title: str, x_label: str, y_label: str) -> tuple["Figure", "Axes"]:
    from matplotlib.figure import Figure

    figure = Figure(_PANEL_INCHES, layout="constrained")
    axes = figure.subplots()
    axes.set(title=title, xlabel=x_label, ylabel=y_label, axisbelow=True)
    axes.grid(color="0.9")
    return figure, axes


def _line(
    axes: "Axes",
    units: list[Record],
    values: list[float],
    label: str,
    style: tuple[str | None, str] = (None, "-"),
) -> None:
    layers = [unit["layers"][0] for unit in units]
    axes.plot(layers, values, label=label, color=style[0], linestyle=style[1], marker=".")
    axes.locator_params("x", integer=True, steps=[1, 2, 4, 10])


def _by_atoms(axes: "Axes", units: list[Record], value: Callable[[Record], float]) -> None:
    for size in sorted({unit["atoms"] for unit in units}):
        own = [unit for unit in units if unit["atoms"] == size]
        _line(axes, own, [value(unit) for unit in own], f"{size} atoms")
    axes.legend()


def _non_zeros(units: list[Record]) -> "Figure":
    figure, axes = _panel("Figure 1: codes of SemCor's tokens", "layer", "mean non-zeros")
    _by_atoms(axes, units, lambda unit: unit["non_zeros"])
    return figure


def _atoms(units: list[Record]) -> "Figure":
    figure, axes = _panel("Figure 2: npPMI against centroids, on SemCor", "layer", "F1 on ALL")
    one_each = list({unit["layers"][0]: unit for unit in units}.values())
    _line(axes, one_each, [100 * u[DENSE]["score"] for u in one_each], DENSE, _STYLES[DENSE])
    _by_atoms(axes, units, lambda unit: 100 * unit[SPARSE]["score"])
    return figure


def _dots(axes: "Axes", scores: dict[str, float], method: str) -> None:
    """The baseline's figures go below its dots, so that they cannot cover the others'."""
    (colour, _), rise = _STYLES[method], -14 if method == DENSE else 6
    axes.plot(list(scores.values()), list(scores), "o", label=method, color=colour)
    for row, score in enumerate(scores.values()):
        place = (score, row)
        axes.annotate(
            f"{score:.1f}", place, (0, rise), textcoords="offset points", ha="center", color=colour
        )
    axes.margins(0.12)
    axes.yaxis.set_inverted(True)


def _mixes(unit: Record) -> "Figure":
    title = f"Figure 3: training data, layers {layers_name(unit['layers'])}"
    figure, axes = _panel(title, "F1 on ALL", "")
    for method in _STYLES:
        scores = {mix: 100 * systems[method]["score"] for mix, systems in unit["mixes"].items()}
        _dots(axes, scores, method)
    published = [own[-1] for own in paper.TABLE_1.values()]
    axes.plot(published, list(paper.TABLE_1), "x", color="C3", label="nppmi in the paper")
    figure.legend(loc="outside lower center", ncols=3)
    return figure


def _methods(unit: Record) -> "Figure":
    title = f"Figure 4: methods, layers {layers_name(unit['layers'])}, all training data"
    figure, axes = _panel(title, "F1 on ALL", "")
    systems = unit["mixes"][EVERYTHING]
    _dots(axes, {method: 100 * systems[method]["score"] for method in ABLATED}, SPARSE)
    return figure


def _mixes_by_layer(units: list[Record]) -> "Figure":
    figure, axes = _panel("Figure 3: npPMI (solid) and centroids (dashed)", "layer", "F1 on ALL")
    for number, mix in enumerate(paper.MIXES):
        for method, (_, dashes) in _STYLES.items():
            scores = [100 * unit["mixes"][mix][method]["score"] for unit in units]
            _line(axes, units, scores, mix if method == SPARSE else "", (f"C{number}", dashes))
    axes.legend()
    return figure


def _methods_by_layer(units: list[Record]) -> "Figure":
    figure, axes = _panel("Figure 4: methods, all training data", "layer", "F1 on ALL")
    for method in reversed(ABLATED):
        scores = [100 * unit["mixes"][EVERYTHING][method]["score"] for unit in units]
        _line(axes, units, scores, method, _STYLES[DENSE] if method == DENSE else (None, "-"))
    figure.legend(loc="outside right center")
    return figure


def _treebanks(units: list[Record]) -> "Figure":
    from matplotlib.figure import Figure

    figure = Figure((7.2, 5.4), layout="constrained")
    figure.suptitle("Figure 5: POS accuracy on the development sets")
    figure.supxlabel("layer", fontsize="medium")
    for axes, name in zip(figure.subplots(2, 2).flat, paper.TABLE_2, strict=True):
        for method, style in _STYLES.items():
            scores = [100 * unit["treebanks"][name][method]["dev"] for unit in units]
            _line(axes, units, scores, method, style)
        axes.set(title=name)
        axes.grid(color="0.9")
    figure.axes[0].legend()
    return figure
