"""Lay the reply tree out on shelves, as words are laid out in lines.

A post's first reply goes beneath it, and each further reply opens a column. Where a branch is too
deep or meets the edge, it goes on at the top of the next column under its parent's number.
"""

from collections import Counter
from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

from fallax.pages.outline import Entry

_MOST_DRAWN = 400
_MOST_WITH_WORDS = 30
_COLUMNS = 16
_COLUMNS_WITH_WORDS = 7
_ROWS = 6
_GAP = 8
_ROW_GAP = 14
_HEADROOM = 18


class _Cell(NamedTuple):
    shelf: int
    column: int
    row: int


class Node(NamedTuple):
    entry: Entry
    x: int
    y: int
    hangs_from: tuple[int, int] | None
    """Where the line to it starts. None if its parent is too far away for a line."""


class ReplyLayout(NamedTuple):
    nodes: list[Node]
    rails: dict[int, int]
    """The lines from which direct replies hang: the end of each, by its height."""
    node_width: int
    node_height: int
    height: int
    has_words: bool


def lay_out_replies(entries: Sequence[Entry], width: int) -> ReplyLayout:
    replies = _long_branches_first(_chosen(entries[1:]))
    has_words = len(replies) <= _MOST_WITH_WORDS
    cells = _place(replies, _COLUMNS_WITH_WORDS if has_words else _COLUMNS)
    columns = 1 + max((cell.column for cell in cells.values()), default=0)
    pitch = width // (max(columns, 3) if has_words else _COLUMNS)
    node_width, node_height = pitch - _GAP, 70 if has_words else 22
    step = node_height + _ROW_GAP
    rows: Counter[int] = Counter()
    for cell in cells.values():
        rows[cell.shelf] = max(rows[cell.shelf], cell.row + 1)
    tops = [0, *accumulate(_HEADROOM + count * step for count in rows.values())]
    nodes: dict[int, Node] = {}
    rails = {}
    for number, cell in cells.items():
        entry, top = entries[number], tops[cell.shelf]
        x, y = cell.column * pitch, top + _HEADROOM + cell.row * step
        hangs_from = None
        if cell.row:
            hangs_from = (nodes[entry.parent].x + node_width // 2, y - _ROW_GAP)
        elif entry.depth == 1:
            rails[top] = x + node_width // 2
            hangs_from = (rails[top], top)
        nodes[number] = Node(entry, x, y, hangs_from)
    return ReplyLayout(list(nodes.values()), rails, node_width, node_height, tops[-1], has_words)


def _chosen(replies: Sequence[Entry]) -> list[Entry]:
    """If there is no room for all, those with a finding and then the first."""
    ranked = sorted(replies, key=lambda entry: not entry.post.findings)
    numbers = {entry.number for entry in ranked[:_MOST_DRAWN]}
    return [entry for entry in replies if entry.number in numbers]


def _long_branches_first(replies: list[Entry]) -> list[Entry]:
    """Lone replies then share low shelves."""
    answered = {entry.parent for entry in replies}
    return sorted(replies, key=lambda entry: entry.depth == 1 and entry.number not in answered)


def _place(replies: list[Entry], columns: int) -> dict[int, _Cell]:
    cells: dict[int, _Cell] = {}
    within_reach: set[int] = set()
    slot, previous = -1, 0
    for entry in replies:
        row = (cells[entry.parent].row + 1) % _ROWS if entry.parent in within_reach else 0
        if not row or entry.parent != previous:
            slot += 1
            row = row if slot % columns else 0
        if not row:
            within_reach.clear()
        cells[entry.number] = _Cell(*divmod(slot, columns), row)
        within_reach.add(previous := entry.number)
    return cells
