"""One question to an OpenAI-compatible chat endpoint."""

import asyncio
import re
from typing import Annotated, Any

import httpx
import msgspec

from fallax.enrichment.prompts import Prompt
from fallax.errors import SetupError
from fallax.settings import Settings

MAX_ANSWER_CHARACTERS = 1_000
_MAX_TOKENS = 200
_MAX_BODY_BYTES = 2**20
_THOUGHTS = re.compile(r"\A\s*<think>.*?(</think>|\Z)", re.DOTALL)


class EndpointError(SetupError):
    """The message is fit for readers. `said`, the endpoint's own words, is for the admin."""

    def __init__(self, message: str, said: str = "") -> None:
        super().__init__(message)
        self.said = said


class BusyError(EndpointError):
    """The same question may succeed later."""

    retry_after: int | None = None


class DeclinedError(EndpointError):
    """Other questions may succeed."""


class _Message(msgspec.Struct):
    content: str | None = None


class _Choice(msgspec.Struct):
    message: _Message


class _Completion(msgspec.Struct):
    choices: Annotated[list[_Choice], msgspec.Meta(min_length=1)]


class Endpoint:
    def __init__(self, settings: Settings) -> None:
        if not settings.llm_url or not settings.llm_model:
            raise SetupError(
                "Set FALLAX_LLM_URL to an OpenAI-compatible endpoint, such as "
                "http://localhost:8080/v1, and FALLAX_LLM_MODEL to a model that it serves."
            )
        self.url, self.model = _completions_url(settings.llm_url), settings.llm_model
        self._key = (settings.llm_key or "").strip()
        if not re.fullmatch(r"[!-~]*", self._key):
            raise SetupError("FALLAX_LLM_KEY holds a space or a character that no key has.")
        self._options = {"temperature": 0, "max_tokens": _MAX_TOKENS}

    def client(self) -> httpx.AsyncClient:
        headers = {"Authorization": f"Bearer {self._key}"} if self._key else {}
        # `ask` times the whole exchange, since a trickle of bytes never trips a read timeout.
        return httpx.AsyncClient(headers=headers, timeout=None)

    async def ask(self, client: httpx.AsyncClient, prompt: Prompt, seconds: float) -> str:
        """The answer, as one line of printable text."""
        try:
            async with asyncio.timeout(seconds):
                response, body = await self._exchange(client, prompt)
        except TimeoutError:
            raise EndpointError(self._says(f"gave no answer in {seconds:g} seconds.")) from None
        except httpx.ConnectError as error:
            message = self._says("cannot be reached. Check FALLAX_LLM_URL, and that it is running.")
            raise EndpointError(message, self._quote(str(error))) from None
        except httpx.HTTPError as error:
            raise BusyError(self._says("broke off its answer."), self._quote(str(error))) from None
        if not response.is_success:
            raise self._failure(response, body)
        return self._answer(body)

    async def _exchange(
        self, client: httpx.AsyncClient, prompt: Prompt
    ) -> tuple[httpx.Response, bytes]:
        request: dict[str, Any] = {"model": self.model, "messages": prompt, **self._options}
        body = b""
        async with client.stream("POST", self.url, json=request) as response:
            async for chunk in response.aiter_bytes():
                if len(body := body + chunk) > _MAX_BODY_BYTES:
                    raise DeclinedError(self._says("sent an answer that is far too long."))
        # OpenAI's reasoning models refuse both options, and name the one that they refuse.
        refused = re.search(rb'"param":\s*"(temperature|max_tokens)"', body)
        if response.status_code == 400 and refused and refused[1].decode() in request:
            self._options.pop(refused[1].decode(), None)
            return await self._exchange(client, prompt)
        return response, body

    def _answer(self, body: bytes) -> str:
        try:
            content = msgspec.json.decode(body, type=_Completion).choices[0].message.content
        except msgspec.DecodeError, UnicodeDecodeError:
            message = self._says("did not send a chat completion. Check FALLAX_LLM_URL.")
            raise EndpointError(message) from None
        if not (answer := _one_line(_THOUGHTS.sub("", content or ""), MAX_ANSWER_CHARACTERS)):
            raise DeclinedError(
                self._says("gave an empty answer. If it thinks before it answers, turn that off.")
            )
        return answer

    def _failure(self, response: httpx.Response, body: bytes) -> EndpointError:
        status, said = response.status_code, self._quote(body.decode(errors="replace"))
        if status in (401, 403):
            # Some services quote a part of the key, which no search for the whole would find.
            return EndpointError(self._says(f"refused access ({status}). Check FALLAX_LLM_KEY."))
        if status in (408, 429) or status >= 500:
            busy = BusyError(self._says(f"is busy or failing ({status}). Try again later."), said)
            if re.fullmatch(r"[0-9]{1,9}", wait := response.headers.get("retry-after", "")):
                busy.retry_after = int(wait)
            return busy
        if status in (400, 413, 422):
            return DeclinedError(self._says(f"declined the request ({status})."), said)
        advice = "Check FALLAX_LLM_MODEL, and FALLAX_LLM_URL, which usually ends in /v1."
        return EndpointError(self._says(f"answered {status}. {advice}"), said)

    def _says(self, what: str) -> str:
        return f"The language model at {self.url.host} {what}"

    def _quote(self, said: str) -> str:
        return _one_line(said.replace(self._key, "[key]") if self._key else said, 300)


def _one_line(text: str, width: int) -> str:
    line = "".join(filter(str.isprintable, " ".join(text.split())))
    return line if len(line) <= width else f"{line[: width - 1]}…"


def _completions_url(base: str) -> httpx.URL:
    try:
        url = httpx.URL(base.strip())
    except httpx.InvalidURL:
        url = httpx.URL()
    if url.scheme not in ("http", "https") or not url.host or (url.port or 0) >= 2**16:
        raise SetupError("FALLAX_LLM_URL must be an address such as http://localhost:8080/v1.")
    path = url.path.rstrip("/").removesuffix("/chat/completions")
    return url.copy_with(path=f"{path}/chat/completions")
