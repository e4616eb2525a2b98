"""What the Discord and Slack stand-ins share."""

import itertools
import os
import queue
import subprocess
import sys
import time
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import urlsplit

from bot.loopback import PATIENCE, LoopbackServer

ACKNOWLEDGE_WITHIN = 3

numbers = itertools.count(10**17)


@dataclass
class Message:
    """As a client shows it. `alive` lists the markup that acts, besides the bot's own."""

    id: str
    text: str
    buttons: list[tuple[str, dict]]
    private: bool
    alive: list[str]
    thread: str | None = None
    files: dict[str, bytes] = field(default_factory=dict)

    @property
    def labels(self):
        return [label for label, _ in self.buttons]


@dataclass
class Delivery:
    """One command, message action or press, and what the bot has done about it."""

    person: Person
    event: dict
    pressed: Message | None = None
    sent: float = field(default_factory=time.monotonic)
    acknowledged: bool = False
    deferred_in_private: bool = False
    replies: int = 0

    @property
    def is_late(self):
        return time.monotonic() - self.sent > ACKNOWLEDGE_WITHIN


class Person:
    """A user. Each method that asks something returns the next message that they see."""

    name = "reader_one"

    def __init__(self, platform, place):
        self.platform, self.place, self.id = platform, place, str(next(numbers))
        self.inbox, self.acknowledgements = queue.Queue(), queue.Queue()

    def command(self, name, text="", **options):
        self.send_command(name, text, **options)
        return self.next_message()

    def check(self, text, **options):
        return self.command("fallacy", text, **options)

    def check_message(self, text, **fields):
        self.send_message_action(text, **fields)
        return self.next_message()

    def press(self, message, label, number=0):
        self.send_press(message, [button for n, button in message.buttons if n == label][number])
        return self.next_message()

    def next_message(self):
        message = self.inbox.get(timeout=PATIENCE)
        assert not self.platform.violations
        return message


class StandIn(LoopbackServer):
    """`violations` lists each breach of the platform's rules."""

    def __init__(self):
        self.violations, self.deliveries = [], {}
        self.connections = queue.Queue()
        self.requests = 0
        self.refuse_replies = False
        self.socket = None

    def accept(self, delivery, problems):
        """Whether the platform would take a call that has these problems."""
        self.violations += problems
        if problems:
            delivery.person.inbox.put(None)
        return not problems

    def acknowledge(self, delivery):
        if self.accept(delivery, ["acknowledged too late"] * delivery.is_late):
            delivery.acknowledged = True
            delivery.person.acknowledgements.put(delivery)
        return delivery.acknowledged


def over(limits):
    """The problems in {what: (size, limit)}. Nothing that has a limit may be empty."""
    return [f"{what}: {size}" for what, (size, limit) in limits.items() if not 0 < size <= limit]


def units(text):
    """The stricter of the ways in which a platform may count."""
    return len(text.encode("utf-16-le")) // 2


@dataclass
class Bot:
    platform: StandIn
    process: subprocess.Popen
    log_file: Path
    greeting: str = ""

    @property
    def log(self):
        return self.log_file.read_text().splitlines()

    def logged_since(self, earlier):
        return self.log[len(earlier) :]

    def wait_for_exit(self):
        return self.process.wait(PATIENCE), "\n".join(self.log)


@contextmanager
def started_bot(platform, server_url, folder, *options, reachable=None, **environment):
    """The only way that tests start a bot. It inherits no token, key or proxy."""
    ports = ",".join(str(urlsplit(url).port) for url in reachable or (platform.url, server_url))
    launcher = [sys.executable, Path(__file__).with_name("offline.py"), platform.url, ports]
    inherited = {name: os.environ[name] for name in ("PATH", "SYSTEMROOT") if name in os.environ}
    settings = {"FALLAX_URL": server_url, platform.token_variable: platform.token, **environment}
    log = folder / f"bot-{next(numbers)}.log"
    with (
        log.open("w") as errors,
        subprocess.Popen(
            [*launcher, platform.name, *options],
            stdout=subprocess.PIPE,
            stderr=errors,
            text=True,
            env=inherited | settings,
        ) as process,
    ):
        try:
            yield Bot(platform, process, log)
        finally:
            process.terminate()


@contextmanager
def running_bot(platform, *arguments, **environment):
    with started_bot(platform, *arguments, **environment) as bot:
        while "is connected" not in bot.greeting:
            line = bot.process.stdout.readline()
            assert line, bot.log
            bot.greeting += line
        platform.connections.get(timeout=PATIENCE)
        yield bot
        assert platform.violations == []
        assert not [line for line in bot.log if "BLOCKED" in line]
