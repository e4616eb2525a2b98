"""Text and progress on a terminal."""

import shutil
import sys
import textwrap
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import click


def wrap(text: str, indent: str = "  ") -> str:
    width = min(shutil.get_terminal_size().columns, 100)
    return textwrap.fill(printable(text), width, initial_indent=indent, subsequent_indent=indent)


def printable(text: str) -> str:
    """A document's escape codes must not reach the terminal."""
    return "".join(character for character in " ".join(text.split()) if character.isprintable())


@contextmanager
def progress(label: str, total: int, is_long: bool = True) -> Iterator[Callable[[int], None]]:
    """Yields a function that moves the bar on. Only long work on a terminal shows one."""
    hidden = not (is_long and sys.stderr.isatty())
    with click.progressbar(length=total, label=label, file=sys.stderr, hidden=hidden) as bar:
        yield bar.update
        bar.update(total - bar.pos)
