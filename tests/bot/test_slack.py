import json

import pytest
from samples import FALLACY
from support import run_fallax

from bot.findings import finding
from bot.slack_stand_in import MANIFEST, Slack


@pytest.fixture
def kind():
    return Slack


def test_the_printed_manifest_asks_for_commands_alone(tmp_path):
    manifest = json.loads(run_fallax("bot", "slack-manifest", home=tmp_path).stdout)
    assert manifest == MANIFEST
    assert manifest["oauth_config"] == {"scopes": {"bot": ["commands"]}}
    assert manifest["settings"]["socket_mode_enabled"]
    assert manifest["features"]["shortcuts"][0]["name"] == "Check for fallacies"


def test_a_thread_reply_is_checked_and_shared_in_its_thread(person, relay):
    answer = person.check_message(FALLACY, thread_ts="100.1")
    public = person.press(person.press(answer, "Similar case"), "Share in channel")

    assert relay.bodies[0]["texts"] == [FALLACY]
    assert (answer.private, answer.thread) == (True, "100.1")
    assert (public.private, public.thread) == (False, "100.1")


def test_the_first_message_of_a_thread_is_answered_in_the_channel(person):
    assert person.check_message(FALLACY, ts="100.1", thread_ts="100.1").thread is None


def test_mentions_links_and_entities_are_read_as_words(person, relay):
    relay.answer_with([finding()])
    sent = (
        "<!channel> <@U1|alpha> <@U2> <#C1|news> <#C2|> <!subteam^S1|@ops> <!subteam^S2> "
        "<https://example.com/?a&amp;b> <https://example.com|this> 1 &lt; 2 &amp;lt; 3"
    )
    person.check(sent, encoded=True)
    person.check_message(sent, encoded=True)

    read = (
        "@channel @alpha @someone #news #channel @ops @group "
        "https://example.com/?a&b this 1 < 2 &lt; 3"
    )
    assert [body["texts"] for body in relay.bodies] == [[read], [read]]


def test_only_a_word_with_a_colon_sets_the_sensitivity(person, relay):
    relay.answer_with()
    person.check("Strict parents raise liars.")
    person.check("EAGER:Some text.")
    assert [(*body["texts"], body["sensitivity"]) for body in relay.bodies] == [
        ("Strict parents raise liars.", "balanced"),
        ("Some text.", "eager"),
    ]


def test_the_model_goes_before_or_after_the_sensitivity(person, relay):
    for text in ("model:general eager: A.", "eager: model:general A.", "Model: the T was cheap."):
        person.check(text)
    assert [(body["texts"][0].strip(), body["sensitivity"]) for body in relay.bodies] == [
        ("A.", "eager"),
        ("A.", "eager"),
        ("Model: the T was cheap.", "balanced"),
    ]


def test_a_forwarded_message_is_checked(person):
    assert FALLACY in person.check_message("", attachments=[{}, {"text": FALLACY}]).text


def test_sharing_can_be_off_for_a_whole_organisation(person):
    person.enterprise = "E00000001"
    assert "Share in channel" not in person.check(FALLACY).labels
