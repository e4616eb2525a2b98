"""What the bot does with a request, on any platform."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

from fallax.schema import FallacyType, Sensitivity
from fallax_bot import guide
from fallax_bot.answers import Check
from fallax_bot.backend import Backend
from fallax_bot.chat import (
    MAX_TEXT,
    Chat,
    ChatWithFiles,
    CheckMessage,
    CheckText,
    LookUp,
    Press,
    Request,
    User,
)
from fallax_bot.errors import DeliveryError, RefusalError, ServerError
from fallax_bot.limits import Allowance, Memory
from fallax_bot.open_answers import OpenAnswers
from fallax_bot.policy import Policy
from fallax_bot.replies import Reply
from fallax_bot.threads import Reading, lone_link

# Autocomplete cannot be deferred, so this leaves a second of Discord's three for the reply.
_BRIEF_WAIT = 2

_log = logging.getLogger(__name__)


class Assistant:
    def __init__(self, backend: Backend, policy: Policy) -> None:
        self._backend, self._policy = backend, policy
        self._allowance = Allowance(policy.requests_per_minute)
        self._answers = OpenAnswers(backend, policy, self._allowance)
        self._deliveries = Memory[bool](seconds=30 * 60, capacity=50_000)

    async def probe_server(self) -> None:
        """Only a warning, since the server may be starting alongside the bot."""
        try:
            await self._backend.fallacies(_BRIEF_WAIT)
        except ServerError as error:
            _log.warning(error.hint)

    def is_repeat(self, delivery: str) -> bool:
        if self._deliveries.get(delivery):
            return True
        self._deliveries.put(delivery, True)
        return False

    async def suggest(self, name: str) -> list[FallacyType]:
        try:
            return guide.matching(name, await self._backend.fallacies(_BRIEF_WAIT))
        except ServerError:
            # This runs for each keystroke. The command itself will say what is wrong.
            return []

    async def suggest_models(self, typed: str) -> list[str]:
        try:
            models = await self._backend.models(_BRIEF_WAIT)
        except ServerError:
            return []
        return [model.name for model in models if typed.casefold() in model.name.casefold()]

    async def handle(self, chat: Chat, request: Request) -> None:
        """Reply to a request that the platform has had its acknowledgement for."""
        with _logging_undelivered():
            await self._reply(chat, request)

    async def _reply(self, chat: Chat, request: Request) -> None:
        try:
            reply = await self._decide(chat, request)
        except RefusalError as error:
            if isinstance(error, ServerError):
                _log.warning(error.hint)
            await chat.notify(Reply(str(error)))
        except Exception:
            _log.exception("A request failed.")
            await chat.notify(Reply("Something went wrong in this bot. Tell whoever runs it."))
        else:
            await chat.answer(reply)

    async def _decide(self, chat: Chat, request: Request) -> Reply:
        user, policy = chat.user, self._policy
        match request:
            case CheckText(text) if text.strip().lower() in ("", "help"):
                return guide.help_reply(chat.directions, policy.sensitivity, policy.may_share(user))
            case CheckText(text, sensitivity, model):
                model = await self._backend.model_named(model) if model else None
                return await self._check(chat, text, sensitivity or policy.sensitivity, model)
            case CheckMessage(text):
                return await self._check(chat, text, policy.sensitivity, None)
            case LookUp(name):
                return await self._look_up(user, name)
            case Press(action):
                return await self._answers.press(chat, action)

    async def _check(
        self, chat: Chat, text: str, sensitivity: Sensitivity, model: str | None
    ) -> Reply:
        if not text.strip():
            raise RefusalError(
                "That message has no text to check. Fallax reads no images or files."
            )
        if len(text) > MAX_TEXT:
            raise RefusalError(
                f"That is {len(text):,} characters, and the limit is {MAX_TEXT:,}. "
                "Paste a part of it after /fallacy."
            )
        # A client that cuts a message short can leave half of an emoji, which is not Unicode.
        text = text.encode(errors="replace").decode()
        with self._allowance.turn(chat.user.id):
            if link := lone_link(text):
                reading = await self._read(chat, link, sensitivity, model)
                return self._answers.open(chat.user, reading)
            result = await self._backend.check(text, sensitivity, model)
        return self._answers.open(chat.user, Check(text, sensitivity, model, result))

    async def _read(
        self, chat: Chat, link: str, sensitivity: Sensitivity, model: str | None
    ) -> Reading:
        async with self._backend.thread_job(link, sensitivity, model) as job:
            with _logging_undelivered():
                await chat.notify(Reply("Reading the thread. A long one can take a few minutes."))
            reading = Reading.of(await self._backend.thread_result(job))
            if isinstance(chat, ChatWithFiles):
                caption = Reply("The full report, with the graph. Open it in a browser.")
                try:
                    report = await self._backend.thread_report(job)
                    await chat.attach(caption, "thread.html", report)
                except (DeliveryError, ServerError) as error:
                    reason = error.hint if isinstance(error, ServerError) else error
                    _log.warning("A report was not attached: %s", reason)
                    reading.small_print.append("The full report could not be attached.")
        return reading

    async def _look_up(self, user: User, name: str) -> Reply:
        with self._allowance.turn(user.id):
            known = await self._backend.fallacies()
            matches = guide.matching(name, known)
            # A user may have met the name in an answer from another model.
            matches = matches or guide.matching(name, await self._backend.all_fallacies())
        if len(matches) == 1:
            return self._answers.open(user, matches[0])
        return guide.list_reply(matches, known)


@contextmanager
def _logging_undelivered() -> Iterator[None]:
    try:
        yield
    except DeliveryError as error:
        _log.warning("A reply was not delivered: %s", error)
