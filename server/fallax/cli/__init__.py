"""The `fallax` command."""

from importlib import import_module
from typing import Any, NamedTuple

import click

from fallax.errors import FallaxError


class _Subcommand(NamedTuple):
    location: str
    summary: str
    extra: str | None = None


_SUBCOMMANDS = {
    "check": _Subcommand("fallax.cli.check:check", "Find fallacies in files or web pages."),
    "thread": _Subcommand("fallax.cli.thread:thread", "Read a thread as an argument."),
    "serve": _Subcommand("fallax.cli.serve:serve", "Run the server and its try-it page."),
    "worker": _Subcommand("fallax.cli.worker:worker", "Run thread jobs."),
    "service": _Subcommand("fallax.cli.service:service", "Start the server at login."),
    "doctor": _Subcommand("fallax.cli.doctor:doctor", "Look for mistakes in the set-up."),
    "models": _Subcommand("fallax.cli.models:models", "Install, activate and roll back models."),
    "cases": _Subcommand("fallax.cli.cases:cases", "Correct a model with cases of your own."),
    "enrich": _Subcommand("fallax.cli.enrich:enrich", "Have a language model enrich cases."),
    "keys": _Subcommand("fallax.cli.keys:keys", "Create, list and revoke API keys."),
    "reports": _Subcommand("fallax.cli.reports:reports", "Read what readers reported as wrong."),
    "solve": _Subcommand("fallax.cli.solve:solve", "Solve an argumentation framework."),
    "bot": _Subcommand("fallax_bot.cli:bot", "Answer /fallacy in Discord or Slack.", "bot"),
    "data": _Subcommand("fallax_exporter.cli:data", "Fetch the public data sets."),
    "train": _Subcommand(
        "fallax_exporter.cli:train", "Train a model on your rows, or a recipe.", "train"
    ),
    "export": _Subcommand(
        "fallax_exporter.cli:export", "Make a bundle of a run or a classifier.", "train"
    ),
    "evaluate": _Subcommand("fallax_exporter.cli:evaluate", "Score a bundle.", "train"),
    "compare": _Subcommand(
        "fallax_exporter.comparisons.cli:compare", "Rerun a paper's experiments.", "train"
    ),
}


class _Fallax(click.Group):
    """Imports a subcommand only to run it, and shows our errors without a traceback."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_SUBCOMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _SUBCOMMANDS:
            return None
        ctx.meta["subcommand"] = cmd_name
        module, _, name = _SUBCOMMANDS[cmd_name].location.partition(":")
        command: click.Command = getattr(import_module(module), name)
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl([(name, entry.summary) for name, entry in _SUBCOMMANDS.items()])

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except FallaxError as error:
            raise click.ClickException(str(error)) from error
        except ModuleNotFoundError as error:
            name = ctx.meta["subcommand"]
            if not (extra := _SUBCOMMANDS[name].extra):
                raise
            raise click.ClickException(
                f"`fallax {name}` needs {error.name}. In a clone, run: pip install '.[{extra}]'"
            ) from error


@click.group(cls=_Fallax, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="fallax")
def main() -> None:
    """Fallax shows the flawed reasoning in what you read."""
