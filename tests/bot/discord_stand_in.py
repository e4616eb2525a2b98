"""Discord's gateway and interaction endpoints, with the limits in its documentation."""

import json
import re

from aiohttp import web

from bot.stand_in import Delivery, Message, Person, StandIn, numbers, over, units

APPLICATION = "400000000000000001"
EPHEMERAL, COMPONENTS_V2 = 1 << 6, 1 << 15
SEND_MESSAGES, SEND_IN_THREADS, USE_EXTERNAL_APPS = 1 << 11, 1 << 38, 1 << 50
ROW, BUTTON, TEXT, FILE = 1, 2, 10, 13

_ESCAPED = re.compile(r"\\([^0-9A-Za-z\s])")
_OWN_MARKUP = re.compile(r"^> |^-# |^\*\*((?:\\.|[^\\*\n])+)\*\*", re.MULTILINE)
_ALIVE = re.compile(r"[*_~|`]|<[@#:ta/]|\]\(|\w://|\.gg/|@everyone|@here|:\w+:|^[#>-]", re.M)


def user(number, name):
    return {"id": number, "username": name, "discriminator": "0", "avatar": None}


_BOT = user(APPLICATION, "Fallax")


def _message(number, **fields):
    blank = {"type": 0, "content": "", "mentions": []}
    return {"id": number, "channel_id": "1", "author": _BOT, **blank, **fields}


def _json(body, status=200):
    # discord.py parses nothing whose content type has a charset.
    return web.Response(
        body=json.dumps(body).encode(), status=status, content_type="application/json"
    )


def _error(status, code):
    return _json({"code": code, "message": "Refused"}, status)


class DiscordPerson(Person):
    permissions = SEND_MESSAGES | SEND_IN_THREADS | USE_EXTERNAL_APPS
    installed_by_user = False
    in_thread = False
    attachment_limit = 10 * 2**20

    def send_command(self, name, /, text="", kind=2, **values):
        command = self.platform.commands[name]
        declared = [option["name"] for option in command["options"]]
        values |= {declared[0]: text} if text else {}
        assert set(values) <= set(declared)
        options = [
            {"name": key, "type": 3, "value": value, "focused": kind == 4}
            for key, value in values.items()
        ]
        return self._interact(kind, {"id": "1", "name": name, "type": 1, "options": options})

    def autocomplete(self, name, typed, option="name"):
        declared = {option["name"]: option for option in self.platform.commands[name]["options"]}
        assert declared[option]["autocomplete"]
        self.send_command(name, kind=4, **{option: typed})
        return self.next_message()

    def send_message_action(self, text, **fields):
        [name] = [name for name, c in self.platform.commands.items() if c["type"] == 3]
        resolved = {"messages": {"7": _message("7", content=text, **fields)}}
        data = {"id": "2", "name": name, "type": 3, "target_id": "7", "resolved": resolved}
        return self._interact(2, data)

    def send_press(self, message, button):
        data = {"custom_id": button["custom_id"], "component_type": BUTTON}
        return self._interact(3, data, message)

    def _interact(self, kind, data, pressed=None):
        number, profile = str(next(numbers)), user(self.id, self.name)
        event = {
            "id": number,
            "token": f"interaction-secret-{number}",
            "type": kind,
            "data": data,
            "version": 1,
            "application_id": APPLICATION,
            "attachment_size_limit": self.attachment_limit,
            "authorizing_integration_owners": (
                {"1": self.id} if self.installed_by_user else {"0": self.place or "0"}
            ),
        }
        if self.place:
            member = {"user": profile, "roles": [], "flags": 0, "permissions": self.permissions}
            event |= {"guild_id": self.place, "member": member, "channel": self._channel()}
        else:
            event |= {"user": profile, "channel": {"id": "1", "type": 1}}
        if pressed:
            event["message"] = _message(pressed.id, flags=EPHEMERAL | COMPONENTS_V2)
        delivery = self.platform.deliveries[event["token"]] = Delivery(self, event, pressed)
        self.platform.deliver(delivery)
        return delivery

    def _channel(self):
        channel = {"id": "1", "name": "general", "type": 0, "position": 0}
        if not self.in_thread:
            return channel
        state = {"archived": False, "auto_archive_duration": 60, "archive_timestamp": None}
        counts = dict.fromkeys(("parent_id", "owner_id", "message_count", "member_count"), 2)
        return channel | counts | {"type": 11, "thread_metadata": state}


