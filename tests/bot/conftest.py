from contextlib import ExitStack

import pytest

from bot.discord_stand_in import Discord
from bot.loopback import Relay
from bot.slack_stand_in import Slack
from bot.stand_in import running_bot


@pytest.fixture(scope="package")
def shared_relay(server):
    with Relay(server.url) as relay:
        yield relay


@pytest.fixture(scope="package")
def shared_bots(shared_relay, tmp_path_factory):
    """One bot for each platform, with sharing off in its `other_place`."""
    folder, bots = tmp_path_factory.mktemp("bots"), {}
    with ExitStack() as stack:
        for kind in (Discord, Slack):
            platform = stack.enter_context(kind())
            options = ("--no-sharing-in", f"{kind.other_place},{kind.other_place[:-1]}9")
            options += ("--no-sharing-in", "E00000001") * (kind is Slack)
            bots[kind] = stack.enter_context(
                running_bot(platform, shared_relay.url, folder, *options)
            )
        yield bots


@pytest.fixture
def relay(shared_relay):
    shared_relay.reset()
    yield shared_relay
    shared_relay.reset()


@pytest.fixture(params=[Discord, Slack])
def kind(request):
    """A module or a test for one platform overrides this."""
    return request.param


@pytest.fixture
def bot(kind, shared_bots, relay):
    platform = shared_bots[kind].platform
    yield shared_bots[kind]
    violations, platform.violations = platform.violations, []
    assert violations == []


@pytest.fixture
def person(bot):
    return bot.platform.person()


@pytest.fixture
def platform(kind):
    """A stand-in with no bot yet."""
    with kind() as stand_in:
        yield stand_in
