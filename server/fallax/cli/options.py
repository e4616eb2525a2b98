"""Options that several commands take."""

import click

from fallax.schema import SENSITIVITIES

# The largest that an integer column of PostgreSQL can be compared with.
ROW_ID = click.IntRange(1, 2**31 - 1)

encoding_option = click.option("--encoding", help="[default: utf-8]")
sensitivity_option = click.option(
    "--sensitivity", type=click.Choice(SENSITIVITIES), default="balanced", show_default=True
)
model_option = click.option("--model", default="general", show_default=True)
show_option = click.option(
    "--show", "shown", is_flag=True, help="Let readers see the text, as a similar case."
)
