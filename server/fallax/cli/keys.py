from typing import get_args

import click

from fallax.cli.options import ROW_ID
from fallax.settings import Settings
from fallax.storage.database import open_database
from fallax.storage.keys import KeyStore, Role


@click.group()
@click.pass_context
def keys(context: click.Context) -> None:
    """Create, list and revoke API keys. A running server sees changes at once."""
    context.obj = KeyStore(open_database(Settings.load()))


@keys.command()
@click.argument("name")
@click.option("--role", type=click.Choice(get_args(Role)), default="reader", show_default=True)
@click.pass_obj
def create(store: KeyStore, name: str, role: Role) -> None:
    """Print a new key. NAME says whose it is."""
    click.echo(store.create(name, role))
    click.echo("Copy this key now: only its hash is kept.", err=True)


@keys.command("list")
@click.pass_obj
def list_keys(store: KeyStore) -> None:
    """Show every key, without its secret."""
    click.echo("ID    ROLE    CREATED     STATUS   NAME")
    for key in store.all():
        status = "revoked" if key.revoked else "live"
        click.echo(f"{key.id:<6}{key.role:<8}{key.created:%Y-%m-%d}  {status:<9}{key.name}")


@keys.command()
@click.argument("key_id", metavar="ID", type=ROW_ID)
@click.pass_obj
def revoke(store: KeyStore, key_id: int) -> None:
    """Stop a key from working."""
    store.revoke(key_id)
    click.echo(f"Key {key_id} is revoked.")
