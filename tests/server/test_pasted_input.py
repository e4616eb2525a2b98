"""What people really paste into the try-it page."""

import pytest
from playwright.sync_api import expect, sync_playwright
from support import require_program


@pytest.fixture(scope="module")
def page():
    with sync_playwright() as playwright:
        chromium = require_program("chromium", package="chromium")
        offline = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
        yield playwright.chromium.launch(executable_path=chromium, args=[offline]).new_page()


def test_a_key_in_curly_quotes_is_not_taken_for_a_server_that_is_down(page, keyed_server):
    page.goto(keyed_server.url)
    page.get_by_label("API key").fill("“fallax_key”")
    page.get_by_role("button", name="Try an example").click()
    expect(page.get_by_role("status")).to_contain_text("odd character", timeout=30_000)


def test_a_parent_that_a_data_frame_wrote_as_a_float_is_found(page, server):
    page.goto(server.url)
    page.get_by_role("tab", name="Thread").click()
    posts = '[{"id": 10, "text": "It is."}, {"id": 20, "parent": 10.0, "text": "No."}]'
    page.get_by_label("A thread's URL").fill(posts)
    with page.expect_request("**/v1/threads") as sent:
        page.get_by_role("button", name="Analyse").click()
    assert sent.value.post_data_json["posts"][1] == {"id": "20", "parent": "10", "text": "No."}