class Discord(StandIn):
    name, token_variable, token = "discord", "DISCORD_TOKEN", "discord-test-secret"
    place, other_place = "500000000000000001", "500000000000000002"
    endpoint_url = None
    close_code = None
    expired = False

    def person(self, place=place):
        return DiscordPerson(self, place)

    def deliver(self, delivery):
        self.run(self._dispatch("INTERACTION_CREATE", delivery.event))

    def ask_to_reconnect(self):
        self.run(self.socket.send_json({"op": 7, "d": None}))

    def routes(self):
        return [
            web.get("/gateway", self._gateway),
            web.get("/api/users/@me", self._current_user),
            web.get("/api/oauth2/applications/@me", self._application),
            web.put(f"/api/applications/{APPLICATION}/commands", self._register),
            web.post("/api/interactions/{id}/{token}/callback", self._callback),
            web.patch("/api/webhooks/{application}/{token}/messages/@original", self._reply),
            web.post("/api/webhooks/{application}/{token}", self._reply),
        ]

    async def _dispatch(self, name, data):
        await self.socket.send_json({"op": 0, "t": name, "s": next(numbers), "d": data})

    async def _gateway(self, request):
        self.socket = socket = web.WebSocketResponse()
        await socket.prepare(request)
        await socket.send_json({"op": 10, "d": {"heartbeat_interval": 41_250}})
        async for frame in socket:
            match frame.json():
                case {"op": 1}:
                    await socket.send_json({"op": 11})
                case {"op": 2} if self.close_code:
                    await socket.close(code=self.close_code)
                # The bot needs no intents, so asking for any is a violation.
                case {"op": 2, "d": {"token": self.token, "intents": 0}}:
                    await self._dispatch("READY", self._ready())
                    self.connections.put(socket)
                case {"op": 6, "d": {"token": self.token}}:
                    await self._dispatch("RESUMED", {})
                    self.connections.put(socket)
                case unexpected:
                    self.violations.append(f"gateway frame {unexpected}")
                    await socket.close(code=4014)
        return socket

    def _ready(self):
        resume = self.url.replace("http", "ws") + "/gateway"
        return {"user": _BOT, "guilds": [], "session_id": "1", "resume_gateway_url": resume}

    async def _current_user(self, request):
        self.requests += 1
        known = request.headers["Authorization"] == f"Bot {self.token}"
        return _json(_BOT) if known else _error(401, 0)

    async def _application(self, _):
        blank = dict.fromkeys(("description", "icon", "bot_public", "bot_require_code_grant"))
        named = {"id": APPLICATION, "name": "Fallax", "owner": _BOT, "verify_key": ""}
        return _json(blank | named | {"interactions_endpoint_url": self.endpoint_url})

    async def _register(self, request):
        commands = await request.json()
        self.commands = {command["name"]: command for command in commands}
        for command in commands:
            for part in (command, *command.get("options", [])):
                limits = {"name": (units(part["name"]), 32)}
                if command["type"] == 1:
                    limits["description"] = (units(part["description"]), 100)
                    limits["max_length"] = (part.get("max_length", 1), 6_000)
                self.violations += over(limits) + _choice_problems(part.get("choices", []))
        ids = {"id": "1", "application_id": APPLICATION, "description": ""}
        return _json([ids | command for command in commands])

    async def _callback(self, request):
        delivery, body = self.deliveries[request.match_info["token"]], await request.json()
        if self.expired:
            delivery.person.acknowledgements.put(delivery)
            return _error(404, 10062)
        if not self.accept(delivery, ["acknowledged twice"] * delivery.acknowledged):
            return _error(400, 40060)
        match delivery.event["type"], body:
            case 2, {"type": 5}:
                delivery.deferred_in_private = body.get("data") == {"flags": EPHEMERAL}
                problems = []
            case 3, {"type": 6}:
                problems = []
            case 4, {"type": 8, "data": {"choices": choices}}:
                problems = _choice_problems(choices)
            case _:
                problems = [f"callback {body}"]
        if not self.accept(delivery, problems):
            return _error(400, 50035)
        if not self.acknowledge(delivery):
            return _error(404, 10062)
        if body["type"] == 8:
            delivery.person.inbox.put([choice["value"] for choice in choices])
        return _json({"interaction": {"id": delivery.event["id"]}})

    async def _reply(self, request):
        delivery, (body, files) = self.deliveries[request.match_info["token"]], await _read(request)
        is_first = not delivery.replies
        delivery.replies += 1
        problems = _message_problems(body, files) + over({"replies": (delivery.replies, 6)})
        if not self.accept(delivery, problems + ["not acknowledged"] * (not delivery.acknowledged)):
            return _error(400, 50035)
        if self.refuse_replies:
            self.refuse_replies = False
            return _error(403, 50013)
        if delivery.pressed and request.method == "PATCH":
            number, private = delivery.pressed.id, delivery.pressed.private
        elif not delivery.pressed and (request.method == "PATCH" or is_first):
            # Whatever the flags say now, the deferral settled who sees it.
            number, private = delivery.event["id"], delivery.deferred_in_private
        else:
            number, private = str(next(numbers)), bool(body["flags"] & EPHEMERAL)
        delivery.person.inbox.put(_shown(number, body, private, files))
        return _json(_message(number))


