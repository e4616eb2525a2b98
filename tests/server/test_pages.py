"""The try-it page and the API docs, in Chromium."""

import json

import pytest
from language_model import language_model
from playwright.sync_api import expect, sync_playwright
from samples import FALLACIES, FALLACY, GERMAN, INSULT, PLAIN, RECIPE
from support import PATIENCE_SECONDS, require_program, running_server


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=require_program("chromium", package="chromium"),
            args=["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"],
        )


@pytest.fixture
def page(browser):
    page, errors = browser.new_page(), []
    page.set_default_timeout(PATIENCE_SECONDS * 1000)
    page.on("pageerror", lambda error: errors.append(error))
    yield page
    page.close()
    assert errors == []


def submit(page, text):
    page.get_by_label("Text to check").fill(text)
    page.get_by_role("button", name="Check").click()


def test_pasted_text_is_highlighted_and_stays_text(page, server):
    text = f"😀𝐁 <img src=x onerror=alert(1)> {PLAIN}\n\n{RECIPE} {FALLACY}"
    page.goto(server.url)
    submit(page, text)
    expect(page.locator("#reading mark")).to_have_text([FALLACY])
    assert page.locator("#reading").text_content() == text
    page.locator("#reading mark").click()
    expect(page.locator(".card")).to_be_focused()
    expect(page.locator(".card")).to_contain_text("Possible slippery slope")


def test_the_example_has_a_few_highlights(page, server):
    page.goto(server.url)
    page.get_by_role("button", name="Try an example").click()
    expect(page.get_by_role("status")).to_contain_text("possible fallacies")


@pytest.mark.parametrize(
    ("text", "message"),
    [(RECIPE, "No fallacies found"), (GERMAN, "not in English"), ("", "no text")],
)
def test_other_outcomes_are_said_plainly(page, server, text, message):
    page.goto(server.url)
    submit(page, text)
    expect(page.get_by_role("status")).to_contain_text(message)
    expect(page.locator("#result")).to_be_hidden()


def test_it_asks_for_a_key_when_the_server_needs_one(page, keyed_server):
    page.goto(keyed_server.url)
    submit(page, FALLACY)
    page.get_by_label("API key").fill(keyed_server.create_key())
    submit(page, FALLACY)
    expect(page.locator("#reading mark")).to_have_text([FALLACY])


def test_the_api_docs_show_each_route(page, server):
    page.goto(f"{server.url}/docs")
    expect(page.locator(".operation", has_text="POST /v1/analyze")).to_contain_text("confidence")


def open_thread_tab(page, server):
    page.goto(server.url)
    page.get_by_role("tab", name="Thread").click()


def test_the_example_thread_is_drawn_offered_as_a_file_and_then_deleted(page, server):
    messages = []
    page.on("console", lambda message: messages.append(message))
    open_thread_tab(page, server)
    with page.expect_response(lambda r: r.request.method == "DELETE") as deleted:
        page.get_by_role("button", name="Try an example").click()
    assert deleted.value.ok
    expect(page.get_by_role("status")).to_have_text("Read 12 posts.")
    page.locator(".picture a", has_text="close this bridge").click()
    expect(page.locator(".post:target")).to_contain_text("Possible slippery slope")
    expect(page.get_by_role("button", name="Write a counterargument")).to_have_count(0)
    assert [message.text for message in messages if message.type == "error"] == []
    with page.expect_download() as download:
        page.get_by_role("link", name="Download the report").click()
    page.goto("about:blank")
    page.set_content(download.value.path().read_text())
    expect(page.locator(".post")).to_have_count(12)


def test_a_chosen_file_is_read_with_the_ticked_scheme_and_stays_text(page, server):
    hostile = "</svg><img src=x onerror=alert(1)>"
    posts = [
        {"id": 2**62, "parent": None, "text": f"{PLAIN} {hostile}", "author": hostile},
        {"id": 2**62 + 1, "parent": 2**62, "text": "No, it did not.", "stance": "deny"},
    ]
    saved = json.dumps(posts, indent=1).replace("\n", "\r\n").encode("utf-8-sig")
    open_thread_tab(page, server)
    page.get_by_text("Scheme:").click()
    page.get_by_label("The claim attacks denials").check()
    with page.expect_file_chooser() as chooser:
        page.get_by_role("button", name="Choose a file").click()
    chooser.value.set_files({"name": "a.json", "mimeType": "application/json", "buffer": saved})
    expect(page.locator("#post-1 h3")).to_contain_text("defeated")
    expect(page.locator("#post-0 .words")).to_have_text(posts[0]["text"])
    expect(page.locator("#report img")).to_have_count(0)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Just words", "neither a URL nor JSON"),
        ('[{"id": "1", "text": "a", "replies": [{"id": "2"}]}]', "flat list of posts"),
        ('[{"id": "1", "text": "a"}, {"id": "2", "text": "b"}]', "both have no parent"),
        ("https://example.invalid/thread", "Bluesky"),
    ],
)
def test_a_bad_thread_is_explained(page, server, text, message):
    open_thread_tab(page, server)
    page.get_by_label("A thread's URL").fill(text)
    page.get_by_role("button", name="Analyse").click()
    expect(page.get_by_role("status")).to_contain_text(message)
    expect(page.get_by_role("progressbar")).to_be_hidden()


def test_a_busy_server_is_asked_again(page, server):
    page.route(
        "**/v1/analyze",
        lambda route: route.fulfill(status=429, headers={"Retry-After": "1"}),
        times=1,
    )
    page.goto(server.url)
    submit(page, FALLACY)
    expect(page.locator("#reading mark")).to_have_text([FALLACY])


def test_the_debate_model_can_be_chosen_and_its_details_are_shown(page, server):
    page.goto(server.url)
    page.get_by_label("Model").select_option("debate")
    page.get_by_label("Sensitivity").select_option("eager")
    submit(page, "".join(f"NORTH: {text}\n\n" for text in (INSULT, *FALLACIES.values())))
    expect(page.locator(".card .details").first).to_contain_text("Speaker NORTH")


def test_a_counterargument_is_offered_with_where_the_quote_will_go(page, tmp_path):
    with language_model() as model, running_server(tmp_path, **model.environment) as server:
        model.reply = lambda request: "One hour is <b>not</b> every hour."
        page.goto(server.url)
        submit(page, f"{PLAIN}\n\n{FALLACY}")
        expect(page.locator(".card")).to_contain_text("This sends the quote to 127.0.0.1.")
        assert model.requests == []
        page.get_by_role("button", name="Write a counterargument").click()
        expect(page.locator(".card")).to_contain_text("One hour is <b>not</b> every hour.")
        assert [request.argument for request in model.requests] == [FALLACY]
