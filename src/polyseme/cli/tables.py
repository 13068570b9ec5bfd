"""Small tables of figures."""

from collections.abc import Iterable, Sequence

from polyseme.base.escaping import printable


def percent(fraction: float) -> str:
    return f"{100 * fraction:.1f}"


def print_table(
    headings: Sequence[str], sections: Iterable[Iterable[Sequence[str]]], text_columns: int = 1
) -> None:
    """The columns after the first `text_columns` are numbers, and are aligned to the right."""
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table(box=box.HORIZONTALS, show_edge=False, pad_edge=False)
    for position, heading in enumerate(headings):
        justify = "left" if position < text_columns else "right"
        table.add_column(heading, justify=justify, overflow="fold")  # type: ignore[arg-type]
    for section in sections:
        for row in section:
            table.add_row(*(Text(printable(cell)) for cell in row))
        table.add_section()
    console = Console()
    (console if console.is_terminal else Console(width=200)).print(table)
