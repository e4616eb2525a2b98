"""Loopback servers for the tests: a web site, and a recording relay to the real Fallax server."""

import json
import math
import threading
import time
from dataclasses import dataclass

STYLE = "<style>body { max-width: 640px; margin: 40px auto; font: 18px/1.6 serif }</style>"


def mark_the_last_words(text, findings):
    """An edit for the relay, which tries offsets on texts in which the model finds nothing."""
    quote = " ".join(text.split(" ")[-6:]).lstrip()
    place = {"start": len(text) - len(quote), "end": len(text), "quote": quote}
    wording = dict.fromkeys(("fallacy", "name", "explanation", "question"), "test")
    if not findings:
        findings.append({**place, **wording, "confidence": 0.5, "cases": []})


class Site:
    port = None

    def __init__(self):
        self.pages = {}

    def add(self, body, host="news.test", headers=None):
        return self.add_document(f"<!doctype html><title>News</title>{STYLE}{body}", host, headers)

    def add_document(self, html, host="news.test", headers=None):
        path = f"/private-path-{len(self.pages)}"
        self.pages[path] = (headers or {}, html.encode())
        return f"http://{host}:{self.port}{path}"

    def respond(self, request):
        headers, body = self.pages.get(request.path, ({}, b""))
        return 200 if body else 404, {"content-type": "text/html; charset=utf-8", **headers}, body


@dataclass
class Exchange:
    path: str
    headers: dict
    sent: dict
    reply: dict


class Relay:
    """Replies to /v1/analyze wait while `flowing` is clear. `edit` may change their findings.

    `intercept(request)` may give a status, headers and JSON to answer with in the server's place.
    """

    port = None

    def __init__(self, client):
        self.client = client
        self.flowing = threading.Event()
        self.reset()

    def reset(self):
        self.exchanges = []
        self.edit = lambda text, findings: None
        self.intercept = lambda request: None
        self.flowing.set()

    @property
    def analyses(self):
        return [exchange for exchange in self.exchanges if exchange.path == "/v1/analyze"]

    @property
    def texts(self):
        return [text for exchange in self.analyses for text in exchange.sent["texts"]]

    @property
    def findings(self):
        results = [result for exchange in self.analyses for result in exchange.reply["results"]]
        return [finding for result in results for finding in result["findings"]]

    def refuse(self, path, retry_after, count=math.inf):
        """Answers 429 `count` times, or until `admit`. Gives the times at which it was asked."""
        times = []
        self._refusals = count

        def intercept(request):
            if request.path == path:
                times.append(time.monotonic())
                return len(times) <= self._refusals and (429, {"retry-after": retry_after}, {})
            return None

        self.intercept = intercept
        return times

    def admit(self):
        self._refusals = 0

    def context_of(self, text):
        contexts = [context for exchange in self.analyses for context in exchange.sent["contexts"]]
        return contexts[self.texts.index(text)]

    def respond(self, request):
        headers = {name.lower(): value for name, value in request.headers.items()}
        del headers["host"]
        body = request.body
        if answer := self.intercept(request):
            return *answer[:2], json.dumps(answer[2]).encode()
        exchanges = self.exchanges
        response = self.client.request(request.command, request.path, headers=headers, content=body)
        kept = {name: value for name, value in response.headers.items() if name != "content-length"}
        if "json" not in response.headers.get("content-type", ""):
            return response.status_code, kept, response.content
        reply = response.json()
        exchange = Exchange(request.path, headers, json.loads(body or "{}"), reply)
        exchanges.append(exchange)
        if request.path == "/v1/analyze":
            for text, result in zip(exchange.sent["texts"], reply.get("results", []), strict=False):
                self.edit(text, result["findings"])
            self.flowing.wait()
        return response.status_code, kept, json.dumps(reply).encode()
