"""Print results as a Markdown table, a row at a time."""

import statistics
from collections.abc import Iterable, Iterator, Sequence

Row = tuple[str, Sequence[Sequence[float]]]
"""A variant, and for each column its score under each seed."""


def table_lines(columns: Sequence[str], rows: Iterable[Row]) -> Iterator[str]:
    yield f"| Variant | {' | '.join(columns)} |"
    yield "|---" * (len(columns) + 1) + "|"
    for name, cells in rows:
        yield f"| {name} | {' | '.join(map(_cell, cells))} |"


def _cell(scores: Sequence[float]) -> str:
    spread = f" ± {statistics.stdev(scores):.3f}" if len(scores) > 1 else ""
    return f"{statistics.mean(scores):.3f}{spread}" if scores else ""
