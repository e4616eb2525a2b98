"""From Slack's messages to plain text, and from replies to its blocks."""

import html
import re
from collections.abc import Mapping, Sequence
from typing import Any

from fallax_bot.replies import Button, Line, Reply

Block = dict[str, Any]

_CONTROL_SEQUENCE = re.compile(r"<([@#!]?)([^<>|]*)(?:\|([^<>]*))?>")


def message_text(message: Mapping[str, Any]) -> str:
    """What its author wrote, or else what it forwards."""
    attached = (attachment.get("text", "") for attachment in message.get("attachments", []))
    return text_or_link(message.get("text") or "\n\n".join(attached))


def text_or_link(text: str) -> str:
    """A link that stands alone is wanted for its address, whatever its label."""
    link = _CONTROL_SEQUENCE.fullmatch(text.strip())
    return readable(link[2] if link and not link[1] else text)


def readable(text: str) -> str:
    """Words in place of mentions and links, with the three entities that Slack uses undone."""
    text = _CONTROL_SEQUENCE.sub(_words, text)
    return text.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")


def _words(sequence: re.Match[str]) -> str:
    kind, target, label = sequence.groups("")
    match kind:
        case "@":
            return f"@{label or 'someone'}"
        case "#":
            return f"#{label or 'channel'}"
        case "!":
            return label or f"@{'group' if '^' in target else target}"
    return label or target


def render(reply: Reply, thread: str | None) -> dict[str, Any]:
    """Nothing is sent as mrkdwn, which has no escape for its markup.

    Each button's value is `thread`, since a press on a private message may not say where it is.
    """
    headline = Line(label=reply.headline) if reply.cards else Line(reply.headline)
    blocks = [_rich_text([headline])]
    for number, card in enumerate(reply.cards):
        if number:
            blocks.append({"type": "divider"})
        blocks += [_rich_text(card.lines), *_actions(card.buttons, thread)]
    for note in reply.small_print:
        blocks.append({"type": "context", "elements": [_plain_text(note)]})
    return {
        "text": html.escape(reply.headline, quote=False),
        "blocks": blocks + _actions(reply.buttons, thread),
        "unfurl_links": False,
        "unfurl_media": False,
    }


def _rich_text(lines: Sequence[Line]) -> Block:
    paragraphs = []
    for line in lines:
        runs: list[Block] = []
        if line.label:
            runs.append({"type": "text", "text": line.label, "style": {"bold": True}})
        if line.text:
            runs.append({"type": "text", "text": f" {line.text}" if runs else line.text})
        if runs:
            kind = "rich_text_quote" if line.quoted else "rich_text_section"
            paragraphs.append({"type": kind, "elements": runs})
    return {"type": "rich_text", "elements": paragraphs}


def _actions(buttons: Sequence[Button], thread: str | None) -> list[Block]:
    elements = [
        {"type": "button", "text": _plain_text(button.label), "action_id": button.action}
        | ({"style": "primary"} if button.primary else {})
        | ({"value": thread} if thread else {})
        for button in buttons
    ]
    return [{"type": "actions", "elements": elements}] if elements else []


def _plain_text(text: str) -> Block:
    return {"type": "plain_text", "text": text, "emoji": False}
