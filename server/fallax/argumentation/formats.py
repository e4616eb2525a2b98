"""Readers for the three file formats of the ICCMA competitions."""

import io
import re
from collections.abc import Iterable, Iterator

from fallax.argumentation.framework import Framework
from fallax.errors import InputError, TooLargeError

# An .af header of a few bytes can ask for any number of arguments.
MAX_ARGUMENTS = 1_000_000
_QUOTED_LENGTH = 60

_AF_HEADER = re.compile(r"p\s+af\s+([0-9]{1,18})")
_APX_NAME = r'\s*("[^"]+"|[^\s(),%"]+)\s*'
_APX_FACT = re.compile(rf"\s*(?:arg\s*\({_APX_NAME}\)|att\s*\({_APX_NAME},{_APX_NAME}\))\s*\.")

_Lines = Iterator[tuple[int, str]]
_Attack = tuple[int, list[str]]
"""A line number, with the names of an attacker and its target."""


def read_framework(text: str, suffix: str = "") -> Framework:
    """Read .af, .apx or .tgf. If `suffix` is none of those, the text's own shape decides."""
    if not text.strip():
        raise InputError("The framework is empty. It should be in .af, .apx or .tgf format.")
    readers = {".af": _read_af, ".i23": _read_af, ".apx": _read_apx, ".tgf": _read_tgf}
    reader = readers.get(suffix.lower()) or readers[_suffix_for(text)]
    return reader(_lines(text))


def _lines(text: str) -> _Lines:
    for number, line in enumerate(io.StringIO(text, newline=None), 1):
        if line := line.strip():
            yield number, line


def _suffix_for(text: str) -> str:
    number, first = next((line for line in _lines(text) if line[1][0] not in "#%"), (1, ""))
    if re.match(r"p\s+af\b", first):
        return ".af"
    if re.match(r"(arg|att)\s*\(", first):
        return ".apx"
    if any(line == "#" for _, line in _lines(text)):
        return ".tgf"
    raise _expected("`p af N` (.af), `arg(a).` (.apx), or names and a `#` (.tgf)", number, first)


def _read_af(lines: _Lines) -> Framework:
    content = ((number, line.partition("#")[0]) for number, line in lines if line[0] != "#")
    number, first = next(content, (1, ""))
    if not (header := _AF_HEADER.fullmatch(first.rstrip())):
        raise _expected("`p af N`, where N is the number of arguments", number, first)
    if (count := int(header[1])) > MAX_ARGUMENTS:
        raise TooLargeError(f"Line {number}: the limit is {MAX_ARGUMENTS:,} arguments.")
    names = map(str, range(1, count + 1))
    attacks = ((number, line.split()) for number, line in content)
    return _build(names, attacks, f"Arguments are numbered from 1 to {count}.")


def _read_apx(lines: _Lines) -> Framework:
    names = []
    attacks = []
    for number, line in lines:
        position = 0
        while fact := _APX_FACT.match(line, position):
            position = fact.end()
            if fact[1]:
                names.append(fact[1].strip('"'))
            else:
                attacks.append((number, [fact[2].strip('"'), fact[3].strip('"')]))
        rest = line[position:].lstrip()
        if rest and rest[0] not in "%#":
            raise _expected("`arg(a).` or `att(a,b).`", number, rest)
    return _build(names, attacks, "Declare it with `arg(NAME).`")


def _read_tgf(lines: _Lines) -> Framework:
    """The format allows a label after a name or an attack, as graph editors write them."""
    declared: dict[str, str] = {}
    for number, line in lines:
        if line == "#":
            attacks = ((number, line.split()[:2]) for number, line in lines)
            return _build(declared, attacks, "List it above the `#` line.")
        if line[0] == "#":
            raise _expected("a name, or `#` alone (.tgf has no comments)", number, line)
        if declared.setdefault(line.split()[0], line) != line:
            raise _expected("a new name (a name ends at the first space)", number, line)
    raise InputError(f"Line {number}: the file ends with no `#` line after the names.")


def _build(names: Iterable[str], attacks: Iterable[_Attack], advice: str) -> Framework:
    position = {name: index for index, name in enumerate(dict.fromkeys(names))}

    def pairs() -> Iterator[tuple[int, int]]:
        for number, ends in attacks:
            if len(ends) != 2:
                raise _expected("an attacker, a space and its target", number, " ".join(ends))
            try:
                yield position[ends[0]], position[ends[1]]
            except KeyError as error:
                name = error.args[0][:_QUOTED_LENGTH]
                raise InputError(f"Line {number}: {name!r} is not an argument. {advice}") from None

    return Framework.from_attacks(list(position), pairs())


def _expected(what: str, number: int, found: str) -> InputError:
    return InputError(f"Line {number}: expected {what}, but found {found[:_QUOTED_LENGTH]!r}.")
