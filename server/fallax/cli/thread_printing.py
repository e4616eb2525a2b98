"""What `fallax thread` prints. Posts have the same numbers as in the report."""

import click

from fallax.cli.terminal import printable, wrap
from fallax.pages.outline import Entry, outline
from fallax.thread_schema import ThreadResult

_DEEPEST_INDENT = 6
_LONGEST_EXCERPT = 400
_LONGEST_NAME = 40
_MOST_LISTED = 20
_COLOURS = {"deny": "red", "support": "green", "query": "cyan"}
_SKIPPED = {"deleted": "deleted or missing", "not_english": "not in English"}


def print_thread(result: ThreadResult) -> None:
    """The conclusions come last, where a long thread leaves them on the screen."""
    entries = outline(result)
    for entry in entries:
        _print_post(entry)
    click.echo()
    click.secho(wrap(result.summary, ""), bold=True)
    contesting = set(result.contested_by)
    _print_list("Contested by", [entry for entry in entries if entry.post.id in contesting])
    _print_list("Possible fallacies in", [entry for entry in entries if entry.post.findings])
    for note in result.notes:
        click.echo(wrap(f"Note: {note}", ""))
    click.echo(result.caveat)


def _print_post(entry: Entry) -> None:
    post, indent = entry.post, "  " * min(entry.depth, _DEEPEST_INDENT)
    facts = [click.style(entry.role.verb, fg=_COLOURS.get(entry.role.id)), post.standing]
    if post.skipped:
        facts.append(_SKIPPED[post.skipped])
    if entry.depth >= _DEEPEST_INDENT:
        facts.append(f"answers #{entry.parent}")
    click.echo(f"{indent}{click.style(_label(entry), bold=True)}: {', '.join(facts)}")
    if post.skipped != "deleted":
        click.echo(wrap(_shorten(post.text, _LONGEST_EXCERPT), f"{indent}| "))
    for finding in post.findings:
        heading = f"Possible {finding.name.lower()} ({finding.confidence:.0%} sure)"
        quote = "" if finding.quote == post.text[:_LONGEST_EXCERPT] else f": “{finding.quote}”"
        click.secho(wrap(heading + quote, f"{indent}! "), fg="yellow")
        click.echo(wrap(f"Ask: {finding.question}", f"{indent}! "))


def _print_list(title: str, entries: list[Entry]) -> None:
    if entries:
        listed = ", ".join(map(_label, entries[:_MOST_LISTED]))
        more = f" and {len(entries) - _MOST_LISTED:,} more" if len(entries) > _MOST_LISTED else ""
        click.echo(wrap(f"{title}: {listed}{more}.", ""))


def _label(entry: Entry) -> str:
    name = entry.post.author or f"(id {entry.post.id})"
    return f"#{entry.number} {_shorten(printable(name), _LONGEST_NAME)}"


def _shorten(text: str, length: int) -> str:
    return text if len(text) <= length else f"{text[:length]}…"
