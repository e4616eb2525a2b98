import json

import click
import msgspec

from fallax.cli import options, table_file
from fallax.documents.tables import TableFormat
from fallax.registry import cases as admin
from fallax.registry.catalog import Catalog
from fallax.registry.local import open_catalog
from fallax.schema import NO_FALLACY
from fallax.storage.reports import ReportStore


@click.group()
@click.pass_context
def reports(context: click.Context) -> None:
    """Review what readers reported as wrong."""
    context.obj = open_catalog()


@reports.command("list")
@click.pass_obj
def list_reports(catalog: Catalog) -> None:
    """Print one report a line, as JSON."""
    for report in ReportStore(catalog.engine).all():
        # ASCII escapes keep a reader's control characters away from the terminal.
        click.echo(json.dumps(msgspec.structs.asdict(report)))


@reports.command()
@click.argument("report_id", metavar="ID", type=options.ROW_ID)
@click.option("--label", default=NO_FALLACY, show_default=True, help="What the passage really is.")
@options.show_option
@click.pass_obj
def accept(catalog: Catalog, report_id: int, label: str, shown: bool) -> None:
    """Turn a report into a case, which corrects the model."""
    case_id = admin.accept_report(catalog, report_id, label, shown)
    click.echo(f"Report {report_id} is now case {case_id}.")


@reports.command()
@click.argument("report_id", metavar="ID", type=options.ROW_ID)
@click.pass_obj
def remove(catalog: Catalog, report_id: int) -> None:
    """Delete a report and its text."""
    ReportStore(catalog.engine).remove(report_id)
    click.echo(f"Report {report_id} is deleted.")


@reports.command()
@table_file.target_argument
@table_file.format_option
@options.model_option
@click.pass_obj
def export(catalog: Catalog, target: str, format: TableFormat | None, model: str) -> None:
    """Write the reports as training data, each labelled "none"."""
    format = table_file.table_format(target, format)
    content = admin.export_reports(ReportStore(catalog.engine).all(), model, format)
    table_file.write_table(target, content, format)
