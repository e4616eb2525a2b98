import json

import click
import msgspec

from fallax.settings import Settings
from fallax.storage.database import open_database
from fallax.storage.reports import ReportStore


@click.group()
@click.pass_context
def reports(context: click.Context) -> None:
    """Read what readers reported as wrong."""
    context.obj = ReportStore(open_database(Settings.load().home))


@reports.command("list")
@click.pass_obj
def list_reports(store: ReportStore) -> None:
    """Print one report a line, as JSON."""
    for report in store.all():
        # ASCII escapes keep a reader's control characters away from the terminal.
        click.echo(json.dumps(msgspec.structs.asdict(report)))


@reports.command()
@click.argument("report_id", metavar="ID", type=click.IntRange(1, 2**31))
@click.pass_obj
def remove(store: ReportStore, report_id: int) -> None:
    """Delete a report and its text."""
    store.remove(report_id)
    click.echo(f"Report {report_id} is deleted.")
