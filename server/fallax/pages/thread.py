"""A thread's picture, and its report."""

import textwrap
from typing import Any

from fallax.pages import render
from fallax.pages.attack_layout import GROUP_HEIGHT, GROUP_WIDTH, lay_out_attacks
from fallax.pages.highlights import cut
from fallax.pages.outline import outline
from fallax.pages.reply_layout import lay_out_replies
from fallax.thread_schema import ThreadResult
from fallax.threads.schemes import RULES, parse_scheme

_TREE_WIDTH = 904
_CHARACTER_WIDTH = 6.4


def render_picture(result: ThreadResult) -> str:
    """An SVG styled by attributes alone, which no content security policy strips."""
    return render("picture.svg", **_drawing(result))


def render_report(result: ThreadResult) -> str:
    rules = [RULES[name] for name in parse_scheme(result.scheme)]
    contesting = set(result.contested_by)
    return render("thread.html", cut=cut, rules=rules, contesting=contesting, **_drawing(result))


def _drawing(result: ThreadResult) -> dict[str, Any]:
    entries = outline(result)
    return {
        "result": result,
        "entries": entries,
        "attacks": lay_out_attacks(entries, result.attacks),
        "tree": lay_out_replies(entries, _TREE_WIDTH),
        "tree_width": _TREE_WIDTH,
        "group_width": GROUP_WIDTH,
        "group_height": GROUP_HEIGHT,
        "opening": _opening,
    }


def _opening(text: str, width: int, lines: int) -> list[str]:
    """As much of the text as is likely to fit, since SVG does not wrap it."""
    length = int(width / _CHARACTER_WIDTH)
    words = " ".join(text.split())[: 2 * length * lines]
    return textwrap.wrap(words, length, max_lines=lines, placeholder="…")
