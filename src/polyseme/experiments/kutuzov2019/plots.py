"""The paper's Figures 1 and 2: how ELMo's scores spread over the words."""

from pathlib import Path

from polyseme.base.files import staged
from polyseme.experiments.kutuzov2019 import paper
from polyseme.experiments.kutuzov2019.tables import Results, word_f1s

_INCHES, _DOTS_PER_INCH = (4.6, 3.6), 90


def write_box_plot(results: Results, path: Path) -> None:
    """A grey line joins each word's two scores."""
    from matplotlib.figure import Figure

    f1s = [word_f1s(results, kind, paper.ELMO) for kind in paper.INPUTS]
    figure = Figure(_INCHES, layout="constrained")
    axes = figure.subplots()
    axes.plot([1.2, 1.8], f1s, color="0.75", linewidth=0.7, marker=".", markersize=4)
    axes.boxplot(f1s, widths=0.25)
    if found := paper.FINDINGS.get(results["language"]):
        axes.plot([1, 2], found.macro_f1[paper.ELMO], "D", color="C0", label="the paper's mean")
        figure.legend(loc="outside lower center", frameon=False)
    axes.set_xticks([1, 2], [kind.capitalize() for kind in paper.INPUTS])
    title = f"{paper.ELMO}, {len(f1s[0])} words, {results['language']}"
    axes.set(title=title, ylabel="Macro-F1 of a word", xlim=(0.7, 2.3))
    with staged(path) as scratch:
        figure.savefig(scratch, format="png", dpi=_DOTS_PER_INCH, metadata={"Software": None})
