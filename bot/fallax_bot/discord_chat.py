"""Replying to one Discord interaction."""

import io
from collections.abc import Iterator
from contextlib import contextmanager

import aiohttp
import discord
from discord import Interaction, InteractionType

from fallax_bot.chat import User
from fallax_bot.discord_format import render
from fallax_bot.errors import DeliveryError
from fallax_bot.guide import MESSAGE_ACTION, Directions
from fallax_bot.replies import Reply

FAILURES = (discord.HTTPException, aiohttp.ClientError, OSError)


class DiscordChat:
    directions = Directions(
        f"Right-click it or hold it down, then choose Apps and “{MESSAGE_ACTION}”.",
        "Add the sensitivity option to /fallacy.",
        "Add the model option, which lists them.",
    )

    def __init__(self, interaction: Interaction) -> None:
        self._interaction = interaction
        places = {str(interaction.guild_id)} if interaction.guild_id else set()
        user = interaction.user
        self.user = User(str(user.id), user.display_name, places, _may_post(interaction))

    async def acknowledge(self) -> None:
        with _delivering():
            await self._interaction.response.defer(ephemeral=True)

    async def answer(self, reply: Reply) -> None:
        with _delivering():
            await self._interaction.edit_original_response(view=render(reply))

    async def notify(self, reply: Reply) -> None:
        if self._interaction.type is InteractionType.component:
            await self._follow_up(reply, ephemeral=True)
        else:
            await self.answer(reply)

    async def publish(self, reply: Reply) -> None:
        await self._follow_up(reply, ephemeral=False)

    async def attach(self, caption: Reply, name: str, content: bytes) -> None:
        if len(content) > self._interaction.filesize_limit:
            raise DeliveryError("it is larger than Discord allows")
        file = discord.File(io.BytesIO(content), name)
        view = render(caption).add_item(discord.ui.File(file))
        with _delivering():
            await self._interaction.followup.send(view=view, file=file, ephemeral=True)

    async def _follow_up(self, reply: Reply, ephemeral: bool) -> None:
        with _delivering():
            await self._interaction.followup.send(view=render(reply), ephemeral=ephemeral)


def _may_post(interaction: Interaction) -> bool:
    """Sharing must not let somebody speak where they could not themselves."""
    if not interaction.guild_id:
        return True
    allowed = interaction.permissions
    in_thread = isinstance(interaction.channel, discord.Thread)
    may_send = allowed.send_messages_in_threads if in_thread else allowed.send_messages
    return may_send and (interaction.is_guild_integration() or allowed.use_external_apps)


@contextmanager
def _delivering() -> Iterator[None]:
    try:
        yield
    except FAILURES as error:
        raise DeliveryError(describe(error)) from error


def describe(error: Exception) -> str:
    if isinstance(error, discord.HTTPException):
        return f"Discord answered {error.status}, code {error.code}"
    return type(error).__name__
