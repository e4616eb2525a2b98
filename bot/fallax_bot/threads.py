"""Telling a link from a text, and what the bot says about a thread."""

import re
from dataclasses import dataclass

from fallax.schema import Finding
from fallax.thread_schema import PostReading, ThreadResult
from fallax_bot.finding_lines import NAME, PAGE, accusation, found, question, quotation
from fallax_bot.replies import Card, Line, clip

_CLAIM, _SUMMARY, _NAMES, _NOTES = 240, 700, 240, 260

# Discord's users put a link in angle brackets to hide its preview.
_LINK = re.compile(r"<?(?:(https?://[^\s<>]+)|((?:[a-z0-9-]+\.)+[a-z]{2,}/[^\s<>]+))>?", re.I)


def lone_link(text: str) -> str | None:
    """The address, if the text is a link and nothing else."""
    link = _LINK.fullmatch(text.strip())
    return link and (link[1] or f"https://{link[2]}")


@dataclass
class Reading:
    """As much of a thread's result as the buttons need, since it is kept in memory."""

    headline: str
    overview: list[Line]
    findings: list[tuple[str, Finding]]
    """With their authors, surest first."""
    small_print: list[str]
    first: int = 0

    @classmethod
    def of(cls, result: ThreadResult) -> Reading:
        claim, size = result.posts[0], len(result.posts)
        overview = [
            Line(label=f"The claim, by {_author(claim)}:"),
            quotation(claim.text, _CLAIM) if claim.text.strip() else Line("It is missing."),
            Line(clip(result.summary, _SUMMARY)),
            Line(_contesters(result), label="Contested by:"),
        ]
        findings = [(_author(post), finding) for post in result.posts for finding in post.findings]
        findings.sort(key=lambda pair: -pair[1].confidence)
        notes = [clip(" ".join(result.notes), _NOTES)] if result.notes else []
        headline = f"A thread of {size:,} {'post' if size == 1 else 'posts'}."
        return cls(headline, overview, findings, [*notes, f"{result.caveat} Fallax can be wrong."])

    def cards(self) -> list[Card]:
        total = len(self.findings)
        tally = Line(label=found(total, self.first) if total else "No fallacies found.")
        return [
            Card([*self.overview, tally]),
            *(
                Card([*accusation(finding), Line(f"In a post by {author}."), question(finding)])
                for author, finding in self.findings[self.first : self.first + PAGE]
            ),
        ]


def _contesters(result: ThreadResult) -> str:
    ids = set(result.contested_by)
    deniers = [post for post in result.posts if post.id in ids]
    if not deniers:
        return "nobody in the replies that were read."
    names = ", ".join(dict.fromkeys(map(_author, deniers)))
    replies = "1 reply" if len(deniers) == 1 else f"{len(deniers):,} replies"
    return f"{clip(names, _NAMES)} ({replies})"


def _author(post: PostReading) -> str:
    return clip(post.author or "someone unnamed", NAME)
