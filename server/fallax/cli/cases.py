import click

from fallax.admin_schema import CaseRequest
from fallax.cli import options, table_file
from fallax.cli.terminal import printable
from fallax.documents.tables import TableFormat, read_rows
from fallax.registry import cases as admin
from fallax.registry.catalog import Catalog
from fallax.registry.local import open_catalog


@click.group()
@click.pass_context
def cases(context: click.Context) -> None:
    """Correct a model with cases of your own. Running servers and workers follow by themselves."""
    context.obj = open_catalog()


@cases.command()
@click.argument("text")
@click.option("--label", required=True, help='A fallacy\'s id or name, or "none".')
@click.option("--counterargument", default="", help="A reply, which readers see with --show.")
@options.show_option
@options.model_option
@click.pass_obj
def add(
    catalog: Catalog, text: str, label: str, counterargument: str, shown: bool, model: str
) -> None:
    """Give TEXT, and passages that say nearly the same, this label."""
    case = CaseRequest(text, label, counterargument, shown=shown)
    click.echo(f"Case {admin.add_case(catalog, model, case)} is added.")


@cases.command()
@click.argument("case_ids", metavar="ID...", nargs=-1, required=True, type=options.ROW_ID)
@click.pass_obj
def remove(catalog: Catalog, case_ids: tuple[int, ...]) -> None:
    """Delete cases and their text."""
    catalog.cases.remove(case_ids)
    for case_id in dict.fromkeys(case_ids):
        click.echo(f"Case {case_id} is deleted.")


@cases.command("list")
@options.model_option
@click.pass_obj
def list_cases(catalog: Catalog, model: str) -> None:
    """Show your cases. One is unused while the model in service lacks its label."""
    listed = admin.list_cases(catalog, model)
    click.echo(f"{'ID':<7}{'STATUS':<8}{'LABEL':<26}TEXT")
    for case in listed:
        status = "unused" if not case.in_use else "shown" if case.shown else "hidden"
        click.echo(f"{case.id:<7}{status:<8}{printable(case.label):<25} {printable(case.text)}")


@cases.command("import")
@click.argument("source", metavar="FILE|-")
@options.encoding_option
@options.show_option
@options.model_option
@click.pass_obj
def import_cases(
    catalog: Catalog, source: str, encoding: str | None, shown: bool, model: str
) -> None:
    """Add every row of a CSV, TSV or JSON Lines file with the columns text and label."""
    rows = read_rows(source, admin.REQUIRED_COLUMNS, admin.OPTIONAL_COLUMNS, encoding)
    count = len(admin.import_cases(catalog, model, rows, shown))
    click.echo("1 case is added." if count == 1 else f"{count:,} cases are added.")


@cases.command()
@table_file.target_argument
@table_file.format_option
@options.model_option
@click.pass_obj
def export(catalog: Catalog, target: str, format: TableFormat | None, model: str) -> None:
    """Write your cases, to import elsewhere or to train on."""
    format = table_file.table_format(target, format)
    content = admin.export_cases(admin.list_cases(catalog, model), format)
    table_file.write_table(target, content, format)
