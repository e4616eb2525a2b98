from samples import FALLACY

from bot.findings import finding

SHARE = "Share in channel"


def test_sharing_posts_the_findings_once_and_says_who_did(person):
    answer = person.check(FALLACY)

    public, updated = person.press(answer, SHARE), person.next_message()

    assert not public.private
    assert public.text.startswith("reader_one shared 1 possible fallacy.")
    assert f"“{FALLACY}”" in public.text
    assert "Fallax can be wrong" in public.text
    assert public.buttons == []
    assert (updated.id, updated.private) == (answer.id, True)
    assert SHARE not in updated.labels
    assert person.press(answer, SHARE).private


def test_a_definition_can_be_shared(person):
    answer = person.command("fallacies", "straw man")
    public = person.press(answer, SHARE)
    assert not public.private
    assert public.text == f"{answer.text}\nShared by reader_one."


def test_a_finding_reported_as_wrong_is_not_shared(person, relay):
    relay.answer_with(map(finding, range(4)))
    answer = person.check("Some text.")
    relay.reset()

    public = person.press(person.press(answer, "Report as wrong"), SHARE)

    assert public.text.startswith("reader_one shared 2 possible fallacies. 1 more left out.")
    assert "Claim 1" not in public.text
    assert SHARE in person.press(person.next_message(), "Next").labels


def test_sharing_is_off_in_the_places_named(bot):
    person = bot.platform.person(bot.platform.other_place)
    assert SHARE not in person.check(FALLACY).labels
    assert SHARE not in person.command("fallacies", "straw man").labels
    assert "share" not in person.check("").text


def test_a_button_is_checked_against_the_policy_when_pressed(bot, person):
    answer = person.check(FALLACY)
    person.place = bot.platform.other_place
    assert person.press(answer, SHARE).private


def test_an_answer_belongs_to_whoever_asked(bot, person):
    reply = bot.platform.person().press(person.check(FALLACY), SHARE)
    assert (reply.text, reply.private) == (
        "That answer has expired. Ask again to get a fresh one.",
        True,
    )


def test_a_refused_post_is_explained_and_can_be_tried_again(bot, person):
    answer, log = person.check(FALLACY), bot.log
    bot.platform.refuse_replies = True

    notice = person.press(answer, SHARE)

    assert (notice.text, notice.private) == ("That could not be posted in this channel.", True)
    assert notice.id != answer.id
    [line] = bot.logged_since(log)
    assert "not shared" in line
    assert "secret" not in line
    assert not person.press(answer, SHARE).private
