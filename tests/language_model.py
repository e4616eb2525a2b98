"""A stand-in for an OpenAI-compatible chat endpoint, on loopback.

with language_model() as model, running_server(home, **model.environment) as server:
    model.reply = lambda request: "Rain is not the only cause of wet streets."
"""

import json
import threading
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

KEY = "sk-stand-in-7c1f09e2"


@dataclass
class Request:
    body: dict

    @property
    def question(self):
        return self.body["messages"][-1]["content"]

    @property
    def argument(self):
        return self.question.partition("Argument: ")[2]


@dataclass
class Raw:
    """Any other response than a completion."""

    status: int
    body: str = ""
    headers: dict = field(default_factory=dict)


def echo(request):
    """Names the first word of the task, and the text."""
    return f"{request.question.split()[0]}: {request.argument}"


class LanguageModel(ThreadingHTTPServer):
    """`reply` takes a Request, and returns the answer's text or a Raw."""

    request_queue_size = 64

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.environment = {
            "FALLAX_LLM_URL": self.url,
            "FALLAX_LLM_MODEL": "stand-in",
            "FALLAX_LLM_KEY": KEY,
        }
        self.reset()

    def reset(self):
        self.reply, self.requests = echo, []


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = Request(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
        reply = self._reply(request)
        if not isinstance(reply, Raw):
            choice = {"message": {"role": "assistant", "content": reply}, "finish_reason": "stop"}
            reply = Raw(200, json.dumps({"object": "chat.completion", "choices": [choice]}))
        with suppress(ConnectionError):
            self.send_response(reply.status)
            for name, value in {
                "Content-Length": len(reply.body.encode()),
                **reply.headers,
            }.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(reply.body.encode())

    def _reply(self, request):
        if self.path != "/v1/chat/completions":
            return Raw(404, "Not Found")
        if (sent := self.headers["Authorization"]) != f"Bearer {KEY}":
            return Raw(401, json.dumps({"error": {"message": f"Incorrect key: {sent}"}}))
        self.server.requests.append(request)
        return self.server.reply(request)

    def log_message(self, *arguments):
        pass


@contextmanager
def language_model():
    with LanguageModel() as model:
        threading.Thread(target=model.serve_forever, args=[0.05], daemon=True).start()
        try:
            yield model
        finally:
            model.shutdown()
