"""Starting a bot, and its settings."""

import ast
from pathlib import Path

import pytest
from samples import FALLACY

import fallax_bot
from bot.findings import finding
from bot.slack_stand_in import Slack
from bot.stand_in import running_bot, started_bot


def test_the_settings_take_effect(platform, relay, tmp_path):
    options = ("--sensitivity", "strict", "--rate", "2", "--timeout", "2")
    with running_bot(platform, relay.url, tmp_path, *options, FALLAX_BOT_SHARING="off") as bot:
        relay.answer_with([finding()])
        person = platform.person()
        assert "Share in channel" not in person.check(FALLACY).labels
        person.check_message(FALLACY)
        assert "limit of 2 requests a minute" in person.check(FALLACY).text
        assert [body["sensitivity"] for body in relay.bodies] == ["strict", "strict"]

        relay.hold()
        assert "is busy" in platform.person().check(FALLACY).text
        assert "did not answer in 2 s" in bot.log[-1]
        relay.released.set()


@pytest.mark.parametrize("kind", [Slack])
def test_a_model_that_the_server_lacks_is_pointed_out(platform, server, tmp_path):
    with running_bot(platform, server.url, tmp_path, "--model", "missing") as bot:
        assert "has no model missing. It has: " in bot.log[0]
        assert "could not answer" in platform.person().check(FALLACY).text
        assert "--model" in bot.log[1]


def test_a_bad_token_gets_one_attempt_and_a_hint(platform, server, tmp_path):
    token = {platform.token_variable: "wrong-secret"}
    with started_bot(platform, server.url, tmp_path, **token) as bot:
        assert bot.wait_for_exit()[0] == 1
    [line] = bot.log
    assert f"refused {platform.token_variable}" in line
    assert "wrong-secret" not in line
    assert platform.requests == 1


@pytest.mark.parametrize("kind", [Slack])
@pytest.mark.parametrize(
    ("environment", "hint"),
    [
        ({"SLACK_APP_TOKEN": ""}, "Set SLACK_APP_TOKEN"),
        ({"FALLAX_KEY": "two\nlines"}, "FALLAX_KEY holds a space"),
        ({"FALLAX_URL": "localhost"}, "must look like http://"),
        ({"FALLAX_BOT_NO_SHARING_IN": "T00000001 TEAMNAMES"}, "ids such as T012AB3C4, not names"),
    ],
)
def test_a_bad_setting_is_refused_before_connecting(platform, server, tmp_path, environment, hint):
    with started_bot(platform, server.url, tmp_path, **environment) as bot:
        status, log = bot.wait_for_exit()
    assert status != 0
    assert hint in log
    assert "Traceback" not in log
    assert platform.requests == 0


def test_a_bot_under_test_reaches_only_the_ports_it_is_given(platform, server, tmp_path):
    """Here the stand-in is left off the list, which is also how an outage looks to the bot."""
    with started_bot(platform, server.url, tmp_path, reachable=[server.url]) as bot:
        status, log = bot.wait_for_exit()
    assert (status, platform.requests) == (1, 0)
    assert log.startswith("BLOCKED")
    assert f"Could not connect to {platform.name.title()}" in log
    assert "Traceback" not in log


def test_the_bot_imports_only_wire_types_and_errors_from_the_runtime():
    imported = set()
    for path in Path(fallax_bot.__file__).parent.glob("*.py"):
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.ImportFrom):
                imported.add(node.module)
            elif isinstance(node, ast.Import):
                imported.update(alias.name for alias in node.names)
    runtime = {name for name in imported if name.split(".")[0] == "fallax"}
    assert runtime == {"fallax.schema", "fallax.thread_schema", "fallax.errors"}
