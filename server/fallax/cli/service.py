import sys
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

import click

from fallax.cli.serve import serve
from fallax.errors import InputError, SetupError
from fallax.registry.disk import disk_errors
from fallax.service.managers import Manager, find_manager
from fallax.service.saved import Saved, saved_path

_SECONDS_TO_START = 120


@click.group()
def service() -> None:
    """Run the server at login, with systemd or launchd."""


@service.command(params=list(serve.params))
def install(**options: Any) -> None:
    """Start the server now and at every login, with the FALLAX_* settings of this shell.

    Run it again to change them, and after upgrading or moving Fallax.
    """
    manager, saved, path = find_manager(), Saved.capture(**options), saved_path()
    address = saved.address
    if not address.port:
        raise InputError("A service needs a fixed port, so --port cannot be 0.")
    if address.port != _port_in_use(manager) and not address.is_free():
        holder = "A Fallax server" if address.health() else "Another program"
        raise SetupError(f"{holder} is using port {address.port}. Stop it, or give another --port.")
    command = [sys.executable, "-P", "-m", "fallax.cli", "service", "run", str(path)]
    with disk_errors(path.parent):
        saved.write(path)
    with disk_errors(manager.file.parent):
        manager.file.parent.mkdir(parents=True, exist_ok=True)
        manager.file.write_bytes(manager.definition(command))
    click.echo("Starting the server...", err=True)
    manager.start()
    for _ in range(_SECONDS_TO_START):
        time.sleep(1)
        if not manager.is_running() or address.health():
            break
    _report(manager, saved)


@service.command()
def uninstall() -> None:
    """Stop the server, and no longer start it at login. FALLAX_HOME is kept."""
    manager = find_manager()
    if installed := manager.file.exists():
        manager.stop()
    manager.file.unlink(missing_ok=True)
    saved_path().unlink(missing_ok=True)
    click.echo("The service is removed." if installed else "The service is not installed.")


@service.command()
def status() -> None:
    """Say whether the service answers. The exit status is 1 if it does not."""
    manager = find_manager()
    if not manager.file.exists():
        raise SetupError("The service is not installed. Run `fallax service install`.")
    _report(manager, Saved.read(saved_path()))


@service.command(hidden=True)
@click.argument("path", type=click.Path(path_type=Path))
@click.pass_context
def run(context: click.Context, path: Path) -> None:
    """What the service manager starts."""
    context.invoke(serve, **Saved.read(path).apply())


def _port_in_use(manager: Manager) -> int | None:
    """By the service that is about to be replaced."""
    with suppress(SetupError):
        return Saved.read(saved_path()).address.port if manager.is_running() else None
    return None


def _report(manager: Manager, saved: Saved) -> None:
    running = manager.is_running()
    if not (running and saved.address.health()):
        state = "does not answer yet" if running else "is not running"
        raise SetupError(
            f"The service is installed, but {state}. "
            f"To learn why, run `fallax doctor --service` or `{manager.log_command}`."
        )
    click.echo(f"Fallax is running at {saved.address.url}, and starts at login.")
    click.echo(f"Settings: {', '.join(saved.settings)}, in {saved_path()}")
    click.echo(f"Log: {manager.log_command}")
