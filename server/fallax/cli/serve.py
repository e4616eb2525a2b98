from pathlib import Path

import click

from fallax.web import server


@click.command()
@click.option("--host", default="127.0.0.1", show_default=True, help="Off loopback, it needs keys.")
@click.option("--port", default=8377, show_default=True, type=click.IntRange(0, 65535))
@click.option("--require-key", is_flag=True, help="Need keys on loopback too, as behind a proxy.")
@click.option(
    "--bundle",
    "bundles",
    multiple=True,
    type=click.Path(path_type=Path),
    help="Also serve this bundle, in place of a shipped one of the same name.",
)
@click.option("--no-worker", is_flag=True, help="Leave thread jobs to `fallax worker`.")
def serve(
    host: str, port: int, require_key: bool, bundles: tuple[Path, ...], no_worker: bool
) -> None:
    """Run the server and its try-it page."""
    server.serve(host, port, require_key, bundles, not no_worker, ready=click.echo)
