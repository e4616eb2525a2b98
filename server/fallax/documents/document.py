import re
from bisect import bisect_right
from dataclasses import dataclass

LINE_BREAK = re.compile(r"\r\n|\r|\n")


@dataclass(frozen=True)
class Document:
    """One text to analyse, and where its characters came from."""

    text: str
    """What offsets refer to and quotes are cut from."""
    readable: str
    """The same, with markup masked by characters that the analysis ignores."""
    lines: list[tuple[int, int]]
    """(offset, line of the file), in order, wherever the line changes."""

    @classmethod
    def of_file(cls, text: str, readable: str | None = None) -> Document:
        starts = [0, *(match.end() for match in LINE_BREAK.finditer(text))]
        return cls(text, readable or text, [(at, line) for line, at in enumerate(starts, 1)])

    @classmethod
    def of_row(cls, text: str, line: int) -> Document:
        return cls(text, text, [(0, line)])

    def line_at(self, offset: int) -> int:
        return self.lines[bisect_right(self.lines, offset, key=lambda entry: entry[0]) - 1][1]
