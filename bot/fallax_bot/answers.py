"""What the bot says about a text, a thread or a fallacy, and which buttons it offers."""

import secrets
from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import StrEnum

from fallax.schema import SENSITIVITIES, FallacyType, Finding, Result, Sensitivity
from fallax_bot.finding_lines import NAME, PAGE, accusation, count, definition, found, quotation
from fallax_bot.replies import Button, Card, Line, Reply, clip
from fallax_bot.threads import Reading

_CASE, _COUNTERARGUMENT = 300, 200

_CAVEAT = "Fallax can be wrong, and a weak argument can have a true conclusion."
_NOTHING_FOUND: dict[Sensitivity, str] = {
    "strict": "No clear fallacies found.",
    "balanced": "No fallacies found.",
    "eager": "No fallacies found, even when looking hard.",
}


class Verb(StrEnum):
    CASE = "case"
    REPORT = "report"
    PAGE = "page"
    RECHECK = "recheck"
    SHARE = "share"


@dataclass
class Check:
    """Findings are known by their offset, which outlasts a change of sensitivity."""

    text: str
    sensitivity: Sensitivity
    model: str | None
    result: Result
    first: int = 0
    open_case: int | None = None
    reported: set[int] = field(default_factory=set)

    @property
    def findings(self) -> list[Finding]:
        return self.result.findings

    @property
    def page(self) -> list[Finding]:
        return self.findings[self.first : self.first + PAGE]

    def unreported(self, findings: Sequence[Finding]) -> list[Finding]:
        return [finding for finding in findings if finding.start not in self.reported]


@dataclass
class Answer:
    """A private reply, as its buttons have left it."""

    subject: Check | Reading | FallacyType
    may_share: bool
    shared: bool = False
    id: str = field(default_factory=lambda: secrets.token_hex(8))

    @property
    def offers_sharing(self) -> bool:
        subject = self.subject
        has_content = not isinstance(subject, Check) or bool(subject.unreported(subject.page))
        return self.may_share and has_content and not self.shared

    def button(self, label: str, verb: Verb, argument: object = "") -> Button:
        return Button(label, f"{self.id}:{verb}:{argument}", primary=verb is Verb.SHARE)


def private_reply(answer: Answer) -> Reply:
    subject = answer.subject
    buttons = [answer.button("Share in channel", Verb.SHARE)] if answer.offers_sharing else []
    notes = ["You shared this in the channel."] if answer.shared else []
    if isinstance(subject, FallacyType):
        return _entry(subject, notes, buttons)
    buttons += _page_buttons(answer, subject)
    if isinstance(subject, Reading):
        return Reply(subject.headline, subject.cards(), [*notes, *subject.small_print], buttons)
    return _check_reply(answer, subject, notes, [*buttons, *_sensitivity_buttons(answer, subject)])


def public_reply(answer: Answer, sharer: str) -> Reply:
    """The page on show, less its buttons and whatever the sharer has reported as wrong."""
    subject, sharer = answer.subject, clip(sharer, NAME)
    credit = f"Shared by {sharer}."
    if isinstance(subject, FallacyType):
        return _entry(subject, [credit])
    if isinstance(subject, Reading):
        return Reply(subject.headline, subject.cards(), [*subject.small_print, credit])
    findings = subject.unreported(subject.page)
    headline = f"{sharer} shared {count(len(findings))}."
    if left_out := len(subject.unreported(subject.findings)) - len(findings):
        headline += f" {left_out} more left out."
    cards = [Card(_finding_lines(subject, finding)) for finding in findings]
    return Reply(headline, cards, [f"{_CAVEAT} {_setting(subject)}"])


def _entry(fallacy: FallacyType, notes: list[str], buttons: Sequence[Button] = ()) -> Reply:
    return Reply(clip(fallacy.name, NAME), [Card(definition(fallacy))], notes, buttons)


def _check_reply(answer: Answer, check: Check, notes: list[str], buttons: list[Button]) -> Reply:
    if not check.findings and check.result.skipped:
        return Reply("Not checked: this does not look like English, and Fallax reads only English.")
    if check.result.skipped_spans:
        notes.append("The parts that are not in English were not checked.")
    if not check.findings:
        notes.append(f"Fallax can miss fallacies, and does not check facts. {_setting(check)}")
        return Reply(_NOTHING_FOUND[check.sensitivity], [], notes, buttons)
    notes += [_CAVEAT, f"{_setting(check)} A report saves the quote for whoever runs this bot."]
    cards = [_card(answer, check, finding) for finding in check.page]
    return Reply(found(len(check.findings), check.first), cards, notes, buttons)


def _card(answer: Answer, check: Check, finding: Finding) -> Card:
    lines, buttons = _finding_lines(check, finding), []
    if finding.cases:
        label = "Hide similar case" if check.open_case == finding.start else "Similar case"
        buttons.append(answer.button(label, Verb.CASE, finding.start))
    if finding.start in check.reported:
        lines.append(Line("Thank you.", label="Reported as wrong."))
    else:
        buttons.append(answer.button("Report as wrong", Verb.REPORT, finding.start))
    return Card(lines, buttons)


def _finding_lines(check: Check, finding: Finding) -> list[Line]:
    lines = [*accusation(finding), *definition(finding)]
    if check.open_case == finding.start and finding.cases:
        case = finding.cases[0]
        lines += [Line(label="A similar case:"), quotation(case.text, _CASE)]
        if case.counterargument:
            lines.append(Line(clip(case.counterargument, _COUNTERARGUMENT), label="A fair reply:"))
    return lines


def _page_buttons(answer: Answer, subject: Check | Reading) -> list[Button]:
    pages = {"Previous": subject.first - PAGE, "Next": subject.first + PAGE}
    return [
        answer.button(label, Verb.PAGE, first)
        for label, first in pages.items()
        if 0 <= first < len(subject.findings)
    ]


def _sensitivity_buttons(answer: Answer, check: Check) -> list[Button]:
    level, buttons = SENSITIVITIES.index(check.sensitivity), []
    if level > 0 and check.findings:
        buttons.append(answer.button("Only surer ones", Verb.RECHECK, level - 1))
    if level + 1 < len(SENSITIVITIES):
        buttons.append(answer.button("Look harder", Verb.RECHECK, level + 1))
    return buttons


def _setting(check: Check) -> str:
    warning = ", which makes more mistakes" if check.sensitivity == "eager" and check.page else ""
    model = f" Model: {clip(check.model, NAME)}." if check.model else ""
    return f"Sensitivity: {check.sensitivity}{warning}.{model}"
