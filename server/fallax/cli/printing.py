"""What `fallax check` prints."""

import json
import shutil
import textwrap
from collections.abc import Sequence

import click
import msgspec

from fallax.documents.document import Document
from fallax.schema import Finding, Result

Results = Sequence[tuple[Document, Result]]


def print_json(results: Results) -> None:
    for document, result in results:
        record = msgspec.to_builtins(result)
        for finding in record["findings"]:
            finding["line"] = document.line_at(finding["start"])
        click.echo(json.dumps(record))


def print_report(source: str, results: Results) -> None:
    source = printable(source)
    for document, result in results:
        for finding in result.findings:
            _print_finding(f"{source}:{document.line_at(finding.start)}", finding)
    count = sum(len(result.findings) for _, result in results)
    skipped = [doc.line_at(span.start) for doc, result in results for span in result.skipped_spans]
    if not count and all(result.skipped for _, result in results):
        click.echo(f"{source}: skipped, since it is not in English.")
        return
    found = {0: "no fallacies found", 1: "1 possible fallacy"}.get(count)
    click.secho(f"{source}: {found or f'{count} possible fallacies'}.", bold=True)
    if skipped:
        lines = ", ".join(map(str, list(dict.fromkeys(skipped))[:10]))
        more = " and others" if len(set(skipped)) > 10 else ""
        click.echo(f"Text that is not in English was skipped, at line {lines}{more}.")


def _print_finding(place: str, finding: Finding) -> None:
    heading = click.style(f"possible {finding.name.lower()}", fg="yellow", bold=True)
    click.echo(f"{place}: {heading} ({finding.confidence:.0%} sure)")
    click.secho(wrap(finding.quote, "  | "), fg="yellow")
    click.echo(wrap(finding.explanation))
    click.echo(wrap(f"Ask: {finding.question}"))
    for case in finding.cases[:1]:
        click.secho(wrap(f"Similar: “{case.text}”"), dim=True)
        click.secho(wrap(f"A reply to that: {case.counterargument}"), dim=True)
    click.echo()


def wrap(text: str, indent: str = "  ") -> str:
    width = min(shutil.get_terminal_size().columns, 100)
    return textwrap.fill(printable(text), width, initial_indent=indent, subsequent_indent=indent)


def printable(text: str) -> str:
    """A document's escape codes must not reach the terminal."""
    return "".join(character for character in " ".join(text.split()) if character.isprintable())
