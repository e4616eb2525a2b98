from pathlib import Path

import click

from fallax.admin_schema import SHIPPED_VERSION, Installation, ModelVersion
from fallax.cli.terminal import printable
from fallax.registry import models as admin
from fallax.registry.catalog import Catalog
from fallax.registry.local import open_catalog

_force = click.option("--force", is_flag=True, help="Even if it scores clearly worse.")


@click.group()
@click.pass_context
def models(context: click.Context) -> None:
    """Install, activate and roll back models. Running servers and workers follow by themselves."""
    context.obj = open_catalog()


@models.command("list")
@click.pass_obj
def list_versions(catalog: Catalog) -> None:
    """Show every version of every model."""
    click.echo("VERSION       STATUS  INSTALLED   NAME")
    for model in admin.list_versions(catalog):
        status, installed = "active" if model.active else "", model.installed or SHIPPED_VERSION
        click.echo(f"{model.version:<14}{status:<8}{installed[:10]:<12}{model.name}")


@models.command()
@click.argument("source", metavar="FOLDER|ZIP", type=click.Path(exists=True, path_type=Path))
@click.option("--name", help="Serve it under this name, such as general.  [default: its own]")
@click.option("--activate", "and_activate", is_flag=True, help="Put it into service too.")
@_force
@click.pass_obj
def install(
    catalog: Catalog, source: Path, name: str | None, and_activate: bool, force: bool
) -> None:
    """Check a bundle, score it beside the model in service, and store it."""
    click.echo("Checking and scoring the bundle...", err=True)
    installation = admin.install(catalog, source, name, force)
    _print_scores(installation)
    model = installation.model
    click.echo(f"{model.name} {model.version} is installed.")
    if and_activate:
        _print_active(admin.activate(catalog, model.name, model.version, force))
    elif not model.active:
        command = f"fallax models activate {model.name} {model.version}{' --force' * force}"
        click.echo(f"To serve it: {command}")


@models.command()
@click.argument("name")
@click.argument("version", required=False)
@_force
@click.pass_obj
def activate(catalog: Catalog, name: str, version: str | None, force: bool) -> None:
    """Put a version into service: by default the newest, or "shipped"."""
    _print_active(admin.activate(catalog, name, version, force))


@models.command()
@click.argument("name", default="general")
@click.pass_obj
def rollback(catalog: Catalog, name: str) -> None:
    """Undo the last activation of NAME, which is general by default."""
    if model := admin.roll_back(catalog, name):
        _print_active(model)
    else:
        click.echo(f"{name} is no longer in service.")


@models.command()
@click.argument("name")
@click.argument("version")
@click.pass_obj
def remove(catalog: Catalog, name: str, version: str) -> None:
    """Delete a version that is not in service."""
    admin.remove(catalog, name, version)
    click.echo(f"{name} {version} is removed.")


def _print_active(model: ModelVersion) -> None:
    shipped = "" if model.installed else " (shipped)"
    click.echo(f"{model.name} {model.version}{shipped} is active.")


def _print_scores(installation: Installation) -> None:
    for score in installation.scores:
        before = score.right_in_service
        beside = "" if before is None else f" (the model in service: {before})"
        click.echo(f"{score.group.capitalize()}: {score.right} of {score.examples} right{beside}")
    if dropped := printable(", ".join(installation.dropped_labels)):
        click.echo(f"It lacks these labels of the model in service: {dropped}")