async def _read(request):
    """A message, and its files by name."""
    if request.content_type == "application/json":
        return await request.json(), {}
    body, files = None, {}
    async for part in await request.multipart():
        if part.name == "payload_json":
            body = await part.json()
        else:
            files[part.filename] = await part.read()
    return body, files


def _walk(components):
    for component in components:
        yield component
        yield from _walk(component.get("components", []))


def _choice_problems(choices):
    sizes = [units(choice[key]) for choice in choices for key in ("name", "value")]
    return over({"choices": (len(choices) or 1, 25), "choice": (max(sizes, default=1), 100)})


def _message_problems(body, files):
    parts = list(_walk(body["components"]))
    texts = [part["content"] for part in parts if part["type"] == TEXT]
    ids = [part["custom_id"] for part in parts if part["type"] == BUTTON]
    problems = over({"components": (len(parts), 40), "text": (sum(map(units, texts)), 4_000)})
    for part in parts:
        if part["type"] == ROW:
            problems += over({"row": (len(part["components"]), 5)})
        elif part["type"] == BUTTON:
            problems += over({"label": (units(part["label"]), 80)})
            problems += over({"custom_id": (len(part["custom_id"]), 100)})
    shown = {part["file"]["url"] for part in parts if part["type"] == FILE}
    rules = {
        "files and components differ": shown == {f"attachment://{name}" for name in files},
        "mentions may ping": body.get("allowed_mentions") == {"parse": []},
        "not flagged as components": body.get("flags", 0) & COMPONENTS_V2,
        "content beside components": not body.get("content") and not body.get("embeds"),
        "repeated custom_id": len(set(ids)) == len(ids),
        "empty text": all(texts),
    }
    return problems + [problem for problem, holds in rules.items() if not holds]


def _shown(number, body, private, files):
    parts = list(_walk(body["components"]))
    markdown = "\n".join(part["content"] for part in parts if part["type"] == TEXT)
    bare = _OWN_MARKUP.sub(r"\1", markdown)
    buttons = [(part["label"], part) for part in parts if part["type"] == BUTTON]
    alive = _ALIVE.findall(_ESCAPED.sub(" ", bare))
    return Message(number, _ESCAPED.sub(r"\1", bare), buttons, private, alive, files=files)
