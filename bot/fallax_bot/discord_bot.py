"""Discord, over its gateway."""

import logging
from collections.abc import Callable, Sequence
from typing import cast

import discord
from discord import Interaction, InteractionType, app_commands

from fallax.errors import SetupError
from fallax.schema import Sensitivity
from fallax_bot.assistant import Assistant
from fallax_bot.chat import MAX_TEXT, CheckMessage, CheckText, LookUp, Press, Request
from fallax_bot.discord_chat import FAILURES, DiscordChat, describe
from fallax_bot.discord_format import message_text, readable
from fallax_bot.errors import DeliveryError
from fallax_bot.guide import MEANINGS, MESSAGE_ACTION

_MAX_CHOICES, _MAX_CHOICE_LENGTH = 25, 100
_AUTHENTICATION_FAILED = 4004
_BAD_TOKEN = (
    "Discord refused DISCORD_TOKEN. In the Developer Portal, open your app, "
    "then Bot, then Reset Token, and copy the new one."
)

_log = logging.getLogger(__name__)


async def run(assistant: Assistant, token: str, say: Callable[[str], None]) -> None:
    # It warns of voice support and of the guilds intent, which are left out on purpose.
    logging.getLogger("discord").setLevel(logging.ERROR)
    try:
        async with _Client(assistant, say) as client:
            await client.start(token)
    except discord.LoginFailure as error:
        raise SetupError(_BAD_TOKEN) from error
    except discord.ConnectionClosed as error:
        closed = f"Discord closed the connection for good, with code {error.code}."
        raise SetupError(_BAD_TOKEN if error.code == _AUTHENTICATION_FAILED else closed) from error
    except app_commands.CommandSyncFailure as error:
        raise SetupError(
            "Discord refused the commands. In the Developer Portal, under Installation, "
            "tick both User Install and Guild Install."
        ) from error
    except FAILURES as error:
        raise SetupError(f"Could not connect to Discord: {describe(error)}.") from error


class _Client(discord.Client):
    def __init__(self, assistant: Assistant, say: Callable[[str], None]) -> None:
        super().__init__(
            intents=discord.Intents.none(),
            allowed_mentions=discord.AllowedMentions.none(),
            max_messages=None,
            # Without the guilds intent, no guild will arrive.
            guild_ready_timeout=0,
        )
        self._assistant, self._say = assistant, say

    async def setup_hook(self) -> None:
        assert self.application
        if self.application.interactions_endpoint_url:
            raise SetupError(
                "This app has an Interactions Endpoint URL, so Discord would send the bot nothing. "
                "Clear it in the Developer Portal, under General Information."
            )
        await self._commands().sync()
        # Commands need no bot member in a server, and so no permissions.
        link = discord.utils.oauth_url(self.application.id, scopes=["applications.commands"])
        self._say(f"Add it to a server:     {link}&integration_type=0")
        self._say(f"Add it to your account: {link}&integration_type=1")

    async def on_ready(self) -> None:
        self._say("Fallax is connected to Discord.")

    async def on_interaction(self, interaction: Interaction) -> None:
        if interaction.type is InteractionType.component:
            await self._serve(interaction, Press(str(dict(interaction.data or {})["custom_id"])))

    def _commands(self) -> app_commands.CommandTree[_Client]:
        tree = app_commands.CommandTree(
            self,
            allowed_installs=app_commands.AppInstallationType(guild=True, user=True),
            allowed_contexts=app_commands.AppCommandContext(
                guild=True, dm_channel=True, private_channel=True
            ),
        )
        levels = [app_commands.Choice(name=f"{s}: {MEANINGS[s]}", value=str(s)) for s in MEANINGS]

        @tree.command(description="Check a text or a thread. Only you see the answer.")
        @app_commands.describe(
            text="What to check, or a link to a thread",
            sensitivity="How readily to speak up",
            model="Which of the server's models to use",
        )
        @app_commands.choices(sensitivity=levels)
        async def fallacy(
            interaction: Interaction,
            text: app_commands.Range[str, 1, MAX_TEXT] = "",
            sensitivity: str | None = None,
            model: app_commands.Range[str, 1, _MAX_CHOICE_LENGTH] | None = None,
        ) -> None:
            request = CheckText(readable(text), cast(Sensitivity | None, sensitivity), model)
            await self._serve(interaction, request)

        @fallacy.autocomplete("model")
        async def suggest_models(_: Interaction, typed: str) -> list[app_commands.Choice[str]]:
            return _choices(await self._assistant.suggest_models(typed))

        @tree.command(description="Look up a fallacy, or list them all.")
        @app_commands.describe(name="Such as straw man")
        async def fallacies(
            interaction: Interaction, name: app_commands.Range[str, 1, _MAX_CHOICE_LENGTH] = ""
        ) -> None:
            await self._serve(interaction, LookUp(name))

        @fallacies.autocomplete("name")
        async def suggest(_: Interaction, typed: str) -> list[app_commands.Choice[str]]:
            return _choices([match.name for match in await self._assistant.suggest(typed)])

        @tree.context_menu(name=MESSAGE_ACTION)
        async def check_message(interaction: Interaction, message: discord.Message) -> None:
            await self._serve(interaction, CheckMessage(message_text(message)))

        return tree

    async def _serve(self, interaction: Interaction, request: Request) -> None:
        if self._assistant.is_repeat(str(interaction.id)):
            return
        chat = DiscordChat(interaction)
        try:
            await chat.acknowledge()
        except DeliveryError as error:
            _log.warning("A request could not be acknowledged: %s", error)
        else:
            await self._assistant.handle(chat, request)


def _choices(names: Sequence[str]) -> list[app_commands.Choice[str]]:
    fitting = (name[:_MAX_CHOICE_LENGTH] for name in names[:_MAX_CHOICES])
    return [app_commands.Choice(name=name, value=name) for name in fitting]
