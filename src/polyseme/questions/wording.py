"""Numbers and lists as the reports word them."""

from collections.abc import Sequence


def percent(share: float) -> str:
    """Only all is 100%, and only none is 0%."""
    return ">99%" if 0.995 <= share < 1 else "<1%" if 0 < share <= 0.005 else f"{share:.0%}"


def some_of(names: Sequence[str], most: int = 4) -> str:
    return ", ".join(names[:most]) + f" and {len(names) - most:,} more" * (len(names) > most)


def rate(per_million: float) -> str:
    return f"{per_million:,.0f}" if per_million >= 10 or not per_million else f"{per_million:.1f}"
