from collections.abc import Iterator
from pathlib import Path
from typing import get_args

import click
import msgspec

from fallax.analysis.analyzer import Analyzer
from fallax.cli import options, printing
from fallax.cli.report_file import html_option, save_report
from fallax.cli.terminal import progress
from fallax.documents.document import Document
from fallax.documents.sources import Format, read_documents
from fallax.documents.transcript import is_transcript
from fallax.registry import local_analyzer
from fallax.schema import Result, Sensitivity

_LONG_WORK = 20_000
_HINT = "For a chart of a transcript by speaker, add: --model debate --html report.html"


@click.command()
@click.argument("sources", nargs=-1, required=True, metavar="FILE|URL|-...")
@click.option("--json", "as_json", is_flag=True, help="Print one result a line.")
@html_option
@options.sensitivity_option
@click.option("--model", default="general", show_default=True, help="A name or a bundle folder.")
@click.option("--format", type=click.Choice(get_args(Format)), help="[default: by file name]")
@click.option("--column", default="text", show_default=True, help="In CSV and JSON Lines.")
@options.encoding_option
def check(
    sources: tuple[str, ...],
    as_json: bool,
    html: Path | None,
    sensitivity: Sensitivity,
    model: str,
    format: Format | None,
    column: str,
    encoding: str | None,
) -> None:
    """Find fallacies in text, Markdown, HTML, CSV or JSON Lines. "-" is standard input."""
    documents = [(source, read_documents(source, format, column, encoding)) for source in sources]
    analyzer = local_analyzer(model)
    checked = []
    for source, parts in documents:
        name = "stdin" if source == "-" else source
        results = list(zip(parts, _analyze(analyzer, parts, sensitivity), strict=True))
        checked.append((name, results))
        if as_json:
            printing.print_json(results)
        else:
            printing.print_report(name, results)
    if html:
        from fallax.pages.check import render_report  # Other checks should not wait for jinja2.

        save_report(render_report(checked, analyzer.info, sensitivity), html)
    elif not as_json and any(is_transcript(parts) for _, parts in documents):
        click.echo(_HINT, err=True)


def _analyze(
    analyzer: Analyzer, documents: list[Document], sensitivity: Sensitivity
) -> Iterator[Result]:
    texts = [document.readable for document in documents]
    size = sum(map(len, texts))
    with progress("Reading", size, is_long=size >= _LONG_WORK) as advance:
        results = analyzer.analyze(texts, sensitivity=sensitivity, progress=advance)
    for document, result in zip(documents, results, strict=True):
        findings = [
            msgspec.structs.replace(finding, quote=document.text[finding.start : finding.end])
            for finding in result.findings
        ]
        yield msgspec.structs.replace(result, findings=findings)
