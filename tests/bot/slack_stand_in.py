"""Slack's Socket Mode and response URLs, for an app made from the shipped manifest."""

import html
import json
import re
from importlib.resources import files

from aiohttp import web
from slack_sdk.errors import SlackObjectFormationError
from slack_sdk.models.blocks import Block

from bot.stand_in import Delivery, Message, Person, StandIn, numbers, over, units

MANIFEST = json.loads(files("fallax_bot").joinpath("slack_manifest.json").read_text("utf-8"))


class SlackPerson(Person):
    """With `encoded`, the text goes as it is, and so may hold real mentions and links."""

    enterprise = None

    def send_command(self, name, text="", sensitivity=None, model=None, encoded=False):
        assert f"/{name}" in [entry["command"] for entry in MANIFEST["features"]["slash_commands"]]
        text = text if encoded else html.escape(text, quote=False)
        text = f"model:{model} {text}" if model else text
        payload = {
            "command": f"/{name}",
            "text": f"{sensitivity}: {text}" if sensitivity else text,
            "team_id": self.place,
            "enterprise_id": self.enterprise,
            "user_id": f"U{self.id}",
            "user_name": self.name,
            "channel_id": "C1",
        }
        return self._send("slash_commands", payload)

    def send_message_action(self, text, encoded=False, **fields):
        [shortcut] = MANIFEST["features"]["shortcuts"]
        text = text if encoded else html.escape(text, quote=False)
        message = {"type": "message", "user": "U2", "ts": "200.2", "text": text, **fields}
        return self._interact(
            "message_action", callback_id=shortcut["callback_id"], message=message
        )

    def send_press(self, message, button):
        container = {"type": "message", "message_ts": message.id, "is_ephemeral": message.private}
        return self._interact("block_actions", message, actions=[button], container=container)

    def _interact(self, kind, pressed=None, **fields):
        payload = {
            "type": kind,
            "team": {"id": self.place},
            "enterprise": self.enterprise and {"id": self.enterprise},
            "user": {"id": f"U{self.id}", "username": self.name},
            "channel": {"id": "C1"},
        }
        return self._send("interactive", payload | fields, pressed)

    def _send(self, kind, payload, pressed=None):
        trigger = str(next(numbers))
        url = f"{self.platform.url}/hooks/interaction-secret/{trigger}"
        event = {"type": kind, "payload": payload | {"trigger_id": trigger, "response_url": url}}
        delivery = self.platform.deliveries[trigger] = Delivery(self, event, pressed)
        self.platform.deliver(delivery)
        return delivery


class Slack(StandIn):
    """It has no Web API beyond opening a socket, so the bot can have no use for a bot token."""

    name, token_variable, token = "slack", "SLACK_APP_TOKEN", "xapp-test-secret"
    place, other_place = "T00000001", "T00000002"

    def __init__(self):
        super().__init__()
        self._envelopes = {}

    def person(self, place=place):
        return SlackPerson(self, place)

    def deliver(self, delivery):
        envelope = str(next(numbers))
        self._envelopes[envelope] = Delivery(delivery.person, delivery.event)
        self.run(self.socket.send_json(delivery.event | {"envelope_id": envelope}))

    def ask_to_reconnect(self):
        self.run(self.socket.send_json({"type": "disconnect", "reason": "refresh_requested"}))

    def routes(self):
        return [
            web.post("/api/apps.connections.open", self._open),
            web.get("/socket", self._socket),
            web.post("/hooks/interaction-secret/{trigger}", self._respond),
        ]

    async def _open(self, request):
        self.requests += 1
        if request.headers.get("Authorization") != f"Bearer {self.token}":
            return web.json_response({"ok": False, "error": "invalid_auth"})
        return web.json_response({"ok": True, "url": self.url.replace("http", "ws") + "/socket"})

    async def _socket(self, request):
        self.socket = socket = web.WebSocketResponse()
        await socket.prepare(request)
        await socket.send_json({"type": "hello"})
        self.connections.put(socket)
        async for frame in socket:
            self.acknowledge(self._envelopes[frame.json()["envelope_id"]])
        return socket

    async def _respond(self, request):
        delivery, body = self.deliveries[request.match_info["trigger"]], await request.json()
        delivery.replies += 1
        if not self.accept(delivery, _problems(body) + over({"replies": (delivery.replies, 5)})):
            return web.Response(status=400, text="invalid_blocks")
        if self.refuse_replies:
            self.refuse_replies = False
            return web.Response(status=404, text="expired_url")
        # After a press, replacing is the default, and it cannot change who sees the message.
        if (old := delivery.pressed) and body.get("replace_original", True):
            number, private, thread = old.id, old.private, old.thread
        else:
            number, thread = str(next(numbers)), body.get("thread_ts")
            private = body.get("response_type") != "in_channel"
        delivery.person.inbox.put(_shown(number, body, private, thread))
        return web.Response(text="ok")


def _walk(nodes):
    for node in nodes:
        yield node
        yield from _walk(node.get("elements", []))
        if isinstance(node.get("text"), dict):
            yield node["text"]


def _problems(body):
    blocks = body["blocks"]
    # The total is undocumented: it is where others have seen Slack refuse a message.
    size = units(json.dumps(blocks, ensure_ascii=False))
    problems = over({"blocks": (len(blocks), 50), "total": (size, 13_200)})
    problems += over({"text": (units(body["text"]), 40_000)})
    for node in _walk(blocks):
        if "elements" in node:
            most = {"context": 10, "actions": 25}.get(node["type"], 1_000)
            problems += over({node["type"]: (len(node["elements"]), most)})
        elif node["type"] == "button":
            problems += over({"label": (units(node["text"]["text"]), 75)})
            problems += over({"action_id": (len(node["action_id"]), 255)})
            problems += over({"value": (len(node.get("value", " ")), 2_000)})
        elif "text" in node:
            problems += over({node["type"]: (units(node["text"]), 3_000)})
    try:
        for block in Block.parse_all(blocks):
            block.to_dict()
    except SlackObjectFormationError as error:
        problems.append(str(error))
    return problems


def _shown(number, body, private, thread):
    nodes, lines = list(_walk(body["blocks"])), []
    for node in nodes:
        if node["type"] in ("rich_text_section", "rich_text_quote", "context"):
            lines.append("".join(element["text"] for element in node["elements"]))
    inert = {"rich_text", "rich_text_section", "rich_text_quote", "text", "plain_text"}
    layout = {"divider", "context", "actions", "button"}
    alive = [node["type"] for node in nodes if node["type"] not in inert | layout]
    alive += re.findall("<[^>]*>", body["text"])
    buttons = [(node["text"]["text"], node) for node in nodes if node["type"] == "button"]
    return Message(number, "\n".join(lines), buttons, private, alive, thread)
