"""The answers whose buttons still work, and what a press does to one."""

import logging

from fallax.schema import SENSITIVITIES, FallacyType
from fallax_bot.answers import Answer, Check, Verb, private_reply, public_reply
from fallax_bot.backend import Backend
from fallax_bot.chat import Chat, User
from fallax_bot.errors import DeliveryError, RefusalError
from fallax_bot.limits import Allowance, Memory
from fallax_bot.policy import Policy
from fallax_bot.replies import Reply
from fallax_bot.threads import Reading

_log = logging.getLogger(__name__)


class OpenAnswers:
    def __init__(self, backend: Backend, policy: Policy, allowance: Allowance) -> None:
        self._backend, self._policy, self._allowance = backend, policy, allowance
        self._answers = Memory[Answer](seconds=30 * 60, capacity=5_000)

    def open(self, user: User, subject: Check | Reading | FallacyType) -> Reply:
        answer = Answer(subject, self._policy.may_share(user))
        self._answers.put(f"{user.id}:{answer.id}", answer)
        return private_reply(answer)

    async def press(self, chat: Chat, action: str) -> Reply:
        answer_id, verb, argument = action.split(":")
        if not (answer := self._answers.get(f"{chat.user.id}:{answer_id}")):
            raise RefusalError("That answer has expired. Ask again to get a fresh one.")
        if verb == Verb.SHARE:
            await self._share(chat, answer)
        elif isinstance(subject := answer.subject, Check):
            await self._adjust(chat.user, subject, Verb(verb), int(argument))
        elif isinstance(subject, Reading):
            subject.first = int(argument)
        answer.shared &= verb not in (Verb.PAGE, Verb.RECHECK)
        return private_reply(answer)

    async def _adjust(self, user: User, check: Check, verb: Verb, number: int) -> None:
        """A button may be pressed twice, or after the findings that it was made for are gone."""
        match verb:
            case Verb.CASE:
                check.open_case = None if check.open_case == number else number
            case Verb.PAGE if number < len(check.findings):
                check.first = number
            case Verb.RECHECK:
                sensitivity = SENSITIVITIES[number]
                with self._allowance.turn(user.id):
                    check.result = await self._backend.check(check.text, sensitivity, check.model)
                check.sensitivity, check.first = sensitivity, 0
            case Verb.REPORT:
                for finding in check.unreported(check.findings):
                    if finding.start == number:
                        with self._allowance.turn(user.id):
                            await self._backend.report(finding, check.model)
                        check.reported.add(number)

    async def _share(self, chat: Chat, answer: Answer) -> None:
        answer.may_share = self._policy.may_share(chat.user)
        if not answer.offers_sharing:
            return
        with self._allowance.turn(chat.user.id):
            try:
                await chat.publish(public_reply(answer, chat.user.name))
            except DeliveryError as error:
                _log.warning("An answer was not shared: %s", error)
                raise RefusalError("That could not be posted in this channel.") from error
        answer.shared = True
