"""What `fallax check` prints."""

import json

import click
import msgspec

from fallax.cli.terminal import printable, wrap
from fallax.documents.outcome import Results, describe
from fallax.schema import Finding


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
    found, note = describe(results)
    click.secho(f"{source}: {found}", bold=True)
    if note:
        click.echo(note)


def _print_finding(place: str, finding: Finding) -> None:
    heading = click.style(f"possible {finding.name.lower()}", fg="yellow", bold=True)
    click.echo(f"{place}: {heading} ({finding.confidence:.0%} sure)")
    click.secho(wrap(finding.quote, "  | "), fg="yellow")
    if finding.details:
        details = (f"{name.capitalize()}: {value}" for name, value in finding.details.items())
        click.echo(wrap(" · ".join(details)))
    click.echo(wrap(finding.explanation))
    click.echo(wrap(f"Ask: {finding.question}"))
    for case in finding.cases[:1]:
        click.secho(wrap(f"Similar: “{case.text}”"), dim=True)
        if case.counterargument:
            click.secho(wrap(f"A reply to that: {case.counterargument}"), dim=True)
    click.echo()
