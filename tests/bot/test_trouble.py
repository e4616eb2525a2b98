"""Slow and broken servers, repeated deliveries, eager users and dropped connections."""

import socket
import ssl
import subprocess
import time

import pytest
from aiohttp import web
from samples import FALLACY, PLAIN
from support import require_program

from bot.findings import finding
from bot.loopback import PATIENCE, Relay
from bot.slack_stand_in import Slack
from bot.stand_in import running_bot


def held_check(person, relay):
    relay.hold()
    delivery = person.send_command("fallacy", FALLACY)
    assert relay.arrived.wait(PATIENCE)
    return delivery


def test_the_acknowledgement_does_not_wait_for_the_server(person, relay):
    held_check(person, relay)
    assert person.acknowledgements.get(timeout=PATIENCE).acknowledged
    assert person.inbox.empty()

    relay.released.set()
    assert FALLACY in person.next_message().text


def test_a_repeated_delivery_gets_one_reply(bot, person, relay):
    relay.answer_with([finding()])
    delivery = person.send_command("fallacy", "First.")
    person.next_message()

    bot.platform.deliver(delivery)
    person.check("Second.")

    assert [body["texts"] for body in relay.bodies] == [["First."], ["Second."]]
    assert delivery.replies == 1


@pytest.mark.parametrize("kind", [Slack])
def test_slack_hears_that_a_repeat_arrived_so_that_it_stops_retrying(bot, person):
    bot.platform.deliver(person.send_command("fallacy"))
    first, second = (person.acknowledgements.get(timeout=PATIENCE) for _ in range(2))
    assert first is not second


def test_one_user_gets_one_request_at_a_time_and_holds_up_nobody(bot, person, relay):
    held_check(person, relay)
    assert "still working on your last request" in person.check(PLAIN).text

    other = bot.platform.person()
    held_check(other, relay)
    relay.released.set()
    assert FALLACY in other.next_message().text
    assert FALLACY in person.next_message().text
    assert len(relay.bodies) == 2


@pytest.mark.parametrize(
    ("script", "reply", "hint"),
    [
        (lambda _: web.Response(status=503), "is busy", "answered 503"),
        (lambda _: web.Response(status=429), "is busy", "answered 429"),
        (lambda _: web.Response(status=500, text=FALLACY), "could not answer", "answered 500"),
        (lambda _: web.Response(text="<html>"), "could not answer", "Check FALLAX_URL"),
        (lambda _: web.Response(status=308), "could not answer", "where it redirects"),
        (lambda request: request.transport.close() or web.Response(), "cannot be reached", "serve"),
    ],
    ids=["overloaded", "limited", "broken", "not-fallax", "redirects", "hangs-up"],
)
def test_a_failing_server_gets_a_short_reply_and_one_log_line(
    bot, person, relay, script, reply, hint
):
    log, relay.script = bot.log, script

    answer = person.check(FALLACY)

    assert answer.private
    assert reply in answer.text
    [line] = bot.logged_since(log)
    assert hint in line
    assert "library" not in line
    relay.reset()
    assert FALLACY in person.check(FALLACY).text


def test_a_short_retry_after_is_waited_out_and_a_long_one_is_passed_on(person, relay):
    times = []

    def busy_once(_):
        times.append(time.monotonic())
        return None if times[1:] else web.Response(status=429, headers={"Retry-After": "1"})

    relay.script = busy_once
    assert FALLACY in person.check(FALLACY).text
    assert times[1] - times[0] >= 1

    relay.reset()
    relay.script = lambda _: web.Response(status=429, headers={"Retry-After": "290"})
    assert person.check(FALLACY).text == "The Fallax server is busy. Try again in 5 minutes."
    assert len(relay.bodies) == 1


def test_a_failed_press_leaves_the_answer_usable(person, relay):
    answer = person.check(FALLACY)
    relay.script = lambda _: web.Response(status=503)

    for label in ("Report as wrong", "Look harder"):
        notice = person.press(answer, label)
        assert notice.private
        assert notice.id != answer.id
        assert "is busy" in notice.text
    unchanged = person.press(answer, "Similar case")
    assert "Report as wrong" in unchanged.labels
    assert "Sensitivity: balanced." in unchanged.text


def test_an_unforeseen_error_gets_a_reply_and_is_logged_without_its_message(bot, person):
    answer, log = person.check(FALLACY), bot.log
    _, button = answer.buttons[0]
    for key in {"custom_id", "action_id"} & set(button):
        button[key] += "private words"

    assert "Something went wrong" in person.press(answer, "Similar case").text
    logged = "\n".join(bot.logged_since(log))
    assert logged.endswith("ValueError")
    assert "private words" not in logged


def test_ordinary_use_logs_nothing(bot, person):
    log = bot.log
    person.press(person.check_message(FALLACY), "Share in channel")
    person.next_message()
    assert bot.logged_since(log) == []


def test_the_bot_reconnects_when_told_to(bot, person):
    answer = person.check(FALLACY)
    bot.platform.ask_to_reconnect()
    bot.platform.connections.get(timeout=PATIENCE)
    assert "A similar case" in person.press(answer, "Similar case").text


def test_a_server_that_is_down_does_not_stop_the_bot_from_starting(platform, tmp_path):
    with socket.socket() as not_listening:
        not_listening.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{not_listening.getsockname()[1]}"
        with running_bot(platform, url, tmp_path) as bot:
            assert "cannot be reached" in platform.person().check(FALLACY).text
            assert "cannot be reached" in platform.person().command("fallacies").text
            assert ["`fallax serve`" in line for line in bot.log] == [True] * 3

            bot.process.terminate()
            status, log = bot.wait_for_exit()
            assert status == 0
            assert "ERROR" not in log


@pytest.mark.parametrize("kind", [Slack])
def test_https_to_a_server_without_tls_is_explained(platform, relay, tmp_path):
    with running_bot(platform, relay.url.replace("http", "https"), tmp_path) as bot:
        assert "FALLAX_URL starts with http://" in bot.log[0]


@pytest.mark.parametrize("kind", [Slack])
def test_a_certificate_of_ones_own_is_explained_and_can_be_trusted(platform, server, tmp_path):
    pem, proxy = tmp_path / "proxy.pem", Relay(server.url)
    options = "req -x509 -nodes -newkey rsa:2048 -subj /CN=a -addext subjectAltName=IP:127.0.0.1"
    openssl = require_program("openssl", package="openssl")
    subprocess.run([openssl, *options.split(), "-keyout", pem, "-out", pem], check=True)
    proxy.tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    proxy.tls.load_cert_chain(pem)
    with proxy:
        with running_bot(platform, proxy.url, tmp_path) as bot:
            assert "set SSL_CERT_FILE" in bot.log[0]
        with running_bot(platform, proxy.url, tmp_path, SSL_CERT_FILE=str(pem)):
            assert FALLACY in platform.person().check(FALLACY).text


@pytest.mark.parametrize("kind", [Slack])
def test_the_key_is_sent_and_a_refused_one_is_explained(platform, keyed_server, tmp_path):
    key = keyed_server.create_key()
    with running_bot(platform, keyed_server.url, tmp_path, FALLAX_KEY=key):
        assert FALLACY in platform.person().check(FALLACY).text

    with running_bot(platform, keyed_server.url, tmp_path, FALLAX_KEY=f"{key}x") as bot:
        log = bot.log
        assert "refused this bot's key" in platform.person().check(FALLACY).text
        [line] = bot.logged_since(log)
        assert "wrong or revoked. Set FALLAX_KEY" in line
        assert key not in line
