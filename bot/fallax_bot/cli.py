"""`fallax bot`."""

import asyncio
import os
import re
import signal
from collections.abc import Awaitable, Callable
from contextlib import aclosing, suppress
from importlib.resources import files
from typing import Any

import click
import httpx

from fallax.errors import SetupError
from fallax.schema import SENSITIVITIES, Sensitivity
from fallax_bot.assistant import Assistant
from fallax_bot.backend import Backend
from fallax_bot.connection import Connection
from fallax_bot.logs import start_logging
from fallax_bot.policy import Policy

Platform = Callable[[Assistant, str, Callable[[str], None]], Awaitable[None]]


def _server_url(text: str) -> httpx.URL:
    with suppress(httpx.InvalidURL):
        url = httpx.URL(text)
        if url.scheme in ("http", "https") and url.host and (url.port or 0) < 2**16:
            return url
    raise ValueError("it must look like http://127.0.0.1:8377")


def _options(place_id: str, example: str) -> list[click.Parameter]:
    def places(text: str) -> frozenset[str]:
        ids = frozenset(text.replace(",", " ").split())
        # A name would match nothing, and leave sharing on where it was meant to be off.
        if not all(re.fullmatch(place_id, place) for place in ids):
            raise ValueError(f"it takes ids such as {example}, not names")
        return ids

    def option(name: str, envvar: str, about: str, **settings: Any) -> click.Option:
        return click.Option(
            [name], envvar=envvar, help=about, show_default=True, show_envvar=True, **settings
        )

    return [
        option(
            "--url",
            "FALLAX_URL",
            "The Fallax server. If it needs a key, set FALLAX_KEY.",
            default="http://127.0.0.1:8377",
            type=_server_url,
            metavar="URL",
        ),
        option("--model", "FALLAX_BOT_MODEL", "For users who choose no model.", default="general"),
        option(
            "--sensitivity",
            "FALLAX_BOT_SENSITIVITY",
            "For users who choose none.",
            default="balanced",
            type=click.Choice(SENSITIVITIES),
        ),
        option(
            "--sharing/--no-sharing",
            "FALLAX_BOT_SHARING",
            "Whether users may post an answer in the channel.",
            default=True,
        ),
        option(
            "--no-sharing-in",
            "FALLAX_BOT_NO_SHARING_IN",
            "Servers or workspaces where they may not.",
            multiple=True,
            type=places,
            metavar="ID,...",
        ),
        option(
            "--rate",
            "FALLAX_BOT_RATE",
            "Requests a minute for each user.",
            default=15,
            type=click.IntRange(min=1),
        ),
        option(
            "--timeout",
            "FALLAX_BOT_TIMEOUT",
            "Seconds to wait for the server.",
            default=30,
            type=click.IntRange(1, 600),
        ),
        option(
            "--thread-timeout",
            "FALLAX_BOT_THREAD_TIMEOUT",
            "Seconds to wait for a thread to be analysed.",
            default=300,
            # Discord takes no reply after 15 minutes.
            type=click.IntRange(1, 720),
        ),
    ]


@click.group()
def bot() -> None:
    """Answer /fallacy in Discord or Slack, as a client of a Fallax server."""


@bot.command(params=_options(r"[0-9]{15,20}", "123456789012345678"))
def discord(**options: Any) -> None:
    """Run the Discord bot. It needs DISCORD_TOKEN."""
    from fallax_bot.discord_bot import run

    _serve(run, "DISCORD_TOKEN", **options)


@bot.command(params=_options(r"[TE](?=.*[0-9])[A-Z0-9]{8,}", "T012AB3C4"))
def slack(**options: Any) -> None:
    """Run the Slack bot. It needs SLACK_APP_TOKEN."""
    from fallax_bot.slack_bot import run

    _serve(run, "SLACK_APP_TOKEN", **options)


@bot.command()
def slack_manifest() -> None:
    """Print the manifest from which Slack creates the app."""
    click.echo(files("fallax_bot").joinpath("slack_manifest.json").read_text("utf-8"), nl=False)


def _serve(
    platform: Platform,
    token_variable: str,
    url: httpx.URL,
    model: str,
    sensitivity: Sensitivity,
    sharing: bool,
    no_sharing_in: tuple[frozenset[str], ...],
    rate: int,
    timeout: int,
    thread_timeout: int,
) -> None:
    token, key = _secret(token_variable), _secret("FALLAX_KEY")
    if not token:
        raise SetupError(f"Set {token_variable}. docs/bots.md shows where to get it.")
    policy = Policy(sensitivity, rate, sharing, frozenset[str]().union(*no_sharing_in))

    async def serve() -> None:
        _cancel_on_sigterm()
        async with aclosing(Connection(url, key, timeout)) as connection:
            assistant = Assistant(Backend(connection, model, thread_timeout), policy)
            await assistant.probe_server()
            await platform(assistant, token, click.echo)

    start_logging([token, key] if key else [token])
    with suppress(KeyboardInterrupt, asyncio.CancelledError):
        asyncio.run(serve())


def _cancel_on_sigterm() -> None:
    """`loop.add_signal_handler` would do this, but Windows lacks it."""
    loop, task = asyncio.get_running_loop(), asyncio.current_task()
    assert task
    signal.signal(signal.SIGTERM, lambda *_: loop.call_soon_threadsafe(task.cancel))


def _secret(variable: str) -> str:
    """Never an option, since other users of the machine can read a command line."""
    secret = os.environ.get(variable, "").strip()
    if not re.fullmatch(r"[!-~]*", secret):
        raise SetupError(f"{variable} holds a space or an odd character. Copy it again.")
    return secret
