"""The try-it page and the API docs, in Chromium."""

import pytest
from playwright.sync_api import expect, sync_playwright
from samples import FALLACY, GERMAN, PLAIN, RECIPE
from support import require_program

expect.set_options(timeout=30_000)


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
