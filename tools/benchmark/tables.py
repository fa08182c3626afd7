"""Figures as Markdown."""

from collections.abc import Iterable, Sequence

import numpy as np


def print_table(title: str, headings: Sequence[str], rows: Iterable[Sequence[str]], labels: int = 1) -> None:
    """Each row as soon as it is measured. The first `labels` columns are words, and the rest figures."""
    print(f"\n### {title}\n\n| {' | '.join(headings)} |")
    print("|" + "---|" * labels + "--:|" * (len(headings) - labels))
    for row in rows:
        print(f"| {' | '.join(row)} |", flush=True)


def figure(value: float) -> str:
    """Three digits, or all that a larger number has."""
    return f"{value:.{0 if value >= 100 else 1 if value >= 10 else 2 if value >= 1 else 3}f}"


def median_and_tail_ms(seconds: Sequence[float]) -> list[str]:
    """The median and the 99th percentile."""
    return [figure(1000 * each) for each in np.percentile(seconds, (50, 99))] if seconds else ["-", "-"]


def share(part: float, whole: float) -> str:
    ratio = whole / part
    return f"1/{ratio:.{int(ratio < 10)}f}" if ratio > 1 else f"{1 / ratio:.1f}"


def verdict(met: bool) -> str:
    return "met" if met else "**missed**"
