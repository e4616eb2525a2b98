"""The card's button, with the real server before a stand-in for the language model."""

import json

from loopback import serving
from samples import FALLACY, PLAIN
from support import running_server

BUTTON = "Write a counterargument"
WRITTEN = "An hour less is <b>not</b> a closure."


def test_it_is_not_offered_unless_the_server_names_a_host(browser, scanned, open_card, relay):
    card = open_card(scanned(f"<p>{FALLACY}</p>"))
    browser.until(lambda: {"host": None} in [exchange.reply for exchange in relay.exchanges])
    assert not card.find("button", BUTTON)


def test_the_card_says_where_the_quote_goes_and_who_answered(browser, scanned, open_card, tmp_path):
    prompts = []

    def language_model(request):
        prompts.append(request.body.decode())
        choice = {"message": {"content": WRITTEN}, "finish_reason": "stop"}
        return 200 if prompts[1:] else 400, {}, json.dumps({"choices": [choice]}).encode()

    with (
        serving(language_model) as port,
        running_server(
            tmp_path, FALLAX_LLM_URL=f"http://localhost:{port}/v1", FALLAX_LLM_MODEL="test"
        ) as server,
    ):
        browser.configure(server=server.url)
        page = scanned(f"<p>{PLAIN}</p><p>{FALLACY}</p>")
        card = open_card(page)
        card.wait_for_text("to a language model at localhost.")
        assert prompts == []

        card.click(BUTTON)
        card.wait_for_text("Not written. The server said: ")
        card.click(BUTTON)
        card.wait_for_text(WRITTEN)

    assert card.find("StaticText", "Written by a language model at localhost.")
    assert card.box(card.card())[3] <= page.evaluate("innerHeight")
    assert FALLACY in prompts[-1]
    assert PLAIN not in prompts[-1]
