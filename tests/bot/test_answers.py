"""What people see, on both platforms."""

import json
import re

import httpx
import pytest
from samples import FALLACIES, FALLACY, GERMAN, PLAIN
from support import run_fallax

from bot.findings import case, finding


def test_a_fallacy_gets_a_private_answer_with_all_that_the_server_found(person, server):
    analysis = httpx.post(f"{server.url}/v1/analyze", json={"texts": [FALLACY]}, timeout=60)
    [found] = analysis.json()["results"][0]["findings"]

    answer = person.check(FALLACY)

    assert answer.private
    assert answer.text.splitlines()[:5] == [
        "Found 1 possible fallacy.",
        f"Possible {found['name'].lower()} · {found['confidence']:.0%} sure",
        f"“{FALLACY}”",
        found["explanation"],
        f"Ask: {found['question']}",
    ]
    assert "Fallax can be wrong" in answer.text
    assert found["cases"][0]["text"] in person.press(answer, "Similar case").text


def test_the_message_action_checks_what_somebody_else_wrote(person):
    answer = person.check_message(f"{PLAIN}\n\n{FALLACY}")
    assert answer.private
    assert f"“{FALLACY}”" in answer.text
    assert PLAIN not in answer.text


def test_finding_nothing_is_said_plainly(person):
    answer = person.check(PLAIN)
    assert answer.text.startswith("No fallacies found.\n")
    assert answer.labels == ["Look harder"]

    harder = person.press(answer, "Look harder")
    assert harder.text.startswith("No fallacies found, even when looking hard.\n")
    assert harder.labels == []


def test_another_language_is_not_passed_as_sound(person):
    answer = person.check(GERMAN)
    assert answer.text.startswith("Not checked: this does not look like English")
    assert answer.labels == []


def test_parts_in_another_language_are_mentioned(person):
    answer = person.check(f"{PLAIN}\n\n{FALLACY}\n\n{GERMAN}")
    assert "The parts that are not in English were not checked." in answer.text


@pytest.mark.parametrize("text", ["", "  ", "Help"])
def test_no_text_gets_help_without_the_server(person, relay, text):
    answer = person.check(text)
    assert answer.private
    for mention in ("/fallacy ", "/fallacies", "Check for fallacies", "default here is balanced"):
        assert mention in answer.text
    assert relay.bodies == []


def test_a_message_with_no_text_or_too_much_is_refused_without_the_server(person, relay):
    assert "no text to check" in person.check_message("").text
    assert "6,001 characters, and the limit is 6,000" in person.check_message("a" * 6_001).text
    assert relay.bodies == []


def test_half_an_emoji_does_not_stop_a_check(person):
    assert person.check_message(f"{PLAIN} \ud83d").text.startswith("No fallacies found.")


def test_the_sensitivity_is_chosen_in_the_command_or_on_the_answer(person, relay):
    relay.answer_with([finding()])
    strict = person.check("Some text.", sensitivity="strict")
    assert "Only surer ones" not in strict.labels
    eager = person.press(person.press(strict, "Look harder"), "Look harder")
    assert "Sensitivity: eager, which makes more mistakes." in eager.text
    assert "Look harder" not in eager.labels
    assert person.press(eager, "Only surer ones").id == strict.id

    asked = [(body["texts"][0].strip(), body["sensitivity"]) for body in relay.bodies]
    assert asked == [("Some text.", s) for s in ("strict", "balanced", "eager", "balanced")]


def test_a_similar_case_opens_and_closes_in_place(person, relay):
    relay.answer_with([finding(0, cases=[]), finding(1)])
    closed = person.check("Some text.")
    assert closed.labels.count("Similar case") == 1

    opened = person.press(closed, "Similar case")
    assert opened.id == closed.id
    assert "“It sells well, so it works.”\nA fair reply: Sales do not test it." in opened.text
    assert person.press(opened, "Hide similar case").text == closed.text


def test_a_report_reaches_the_admin_once(person, server):
    def reports():
        lines = run_fallax("reports", "list", home=server.home).stdout.splitlines()
        return [json.loads(line)["quote"] for line in lines]

    quote = FALLACIES["appeal_to_popularity"]
    earlier, answer = reports(), person.check(quote)
    assert "A report saves the quote" in answer.text
    person.press(answer, "Report as wrong")
    again = person.press(answer, "Report as wrong")

    assert "Reported as wrong. Thank you." in again.text
    assert not {"Report as wrong", "Share in channel"} & set(again.labels)
    assert sorted(reports()) == sorted([*earlier, quote])


def test_a_findings_details_are_shown(person, relay):
    relay.answer_with([finding(details={"speaker": "*A*", "component": "premise"})])
    answer = person.check("Some text.")
    assert "says so.”\nSpeaker: *A* · Component: premise\n" in answer.text
    assert answer.alive == []


