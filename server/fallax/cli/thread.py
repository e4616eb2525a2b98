import json
from pathlib import Path

import click
import msgspec

from fallax.cli import options
from fallax.cli.report_file import html_option, save_report
from fallax.cli.terminal import progress
from fallax.cli.thread_printing import print_thread
from fallax.pages.thread import render_report
from fallax.registry import local_analyzer, local_thread_analyzer
from fallax.schema import Sensitivity
from fallax.settings import Settings
from fallax.threads.schemes import RULES, parse_scheme
from fallax.threads.sources import read_thread

_LONG_THREAD = 50


@click.command()
@click.argument("source", metavar="FILE|URL|-")
@click.option("--json", "as_json", is_flag=True, help="Print the result as one JSON object.")
@html_option
@click.option(
    "--scheme",
    metavar="RULE,...",
    help=f"How stances become attacks: {', '.join(RULES)}.  [default: the thread model's]",
)
@options.sensitivity_option
@click.option("--model", default="general", show_default=True, help="Finds the fallacies.")
@click.option("--thread-model", default="thread", show_default=True, help="Reads the stances.")
@options.encoding_option
def thread(
    source: str,
    as_json: bool,
    html: Path | None,
    scheme: str | None,
    sensitivity: Sensitivity,
    model: str,
    thread_model: str,
    encoding: str | None,
) -> None:
    """Read a thread as an argument: who contests its claim, and which posts stand.

    FILE holds posts as JSON, or a saved API response of X, Bluesky, Mastodon, Reddit or Hacker
    News. "-" is standard input. URL is that of a post on Bluesky, Hacker News or X. X needs
    FALLAX_X_TOKEN, and charges for each post read.
    """
    # Every option is tried before the thread is read, since that can cost money.
    if scheme is not None:
        parse_scheme(scheme)
    fallacies, analyzer = local_analyzer(model), local_thread_analyzer(thread_model)
    found = read_thread(source, Settings.load(), encoding)
    size = 2 * sum(len(post.text) for post in found.posts)
    with progress("Reading", size, is_long=len(found.posts) >= _LONG_THREAD) as advance:
        result = analyzer.analyze(found, fallacies, scheme, sensitivity, progress=advance)
    if html:
        save_report(render_report(result), html)
    if as_json:
        click.echo(json.dumps(msgspec.to_builtins(result)))
    else:
        print_thread(result)
