"""How a finding reads, in an answer about a text or about a thread."""

from fallax.schema import FallacyType, Finding
from fallax_bot.replies import Line, clip

# A full page with one case open must fit the 4,000 characters of a Discord message.
PAGE = 3
NAME = 50
_QUOTE, _DETAILS, _EXPLANATION, _QUESTION = 440, 160, 240, 140


def accusation(finding: Finding) -> list[Line]:
    name = clip(finding.name, NAME)
    title = Line(f"· {finding.confidence:.0%} sure", label=f"Possible {name[:1].lower()}{name[1:]}")
    if not finding.details:
        return [title, quotation(finding.quote, _QUOTE)]
    details = " · ".join(f"{key.capitalize()}: {value}" for key, value in finding.details.items())
    return [title, quotation(finding.quote, _QUOTE - _DETAILS), Line(clip(details, _DETAILS))]


def definition(fallacy: FallacyType | Finding) -> list[Line]:
    return [Line(clip(fallacy.explanation, _EXPLANATION)), question(fallacy)]


def question(fallacy: FallacyType | Finding) -> Line:
    return Line(clip(fallacy.question, _QUESTION), label="Ask:")


def quotation(text: str, room: int) -> Line:
    return Line(f"“{clip(text, room)}”", quoted=True)


def found(total: int, first: int) -> str:
    """The count, and which of them are on the page that starts at `first`."""
    last = min(first + PAGE, total)
    if not (left_out := total - (last - first)):
        return f"Found {count(total)}."
    shown = f"{first + 1} to {last}" if last > first + 1 else f"number {last}"
    return f"Found {count(total)}. Showing {shown}, with {left_out} left out."


def count(findings: int) -> str:
    return f"{findings} possible {'fallacy' if findings == 1 else 'fallacies'}"
