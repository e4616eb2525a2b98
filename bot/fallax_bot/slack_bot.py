"""Slack, over Socket Mode."""

import asyncio
import re
from collections.abc import Callable
from typing import cast

import aiohttp
from slack_bolt.adapter.socket_mode.async_handler import AsyncSocketModeHandler
from slack_bolt.async_app import AsyncApp
from slack_bolt.authorization import AuthorizeResult
from slack_bolt.kwargs_injection.async_args import AsyncArgs
from slack_sdk.errors import SlackApiError

from fallax.errors import SetupError
from fallax.schema import SENSITIVITIES, Sensitivity
from fallax_bot.assistant import Assistant
from fallax_bot.chat import CheckMessage, CheckText, LookUp, Press, Request, User
from fallax_bot.errors import DeliveryError
from fallax_bot.guide import MESSAGE_ACTION, Directions
from fallax_bot.replies import Reply
from fallax_bot.slack_format import message_text, readable, render, text_or_link

_SENSITIVITY = re.compile(rf"\s*({'|'.join(SENSITIVITIES)}):", re.IGNORECASE | re.ASCII)
# With no space after the colon, so that "Model: the T was cheap" stays a text.
_MODEL = re.compile(r"\s*model:(\S+)", re.IGNORECASE | re.ASCII)


async def run(assistant: Assistant, token: str, say: Callable[[str], None]) -> None:
    app = _create_app(assistant)
    address = await _socket_address(app, token)
    socket = AsyncSocketModeHandler(app, token).client
    socket.wss_uri = address
    try:
        await socket.connect()  # type: ignore[no-untyped-call]
        say("Fallax is connected to Slack.")
        await asyncio.Event().wait()
    finally:
        await socket.close()  # type: ignore[no-untyped-call]


async def _socket_address(app: AsyncApp, token: str) -> str:
    """Left to ask for it, Bolt would retry a bad token for ever."""
    try:
        return str((await app.client.apps_connections_open(app_token=token))["url"])
    except SlackApiError as error:
        if (status := error.response.status_code) != 200:
            raise SetupError(f"Could not connect to Slack: it answered {status}.") from error
        raise SetupError(
            f"Slack refused SLACK_APP_TOKEN ({error.response['error']}). It must be an app-level "
            "token, starting xapp-, with the scope connections:write. Make one under "
            "Basic Information in your app's settings."
        ) from error
    except (aiohttp.ClientError, OSError) as error:
        raise SetupError(f"Could not connect to Slack: {type(error).__name__}.") from error


def _create_app(assistant: Assistant) -> AsyncApp:
    async def authorize(enterprise_id: str | None, team_id: str | None) -> AuthorizeResult:
        # Every reply goes to a response_url, so the bot holds no token for any workspace.
        return AuthorizeResult(enterprise_id=enterprise_id, team_id=team_id)

    app = AsyncApp(name="fallax", authorize=authorize)

    async def serve(args: AsyncArgs, request: Request, thread: str | None = None) -> None:
        await args.ack()
        # A retry may come in a new envelope, but it has the same trigger.
        if not assistant.is_repeat(args.body["trigger_id"]):
            await assistant.handle(_Chat(args, thread), request)

    @app.command("/fallacy")
    async def check_text(args: AsyncArgs) -> None:
        await serve(args, _parse_command(args.body["text"]))

    @app.command("/fallacies")
    async def look_up(args: AsyncArgs) -> None:
        await serve(args, LookUp(readable(args.body["text"])))

    @app.message_shortcut("check_message")
    async def check_message(args: AsyncArgs) -> None:
        message = args.body["message"]
        # A thread's first message is read in the channel, where a threaded answer would not show.
        thread = message.get("thread_ts") if message.get("thread_ts") != message["ts"] else None
        await serve(args, CheckMessage(message_text(message)), thread)

    @app.action(re.compile(""))
    async def press(args: AsyncArgs) -> None:
        await serve(args, Press(args.payload["action_id"]), args.payload.get("value"))

    return app


def _parse_command(text: str) -> CheckText:
    """The sensitivity and the model may stand before the text, in either order."""
    sensitivity, model = None, None
    while True:
        if not sensitivity and (prefix := _SENSITIVITY.match(text)):
            sensitivity = cast(Sensitivity, prefix[1].lower())
        elif not model and (prefix := _MODEL.match(text)):
            model = prefix[1]
        else:
            return CheckText(text_or_link(text), sensitivity, model)
        text = text[prefix.end() :]


class _Chat:
    directions = Directions(
        f"Open its ⋮ menu and choose “{MESSAGE_ACTION}”, under the apps or shortcuts. "
        "In a thread, this is the only way.",
        "Type /fallacy strict: or /fallacy eager: before the text.",
        "Type /fallacy model:debate before the text, or the name of another.",
    )

    def __init__(self, args: AsyncArgs, thread: str | None) -> None:
        self._respond, self._thread = args.respond, thread
        self._pressed = args.action is not None
        context, profile = args.context, args.body.get("user", {})
        places = {place for place in (context.team_id, context.enterprise_id) if place}
        self.user = User(str(context.user_id), profile.get("username", "Someone"), places)

    async def answer(self, reply: Reply) -> None:
        await self._send(reply, "ephemeral", replace=self._pressed)

    async def notify(self, reply: Reply) -> None:
        await self._send(reply, "ephemeral")

    async def publish(self, reply: Reply) -> None:
        await self._send(reply, "in_channel")

    async def _send(self, reply: Reply, audience: str, replace: bool = False) -> None:
        message = render(reply, self._thread)
        try:
            response = await self._respond(
                **message, response_type=audience, replace_original=replace, thread_ts=self._thread
            )
        except (aiohttp.ClientError, OSError) as error:
            raise DeliveryError(type(error).__name__) from error
        if response.status_code != 200:
            raise DeliveryError(f"Slack answered {response.status_code}")
