"""From Discord's messages to plain text, and from replies to its components."""

import re
from collections.abc import Sequence

import discord
from discord import ui

from fallax_bot.replies import Button, Line, Reply

_MENTION = re.compile(r"<(@&|@!?|#|a?(:\w+:))(\d+)>")
_MASKED_LINK = re.compile(r"\s*\[[^\]]*\]\((<?https?://[^\s)]+)\)\s*")
# discord.utils.escape_markdown leaves links, mentions, timestamps and emoji alive.
_MARKUP = re.compile(r"[\\*_~|`<>\[\]@#]|:(?=\S)|(?<=\S)/|^-")


def message_text(message: discord.Message) -> str:
    """What its author wrote, or else what it forwards or embeds."""
    attached = [snapshot.content for snapshot in message.message_snapshots]
    attached += [embed.description or "" for embed in message.embeds]
    return readable(message.content or "\n\n".join(attached), message.mentions)


def readable(text: str, users: Sequence[discord.abc.User] = ()) -> str:
    """Words in place of the ids in mentions and custom emoji, or a lone link's address."""
    if link := _MASKED_LINK.fullmatch(text):
        return link[1]
    names = {str(user.id): user.display_name for user in users}

    def name(mention: re.Match[str]) -> str:
        kind, emoji, number = mention.groups()
        unnamed = {"@&": "@role", "#": "#channel"}
        return emoji or unnamed.get(kind) or f"@{names.get(number, 'someone')}"

    return _MENTION.sub(name, text)


def render(reply: Reply) -> ui.LayoutView:
    view = ui.LayoutView(timeout=None)
    headline = Line(label=reply.headline) if reply.cards else Line(reply.headline)
    view.add_item(ui.TextDisplay(_markdown(headline)))
    for card in reply.cards:
        text = ui.TextDisplay[ui.LayoutView]("\n".join(map(_markdown, card.lines)))
        view.add_item(ui.Container(text, *_rows(card.buttons), accent_colour=0xE0A030))
    if reply.small_print:
        view.add_item(ui.TextDisplay("\n".join(f"-# {_escape(n)}" for n in reply.small_print)))
    for row in _rows(reply.buttons):
        view.add_item(row)
    # Presses arrive as plain interactions. A live view would keep the quotes in memory for good.
    view.stop()
    return view


def _rows(buttons: Sequence[Button]) -> list[ui.ActionRow[ui.LayoutView]]:
    row = ui.ActionRow[ui.LayoutView]()
    for button in buttons:
        style = discord.ButtonStyle.primary if button.primary else discord.ButtonStyle.secondary
        row.add_item(ui.Button(label=button.label, custom_id=button.action, style=style))
    return [row] if buttons else []


def _markdown(line: Line) -> str:
    parts = [">" * line.quoted, line.label and f"**{_escape(line.label)}**", _escape(line.text)]
    return " ".join(filter(None, parts))


def _escape(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", text)
