"""A few shapes, written as SVG with no library, or as PNG and PDF with matplotlib."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import IO, Any, Literal

from polyseme.base.errors import missing_extra
from polyseme.base.escaping import html_text

Place = tuple[float, float]

# Printed across a journal's page (170 mm), lettering of size 12 is 9 points high.
WIDTH = 640
INK, GREY, PALE = "#1c2330", "#555d6b", "#e3e6eb"
_PIXELS_A_UNIT = 4
_STYLE = (
    ".use{outline:none}.use text{display:none}"
    ".use:hover text,.use:focus text{display:block}"
    "svg:has(.use:hover) .use:not(:hover) text{display:none}"
    ".use:hover>:nth-child(2),.use:focus>:nth-child(2){stroke:#000;stroke-width:3}"
)
# The corners of each marker, for a radius of 1. A circle has none.
_MARKERS: dict[str, tuple[Place, ...]] = {
    "circle": (),
    "square": ((-0.9, -0.9), (0.9, -0.9), (0.9, 0.9), (-0.9, 0.9)),
    "triangle": ((0, -1.3), (1.2, 0.9), (-1.2, 0.9)),
    "diamond": ((0, -1.3), (1.3, 0), (0, 1.3), (-1.3, 0)),
}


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
    """`dashes` has the lengths of dash and gap in turn."""

    points: Sequence[Place]
    colour: str
    width: float = 1
    dashes: tuple[float, ...] = ()


@dataclass(frozen=True)
class Area:
    points: Sequence[Place]
    colour: str
    opacity: float = 1


@dataclass(frozen=True)
class Dot:
    """Pointed at, or reached by keyboard, it shows its `caption` and its `tip`."""

    at: Place
    colour: str
    radius: float = 4
    marker: str = "circle"
    is_hollow: bool = False
    tip: str = ""
    caption: Label | None = None

    @property
    def corners(self) -> list[Place]:
        x, y = self.at
        return [(x + dx * self.radius, y + dy * self.radius) for dx, dy in _MARKERS[self.marker]]

    @property
    def paint(self) -> tuple[str, str, float]:
        """Its fill, its outline, and the outline's width."""
        return ("#ffffff", self.colour, 1.6) if self.is_hollow else (self.colour, "#ffffff", 0.6)


Shape = Label | Stroke | Area | Dot


@dataclass(frozen=True)
class Figure:
    """It is `WIDTH` wide, and y runs downwards."""

    title: str
    height: float
    shapes: Sequence[Shape]

    @property
    def is_interactive(self) -> bool:
        return any(isinstance(shape, Dot) and shape.caption for shape in self.shapes)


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
    is_interactive = any(figure.is_interactive for figure in figures)
    # A screen reader does not enter an image, and so would miss the dots.
    role, style = ("group", f"<style>{_STYLE}</style>") if is_interactive else ("img", "")
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {height:g}" width="{WIDTH}" '
        f'role="{role}" aria-label="{title}" font-family="Helvetica,Arial,sans-serif">'
        f'{style}<rect width="100%" height="100%" fill="#fff"/>{"".join(groups)}</svg>'
    )


def _text(text: str) -> str:
    # XML has no way to write these two.
    return html_text(text).replace("\ufffe", "\ufffd").replace("\uffff", "\ufffd")


def _points(places: Iterable[Place]) -> str:
    return " ".join(f"{x:.1f},{y:.1f}" for x, y in places)


def _element(shape: Shape) -> str:
    if isinstance(shape, Label):
        weight = ' font-weight="600"' if shape.is_bold else ""
        return (
            f'<text x="{shape.at[0]:.1f}" y="{shape.at[1]:.1f}" font-size="{shape.size}" '
            f'fill="{shape.colour}" text-anchor="{shape.anchor}"{weight}>{_text(shape.text)}</text>'
        )
    if isinstance(shape, Dot):
        return _dot_element(shape)
    points = _points(shape.points)
    if isinstance(shape, Area):
        return f'<polygon points="{points}" fill="{shape.colour}" opacity="{shape.opacity}"/>'
    dashes = f' stroke-dasharray="{" ".join(map(str, shape.dashes))}"' if shape.dashes else ""
    return (
        f'<polyline points="{points}" fill="none" stroke="{shape.colour}" '
        f'stroke-width="{shape.width}"{dashes}/>'
    )


def _dot_element(dot: Dot) -> str:
    circle = f'circle cx="{dot.at[0]:.1f}" cy="{dot.at[1]:.1f}" r="{dot.radius}"'
    outline = f'polygon points="{_points(dot.corners)}"' if dot.corners else circle
    fill, stroke, width = dot.paint
    marker = f'<{outline} fill="{fill}" stroke="{stroke}" stroke-width="{width}"/>'
    if dot.caption is None:
        return marker
    title = f"<title>{_text(dot.tip)}</title>"
    return f'<g class="use" tabindex="0">{title}{marker}{_element(dot.caption)}</g>'


def require_matplotlib() -> None:
    try:
        import matplotlib  # noqa: F401
    except ImportError:
        raise missing_extra("plot", "A PNG or a PDF (unlike an SVG or a page)") from None


def write_image(figures: Sequence[Figure], stream: IO[bytes], kind: str) -> None:
    """`kind` is png or pdf."""
    require_matplotlib()
    from matplotlib import figure as plotting
    from matplotlib import rc_context

    *tops, height = _tops(figures)
    # At 72 to the inch, a unit is a point, as the sizes of lines and letters are.
    canvas = plotting.Figure((WIDTH / 72, height / 72))
    for figure, top in zip(figures, tops, strict=True):
        frame = (0, 1 - (top + figure.height) / height, 1, figure.height / height)
        axes = canvas.add_axes(frame, xlim=(0, WIDTH), ylim=(figure.height, 0))
        axes.set_axis_off()
        for shape in figure.shapes:
            _plot(shape, axes)
    # Publishers ask for embedded TrueType. With no date, the same figure is the same file.
    with rc_context({"pdf.fonttype": 42}):
        undated = {"CreationDate": None} if kind == "pdf" else None
        canvas.savefig(stream, format=kind, dpi=72 * _PIXELS_A_UNIT, metadata=undated)


def _plot(shape: Shape, axes: Any) -> None:
    from matplotlib.patches import Circle, Polygon

    # Patches are put at the level of lines, so that shapes cover each other in order, as in SVG.
    if isinstance(shape, Label):
        font = {"size": 0.9 * shape.size, "weight": "bold" if shape.is_bold else "normal"}
        align = {"start": "left", "middle": "center", "end": "right"}[shape.anchor]
        axes.text(*shape.at, shape.text, font, c=shape.colour, ha=align, parse_math=False)
    elif isinstance(shape, Dot):
        patch = Polygon(shape.corners) if shape.corners else Circle(shape.at, shape.radius)
        fill, stroke, width = shape.paint
        patch.set(facecolor=fill, edgecolor=stroke, linewidth=width, zorder=2)
        axes.add_patch(patch)
    elif isinstance(shape, Area):
        axes.add_patch(Polygon(shape.points, fc=shape.colour, alpha=shape.opacity, zorder=2))
    else:
        dashes = [length / shape.width for length in shape.dashes]
        xs, ys = zip(*shape.points, strict=True)
        axes.plot(xs, ys, c=shape.colour, lw=shape.width, dashes=dashes, solid_capstyle="butt")
