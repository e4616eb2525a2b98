"""Labels as people type them, and the names of models."""

import os
import re
from collections.abc import Iterable
from pathlib import Path

from fallax.errors import InputError
from fallax.schema import NO_FALLACY, FallacyType

_MEANS_NONE = re.compile(r"no|none|nota|not|non|no[nt]fallacious|nothing|neutral|clean|sound|valid")
_MEANINGLESS = re.compile(r"(?:label|class)?\d*|yes|true|false|na|nan|null")
_MODEL_NAME = re.compile(r"\w[\w.-]{0,99}", re.ASCII)
_LONGEST_LABEL = 100


def spelling(label: str) -> str:
    """What "Straw-man fallacy" and "strawman" have in common."""
    letters = "".join(filter(str.isalnum, label.casefold())).replace("isation", "ization")
    return letters.removesuffix("fallacy") or letters


class Labels:
    """Gives every spelling of a label one id: that of a known type, or else a new one."""

    def __init__(self, known: Iterable[FallacyType]) -> None:
        self.types = {fallacy.id: fallacy for fallacy in known}
        self._ids = {spelling(name): t.id for t in self.types.values() for name in (t.name, t.id)}

    def resolve(self, label: str) -> str | None:
        """None for a label such as "1" or "LABEL_0", which would tell a reader nothing."""
        key = spelling(label)
        if key in self._ids:
            return self._ids[key]
        if _MEANS_NONE.fullmatch(key):
            return NO_FALLACY
        if _MEANINGLESS.fullmatch(key) or len(label) > _LONGEST_LABEL:
            return None
        new = self._ids[key] = "_".join(re.findall(r"[^\W_]+", label.casefold()))
        self.types[new] = _plain_type(new, label)
        return new


def _plain_type(id: str, label: str) -> FallacyType:
    words = " ".join(label.replace("_", " ").split()).lower()
    return FallacyType(
        id,
        words.capitalize(),
        f"The passage resembles those that this model was taught to call “{words}”.",
        "Do the reasons given here really support the conclusion?",
    )


def model_name(wanted: str | None, source: str) -> str:
    """A name that `fallax models install` accepts: `wanted`, or one made from a file's name."""
    name = wanted or "-".join(re.findall(r"\w+", source.lower(), re.ASCII))[:100]
    if not _MODEL_NAME.fullmatch(name) or name == "thread":
        raise InputError(
            f"A model cannot be called {name!r}. Give --name up to 100 letters, digits, dots, "
            'dashes or _, other than "thread".'
        )
    return name


def public_name(encoder: str) -> str:
    """A hub name as it is, and a folder without its path."""
    path = Path(encoder)
    return (
        os.path.basename(os.path.abspath(path)) if path.is_absolute() or path.exists() else encoder
    )
