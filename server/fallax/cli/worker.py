from pathlib import Path

import click

from fallax.jobs.worker import work


@click.command()
@click.option(
    "--processes",
    default=1,
    show_default=True,
    type=click.IntRange(1, 256),
    help="Jobs at once. One job already uses every core, and each process loads the models.",
)
@click.option(
    "--bundle",
    "bundles",
    multiple=True,
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="Also use this bundle, as `fallax serve --bundle` does.",
)
def worker(processes: int, bundles: tuple[Path, ...]) -> None:
    """Run thread jobs.

    On another machine, give it the server's FALLAX_BROKER_URL and FALLAX_DATABASE_URL.
    """
    raise SystemExit(work(processes, bundles, ready=click.echo))
