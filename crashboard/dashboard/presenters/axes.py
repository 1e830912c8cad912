"""What bar and line charts share. An x is a percentage, so text keeps its size on any screen."""

from collections.abc import Iterator, Sequence
from datetime import date
from math import ceil

HEIGHT = 150
MAX_DATES = 7
MAX_GRID_LINES = 4
#: Over more days than this, dates name the month and year.
LONG_RANGE_DAYS = 300


def x_percent(place: float, columns: int) -> str:
    """`place` counts columns from the left."""
    return f"{100 * place / columns:.2f}%"


def date_labels(days: Sequence[date], first_day: date) -> Iterator[tuple[str, str]]:
    """Given each column's last day, yield some labels and their x, starting from the right."""
    is_long = (days[-1] - first_day).days >= LONG_RANGE_DAYS
    for index in range(len(days) - 1, -1, -ceil(len(days) / MAX_DATES)):
        label = f"{days[index]:%b %Y}" if is_long else day_and_month(days[index])
        yield label, x_percent(index + 0.5, len(days))


def day_and_month(day: date) -> str:
    return f"{day.day} {day:%b}"
