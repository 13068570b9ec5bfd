"""Draw accuracy against speed, from the first table of docs/results.md."""

from pathlib import Path

from matplotlib.figure import Figure
from matplotlib.ticker import NullFormatter, StrMethodFormatter

DOCS = Path(__file__).parents[1] / "docs"


def first_table(page: str) -> list[dict[str, str]]:
    table = next(block for block in page.split("\n\n") if block.startswith("|"))
    names, _, *rows = ([c.strip(" `*") for c in line.split("|")] for line in table.splitlines())
    return [dict(zip(names, row, strict=True)) for row in rows]


def main() -> None:
    figure = Figure(figsize=(6.4, 3.6), layout="constrained")
    axes = figure.subplots()
    for row in first_table((DOCS / "results.md").read_text("utf-8")):
        point = float(row["Tokens/s"].replace(",", "")), float(row["F1 on ALL"])
        axes.scatter(*point, color="C0" if row["Model"].startswith("en-") else "gray", zorder=2)
        axes.annotate(row["Model"], point, (0, 7), textcoords="offset points", ha="center")
    axes.set(xscale="log", xlabel="Tokens a second, on two cores", ylabel="F1 on ALL")
    axes.margins(0.2)
    axes.xaxis.set(major_formatter=StrMethodFormatter("{x:,.0f}"), minor_formatter=NullFormatter())
    axes.grid(alpha=0.3)
    figure.savefig(DOCS / "accuracy-and-speed.png", dpi=110)


if __name__ == "__main__":
    main()
