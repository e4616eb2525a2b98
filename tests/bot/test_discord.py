import pytest
from samples import FALLACY

from bot import discord_stand_in as discord
from bot.findings import finding
from bot.loopback import PATIENCE
from bot.stand_in import running_bot, started_bot


@pytest.fixture
def kind():
    return discord.Discord


def test_the_commands_can_be_installed_by_a_server_or_a_user(bot):
    commands = bot.platform.commands
    assert set(commands) == {"fallacy", "fallacies", "Check for fallacies"}
    for command in commands.values():
        assert (command["integration_types"], command["contexts"]) == ([0, 1], [0, 1, 2])


def test_the_invite_links_ask_for_commands_alone(bot):
    link = f"/oauth2/authorize?client_id={discord.APPLICATION}&scope=applications.commands"
    assert f"{link}&integration_type=0\n" in bot.greeting
    assert f"{link}&integration_type=1\n" in bot.greeting


def test_it_works_in_a_direct_message(bot):
    person = bot.platform.person(place=None)
    person.installed_by_user = True
    assert not person.press(person.check_message(FALLACY), "Share in channel").private


@pytest.mark.parametrize(
    ("permissions", "in_thread", "installed_by_user", "offered"),
    [
        (0, False, False, False),
        (discord.SEND_MESSAGES, False, False, True),
        (discord.SEND_MESSAGES, True, False, False),
        (discord.SEND_IN_THREADS, True, False, True),
        (discord.SEND_MESSAGES, False, True, False),
        (discord.SEND_MESSAGES | discord.USE_EXTERNAL_APPS, False, True, True),
    ],
)
def test_sharing_needs_the_right_to_post(
    person, permissions, in_thread, installed_by_user, offered
):
    person.permissions, person.in_thread = permissions, in_thread
    person.installed_by_user = installed_by_user
    assert ("Share in channel" in person.check_message(FALLACY).labels) == offered


def test_mentions_and_emoji_are_read_as_words(person, relay):
    relay.answer_with([finding()])
    person.check_message(
        "<@11> told <@!12> and <@&13> in <#14> <a:wave:15>", mentions=[discord.user("11", "alpha")]
    )
    assert relay.bodies[0]["texts"] == ["@alpha told @someone and @role in #channel :wave:"]


def test_a_forwarded_or_embedded_text_is_checked(person):
    times = {"timestamp": None, "edited_timestamp": None}
    snapshot = {"type": 0, "content": FALLACY, "embeds": [], "attachments": [], **times}
    assert FALLACY in person.check_message("", message_snapshots=[{"message": snapshot}]).text
    assert FALLACY in person.check_message("", embeds=[{"description": FALLACY}]).text


def test_names_are_completed(person):
    assert person.autocomplete("fallacies", "stra") == ["Straw man"]
    assert person.autocomplete("fallacies", "zzz") == []
    assert {"Ad hominem", "Tu quoque"} < set(person.autocomplete("fallacies", ""))


def test_models_are_completed(person):
    assert person.autocomplete("fallacy", "GEN", option="model") == ["general"]


def test_completion_meets_the_deadline_while_the_server_hangs(platform, relay, tmp_path):
    relay.hold()
    with running_bot(platform, relay.url, tmp_path):
        assert platform.person().autocomplete("fallacies", "stra") == []
        relay.released.set()


def test_an_interaction_that_has_expired_is_logged_and_the_next_is_served(bot, person, relay):
    log, bot.platform.expired = bot.log, True
    person.send_command("fallacy", "Too late.")
    person.acknowledgements.get(timeout=PATIENCE)
    bot.platform.expired = False

    assert FALLACY in person.check(FALLACY).text
    [line] = bot.logged_since(log)
    assert "10062" in line
    assert "secret" not in line
    assert len(relay.bodies) == 1


@pytest.mark.parametrize(
    ("setting", "value", "hint"),
    [
        ("endpoint_url", "https://example.com", "Interactions Endpoint URL"),
        ("close_code", 4004, "Reset Token"),
    ],
)
def test_an_app_that_cannot_work_gets_a_hint(platform, relay, tmp_path, setting, value, hint):
    setattr(platform, setting, value)
    with started_bot(platform, relay.url, tmp_path) as bot:
        status, log = bot.wait_for_exit()
    assert status == 1
    assert hint in log
    assert "Traceback" not in log
