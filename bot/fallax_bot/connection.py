"""HTTP to the Fallax server, and what each failure means for the user and for the admin."""

import asyncio
import ssl
from http import HTTPStatus

import httpx
import msgspec

from fallax_bot.errors import ServerError, UnavailableError

FAILED = "The Fallax server could not answer. If it happens again, tell whoever runs this bot."
_DOWN = "The Fallax server cannot be reached. Try again soon, or tell whoever runs this bot."
_BUSY = "The Fallax server is busy. Try again in a minute."
_REFUSED = "The Fallax server refused this bot's key. Tell whoever runs this bot."

_REDIRECTED = (FAILED, "Set FALLAX_URL to where it redirects, most likely with https://.")
_FAILURES = {
    **dict.fromkeys((301, 302, 307, 308), _REDIRECTED),
    400: (FAILED, "Check that it has the model named by --model."),
    401: (_REFUSED, "The key is missing, wrong or revoked. Set FALLAX_KEY: see `fallax keys`."),
    403: (_REFUSED, "Start it with --require-key, and set FALLAX_KEY."),
    404: (FAILED, "Check FALLAX_URL."),
    429: (_BUSY, "It is overloaded."),
    502: (_DOWN, "A proxy cannot reach it."),
    503: (_BUSY, "It is overloaded."),
    504: (_BUSY, "A proxy gave up waiting for it."),
}


class _Problem(msgspec.Struct):
    detail: str


class Connection:
    def __init__(self, url: httpx.URL, key: str | None, timeout: float) -> None:
        self.name, self._timeout = f"The Fallax server at {url.netloc.decode()}", timeout
        self._http = httpx.AsyncClient(
            base_url=url,
            headers={"Authorization": f"Bearer {key}"} if key else {},
            timeout=None,
            # A proxy that is set for reaching the platforms must not see people's text.
            trust_env=False,
            verify=ssl.create_default_context(),
        )

    async def aclose(self) -> None:
        await self._http.aclose()

    async def call[T](
        self,
        path: str,
        answer: type[T],
        body: msgspec.Struct | None = None,
        timeout: float | None = None,
    ) -> T:
        method = "GET" if body is None else "POST"
        return self.decode(await self.send(method, path, body, timeout), answer)

    async def send(
        self,
        method: str,
        path: str,
        body: msgspec.Struct | None = None,
        timeout: float | None = None,
    ) -> httpx.Response:
        """Waits out a Retry-After that ends within the timeout."""
        timeout, loop = timeout or self._timeout, asyncio.get_running_loop()
        deadline, json = loop.time() + timeout, msgspec.to_builtins(body)
        try:
            async with asyncio.timeout_at(deadline):
                while wait := _retry_after(
                    response := await self._http.request(method, path, json=json)
                ):
                    if loop.time() + wait >= deadline:
                        raise ServerError(
                            f"The Fallax server is busy. Try again in {_roughly(wait)}.",
                            f"{self.name} answered 429, and asked for a wait of {wait} s.",
                        )
                    await asyncio.sleep(wait)
        except TimeoutError as error:
            hint = f"{self.name} did not answer in {timeout:g} s."
            raise UnavailableError(_BUSY, hint) from error
        except httpx.RequestError as error:
            hint = f"{self.name} cannot be reached ({type(error).__name__}). {_remedy(error)}"
            raise UnavailableError(_DOWN, hint) from error
        return response

    def content(self, response: httpx.Response) -> bytes:
        if response.is_success:
            return response.content
        reply, advice = _FAILURES.get(response.status_code, (FAILED, "See its log."))
        error = UnavailableError if reply in (_BUSY, _DOWN) else ServerError
        raise error(reply, f"{self.name} answered {response.status_code}. {advice}")

    def decode[T](self, response: httpx.Response, answer: type[T]) -> T:
        return self._parse(self.content(response), answer)

    def reason(self, refusal: httpx.Response) -> str:
        return self._parse(refusal.content, _Problem).detail

    def _parse[T](self, content: bytes, answer: type[T]) -> T:
        try:
            return msgspec.json.decode(content, type=answer)
        except msgspec.DecodeError as error:
            raise ServerError(
                FAILED, f"{self.name} did not answer as Fallax does. Check FALLAX_URL."
            ) from error


def _remedy(error: BaseException | None) -> str:
    while error and not isinstance(error, ssl.SSLError):
        error = error.__cause__ or error.__context__
    if isinstance(error, ssl.SSLCertVerificationError):
        return "Its certificate was refused. If it is your own, set SSL_CERT_FILE."
    # A connection that breaks later also raises SSLError, but one of its subclasses.
    if type(error) is ssl.SSLError:
        return "TLS failed. With no TLS proxy before the server, FALLAX_URL starts with http://."
    return "Start it with `fallax serve`, or set FALLAX_URL."


def _retry_after(response: httpx.Response) -> int | None:
    seconds = response.headers.get("Retry-After", "")
    if response.status_code == HTTPStatus.TOO_MANY_REQUESTS and seconds.isdecimal():
        return max(int(seconds), 1)
    return None


def _roughly(seconds: int) -> str:
    return "a minute" if seconds <= 60 else f"{-(-seconds // 60)} minutes"
