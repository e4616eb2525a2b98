"""Help, and looking a fallacy up by name."""

import re
from collections.abc import Sequence
from difflib import get_close_matches
from typing import NamedTuple

from fallax.schema import FallacyType, Sensitivity
from fallax_bot.replies import Card, Line, Reply, clip

MESSAGE_ACTION = "Check for fallacies"
MEANINGS: dict[Sensitivity, str] = {
    "strict": "only the clearest cases",
    "balanced": "the likely ones",
    "eager": "more findings, and more mistakes",
}


class Directions(NamedTuple):
    """The parts of the help that differ between platforms."""

    message_action: str
    sensitivity: str
    model: str


def help_reply(directions: Directions, default: Sensitivity, may_share: bool) -> Reply:
    strict, eager = MEANINGS["strict"], MEANINGS["eager"]
    lines = [
        Line("Type /fallacy and the text.", label="Check a text."),
        Line(directions.message_action, label="Check a message."),
        Line(
            "Type /fallacy and a link to it on Bluesky, Hacker News or X.",
            label="Analyse a thread.",
        ),
        Line("Type /fallacies straw man, or /fallacies for the list.", label="Look one up."),
        Line(
            f"{directions.sensitivity} Strict gives {strict}; eager gives {eager}. "
            f"The default here is {default}.",
            label="Choose the sensitivity.",
        ),
        Line(directions.model, label="Choose the model."),
    ]
    privacy = "Only you see the answers" + (", unless you share one." if may_share else ".")
    return Reply(
        "Fallax points out possible fallacies in English text.",
        [Card(lines)],
        [f"{privacy} Fallax reads only what you ask it to check."],
    )


def matching(name: str, fallacies: Sequence[FallacyType]) -> list[FallacyType]:
    """The fallacy of that name, or else those that contain it, or else the nearest spelling."""
    wanted = _letters(name)
    if exact := [f for f in fallacies if wanted in (_letters(f.id), _letters(f.name))]:
        return exact
    by_name = {_letters(fallacy.name): fallacy for fallacy in fallacies}
    keys = [key for key in by_name if wanted in key] or get_close_matches(wanted, by_name, 1, 0.75)
    return sorted((by_name[key] for key in keys), key=lambda fallacy: fallacy.name)


def list_reply(matches: Sequence[FallacyType], known: Sequence[FallacyType]) -> Reply:
    if not matches:
        headline = f"Fallax has no fallacy of that name. It knows these {len(known)}:"
    elif len(matches) < len(known):
        headline = "Which one do you mean?"
    else:
        headline = f"Fallax knows these {len(known)} fallacies:"
    names = " · ".join(sorted(fallacy.name for fallacy in matches or known))
    return Reply(
        headline, [Card([Line(clip(names, 3000))])], ["Type /fallacies and a name to read more."]
    )


def _letters(name: str) -> str:
    return re.sub(r"[\W_]", "", name.casefold()).removesuffix("fallacy")
