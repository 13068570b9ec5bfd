"""A few shapes, written as SVG with no library, or as PNG with matplotlib."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import IO, Literal

from polyseme.base.errors import missing_extra
from polyseme.base.escaping import html_text

Place = tuple[float, float]

WIDTH = 860
INK, GREY, PALE = "#1c2330", "#5d6675", "#e3e6eb"
_PIXELS_A_UNIT = 2
_STYLE = (
    ".use text{display:none}.use:hover text{display:block}"
    ".use:hover circle{stroke:#1c2330;stroke-width:2;opacity:1}"
)


@dataclass(frozen=True)
class Label:
    at: Place
    text: str
    size: int = 12
    colour: str = INK
    anchor: Literal["start", "middle", "end"] = "start"
    is_bold: bool = False


@dataclass(frozen=True)
class Stroke:
    points: Sequence[Place]
    colour: str
    width: float = 1


@dataclass(frozen=True)
class Area:
    points: Sequence[Place]
    colour: str
    opacity: float = 1


@dataclass(frozen=True)
class Dot:
    """Where it can be pointed at, it shows its `caption`, and `tip` beside the pointer."""

    at: Place
    colour: str
    radius: float = 4
    tip: str = ""
    caption: Label | None = None


Shape = Label | Stroke | Area | Dot


@dataclass(frozen=True)
class Figure:
    """It is `WIDTH` wide, and y runs downwards."""

    title: str
    height: float
    shapes: Sequence[Shape]


def box(x: float, y: float, width: float, height: float, colour: str) -> Area:
    return Area([(x, y), (x + width, y), (x + width, y + height), (x, y + height)], colour)


def _tops(figures: Iterable[Figure]) -> list[float]:
    return list(accumulate((figure.height for figure in figures), initial=0))


def svg(figures: Sequence[Figure]) -> str:
    """One below the other."""
    *tops, height = _tops(figures)
    groups = (
        f'<g transform="translate(0 {top:g})">{"".join(map(_element, figure.shapes))}</g>'
        for figure, top in zip(figures, tops, strict=True)
    )
    title = _text("; ".join(figure.title for figure in figures))
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {height:g}" width="{WIDTH}" '
        f'role="img" aria-label="{title}" font-family="system-ui,Helvetica,Arial,sans-serif">'
        f'<style>{_STYLE}</style><rect width="100%" height="100%" fill="#fff"/>'
        f"{''.join(groups)}</svg>"
    )


def _text(text: str) -> str:
    # XML has no way to write these two.
    return html_text(text).replace("\ufffe", "\ufffd").replace("\uffff", "\ufffd")


def _element(shape: Shape) -> str:
    if isinstance(shape, Label):
        weight = ' font-weight="600"' if shape.is_bold else ""
        return (
            f'<text x="{shape.at[0]:.1f}" y="{shape.at[1]:.1f}" font-size="{shape.size}" '
            f'fill="{shape.colour}" text-anchor="{shape.anchor}"{weight}>{_text(shape.text)}</text>'
        )
    if isinstance(shape, Dot):
        circle = (
            f'<circle cx="{shape.at[0]:.1f}" cy="{shape.at[1]:.1f}" r="{shape.radius}" '
            f'fill="{shape.colour}" stroke="#fff" stroke-width=".6"/>'
        )
        if shape.caption is None:
            return circle
        return (
            f'<g class="use"><title>{_text(shape.tip)}</title>{circle}{_element(shape.caption)}</g>'
        )
    points = " ".join(f"{x:.1f},{y:.1f}" for x, y in shape.points)
    if isinstance(shape, Area):
        return f'<polygon points="{points}" fill="{shape.colour}" opacity="{shape.opacity}"/>'
    return (
        f'<polyline points="{points}" fill="none" stroke="{shape.colour}" '
        f'stroke-width="{shape.width}"/>'
    )


def require_png() -> None:
    try:
        import matplotlib  # noqa: F401
    except ImportError:
        raise missing_extra("plot", "A PNG (unlike an SVG or a page)") from None


def write_png(figures: Sequence[Figure], stream: IO[bytes]) -> None:
    require_png()
    from matplotlib import figure as plotting

    *tops, height = _tops(figures)
    # At 72 to the inch, a unit is a point, as the sizes of lines and letters are.
    canvas = plotting.Figure((WIDTH / 72, height / 72))
    axes = canvas.add_axes((0, 0, 1, 1), xlim=(0, WIDTH), ylim=(height, 0))
    axes.set_axis_off()
    alignments = {"start": "left", "middle": "center", "end": "right"}
    for figure, top in zip(figures, tops, strict=True):
        for shape in figure.shapes:
            places = [shape.at] if isinstance(shape, Label | Dot) else shape.points
            xs, ys = [x for x, _ in places], [y + top for _, y in places]
            if isinstance(shape, Label):
                font = {"size": 0.92 * shape.size, "weight": "bold" if shape.is_bold else "normal"}
                align = alignments[shape.anchor]
                axes.text(
                    xs[0], ys[0], shape.text, font, c=shape.colour, ha=align, parse_math=False
                )
            elif isinstance(shape, Dot):
                axes.plot(xs, ys, "o", c=shape.colour, ms=2 * shape.radius, mec="white", mew=0.6)
            elif isinstance(shape, Area):
                # At the level of lines, so that shapes cover each other in order, as in SVG.
                axes.fill(xs, ys, color=shape.colour, alpha=shape.opacity, linewidth=0, zorder=2)
            else:
                axes.plot(xs, ys, color=shape.colour, linewidth=shape.width)
    canvas.savefig(stream, format="png", dpi=72 * _PIXELS_A_UNIT)