def test_a_chosen_model_is_kept_for_the_answers_buttons(person, relay):
    answer = person.check(FALLACY, model="Debate")
    relay.answer_with([finding()])
    eager = person.press(answer, "Look harder")
    relay.script = None
    person.press(eager, "Report as wrong")

    assert "Model: debate." in answer.text
    assert [body["model"] for body in relay.bodies] == ["debate"] * 3


def test_an_unknown_model_gets_the_list(person, relay):
    answer = person.check(FALLACY, model="banana")
    assert answer.text.startswith("Fallax has no model of that name. It has: ")
    assert "general" in answer.text
    assert relay.bodies == []


@pytest.mark.parametrize("detailed", [False, True])
@pytest.mark.parametrize("filler", ["word ", "*_", "🙂", "a"])
def test_sixty_long_findings_fit_and_the_rest_are_counted(person, relay, filler, detailed):
    long = filler * 3_000
    fields = dict.fromkeys(("quote", "name", "explanation", "question"), long)
    fields["details"] = {"speaker": long} if detailed else {}
    relay.answer_with(
        [finding(n, **fields, cases=[case(long, long)]) for n in range(60)],
        skipped_spans=[{"start": 0, "end": 1}],
    )
    answer = person.check("Some text.", sensitivity="eager")
    assert answer.text.startswith("Found 60 possible fallacies. Showing 1 to 3, with 57 left out.")
    assert answer.text.count("…”") == 3

    fullest = person.press(person.press(answer, "Next"), "Similar case")
    assert "57 more left out." in person.press(fullest, "Share in channel").text
    assert "You shared this" in person.next_message().text


def test_paging_reaches_every_finding(person, relay):
    relay.answer_with(map(finding, range(7)))
    pages = [person.check("Some text.")]
    while "Next" in pages[-1].labels:
        pages.append(person.press(pages[-1], "Next"))

    assert [re.findall(r"Claim (\d)", page.text) for page in pages] == [[*"123"], [*"456"], ["7"]]
    assert "Showing number 7, with 6 left out." in pages[-1].text
    assert "Previous" not in pages[0].labels
    assert person.press(pages[-1], "Previous").text == pages[1].text


def test_buttons_for_findings_that_are_gone_do_nothing(person, relay):
    relay.answer_with(map(finding, range(7)))
    old = person.check("Some text.")
    relay.answer_with([finding(0)])
    new = person.press(old, "Only surer ones")

    assert person.press(old, "Next").text == new.text
    assert person.press(old, "Report as wrong", 2).text == new.text


def test_quoted_text_stays_text(person, relay):
    quote = (
        "@everyone @here <@123456789012345678> <@&1> <#1> <!channel> <t:1:R> :smile: &amp; "
        "**bold** _it_ ~~gone~~ ||secret|| `code` \\*x\\* [click](https://example.com/a_b) "
        "<https://example.com|click> discord.gg/abc"
    )
    relay.answer_with([finding(quote=f"{quote}\n# big\n> more\u202e\n- item", cases=[case(quote)])])
    person.name = "*<!here>* @everyone"

    private = person.press(person.check("Some text."), "Similar case")
    public = person.press(private, "Share in channel")

    for message in (private, public):
        assert f"“{quote} # big > more - item”" in message.text
        assert message.alive == []
    assert public.text.startswith(f"{person.name} shared")


@pytest.mark.parametrize(
    ("typed", "name"),
    [
        ("Straw man", "Straw man"),
        ("strawman fallacy", "Straw man"),
        ("tu_quoque", "Tu quoque"),
        ("slope", "Slippery slope"),
        ("hasty generalisation", "Hasty generalization"),
    ],
)
def test_a_fallacy_is_looked_up_by_name(person, typed, name):
    answer = person.command("fallacies", typed)
    headline, explanation, question = answer.text.splitlines()
    assert (headline, answer.private) == (name, True)
    assert explanation.endswith(".")
    assert re.fullmatch(r"Ask: .+\?", question)


def test_a_vague_or_unknown_name_gets_a_list(person):
    vague = person.command("fallacies", "false").text.splitlines()
    assert vague[:2] == ["Which one do you mean?", "False analogy · False cause · False dilemma"]

    everything = person.command("fallacies").text.splitlines()
    unknown = person.command("fallacies", "banana").text.splitlines()
    assert everything[0] == f"Fallax knows these {everything[1].count('·') + 1} fallacies:"
    assert unknown[0].startswith("Fallax has no fallacy of that name.")
    assert unknown[1] == everything[1]


def test_a_fallacy_that_only_another_model_knows_can_be_looked_up(person):
    assert person.command("fallacies", "slogan").text.startswith("Slogan")
