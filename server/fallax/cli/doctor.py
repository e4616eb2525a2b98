import textwrap
from pathlib import Path
from typing import Any

import click

from fallax.address import Address
from fallax.doctor import diagnose
from fallax.service.saved import Saved, saved_path
from fallax.variables import SERVER_VARIABLES
from fallax.web.access import is_loopback
from fallax_bot.cli import discord

_COLOURS = {"ok": "green", "warning": "yellow", "fault": "red"}
_VARIABLES = {
    *SERVER_VARIABLES,
    *(str(option.envvar) for option in discord.params),
    "FALLAX_KEY",
    "FALLAX_DATA",
}


@click.command()
@click.option("--host", default="127.0.0.1", show_default=True)
@click.option("--port", default=8377, show_default=True, type=click.IntRange(1, 65535))
@click.option("--require-key", is_flag=True)
@click.option("--bundle", "bundles", multiple=True, type=click.Path(path_type=Path))
@click.option("--service", is_flag=True, help="Use what `fallax service install` saved instead.")
def doctor(service: bool, **options: Any) -> None:
    """Look for mistakes in the set-up. The exit status is 1 if there is a fault.

    Give it the settings, and those of its options, that you give `fallax serve`.
    """
    if service:
        options = Saved.read(saved_path()).apply()
    address = Address(options["host"], options["port"])
    needs_key = options["require_key"] or not is_loopback(address.host)
    faults = 0
    for level, subject, text in diagnose(address, needs_key, options["bundles"], _VARIABLES):
        faults += level == "fault"
        lines = textwrap.wrap(text, 80, break_long_words=False, break_on_hyphens=False)
        start = f"{click.style(f'{level:<9}', _COLOURS[level])}{subject:<10}"
        click.echo(start + f"\n{'':<19}".join(lines))
    if faults:
        raise click.ClickException("1 fault." if faults == 1 else f"{faults} faults.")
    click.echo("No faults.")
