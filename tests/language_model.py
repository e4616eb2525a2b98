"""A stand-in for an OpenAI-compatible chat endpoint, on loopback.

with language_model() as model, running_server(home, **model.environment) as server:
    model.reply = lambda request: "Rain is not the only cause of wet streets."
"""

import json
from contextlib import contextmanager
from dataclasses import dataclass, field

from loopback import serving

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


class LanguageModel:
    """`reply` takes a Request, and returns the answer's text or a Raw."""

    def __init__(self):
        self.reset()

    def reset(self):
        self.reply, self.requests = echo, []

    def respond(self, sent):
        reply = self._reply_to(sent)
        if not isinstance(reply, Raw):
            choice = {"message": {"role": "assistant", "content": reply}, "finish_reason": "stop"}
            reply = Raw(200, json.dumps({"object": "chat.completion", "choices": [choice]}))
        return reply.status, reply.headers, reply.body.encode()

    def _reply_to(self, sent):
        if sent.path != "/v1/chat/completions":
            return Raw(404, "Not Found")
        if (key := sent.headers["Authorization"]) != f"Bearer {KEY}":
            return Raw(401, json.dumps({"error": {"message": f"Incorrect key: {key}"}}))
        self.requests.append(request := Request(json.loads(sent.body)))
        return self.reply(request)


@contextmanager
def language_model():
    model = LanguageModel()
    with serving(model.respond) as port:
        model.url = f"http://127.0.0.1:{port}/v1"
        model.environment = {
            "FALLAX_LLM_URL": model.url,
            "FALLAX_LLM_MODEL": "stand-in",
            "FALLAX_LLM_KEY": KEY,
        }
        yield model
