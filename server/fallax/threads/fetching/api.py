"""Ask one platform's API for JSON, within limits of time and size."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

import httpx
import msgspec

from fallax.documents.sources import MAX_BYTES
from fallax.errors import FallaxError, InputError, SetupError, TooLargeError
from fallax.threads.formats.collection import Record

_SILENCE_SECONDS = 20
_THREAD_SECONDS = 120
_WAITING_SECONDS = 30
_ATTEMPTS = 3


class NoSuchPost(InputError):
    def __init__(self, platform: str) -> None:
        super().__init__(f"{platform} has no such post. It may be deleted or private.")


class Refused(SetupError):
    pass


class Api:
    def __init__(self, platform: str, client: httpx.Client) -> None:
        self._platform = platform
        self._client = client
        self._deadline = time.monotonic() + _THREAD_SECONDS
        self._patience: float = _WAITING_SECONDS

    def get(self, path: str, query: dict[str, str | int] | None = None) -> Record:
        response, body = self._request(path, query)
        for attempt in range(1, _ATTEMPTS):
            if response.status_code != 429 and not response.is_server_error:
                break
            if (wait := max(attempt, _asked_wait(response))) > self._patience:
                break
            self._patience -= wait
            time.sleep(wait)
            response, body = self._request(path, query)
        if not response.is_success:
            raise self._failure(response, body)
        try:
            return msgspec.json.decode(body, type=Record)
        except (msgspec.DecodeError, UnicodeDecodeError) as error:
            raise FallaxError(f"{self._platform} did not answer with valid JSON.") from error
        except RecursionError as error:
            raise InputError("The thread's replies are nested too deeply to read.") from error

    def _request(
        self, path: str, query: dict[str, str | int] | None
    ) -> tuple[httpx.Response, bytearray]:
        body = bytearray()
        try:
            with self._client.stream("GET", path, params=query) as response:
                for chunk in response.iter_bytes():
                    body += chunk
                    self._check_limits(len(body))
        except httpx.TimeoutException as error:
            raise FallaxError(f"{self._platform} did not answer in time.") from error
        except httpx.HTTPError as error:
            raise FallaxError(f"{self._platform} could not be reached: {error}") from error
        return response, body

    def _check_limits(self, size: int) -> None:
        if size > MAX_BYTES:
            raise TooLargeError(f"The answer of {self._platform} is over {MAX_BYTES // 10**6} MB.")
        if time.monotonic() > self._deadline:
            raise FallaxError(f"{self._platform} took too long to send the thread.")

    def _failure(self, response: httpx.Response, body: bytearray) -> FallaxError:
        answered = f"{self._platform} answered {response.status_code}"
        # Bluesky's 400 is a 404 when it names this error.
        if response.status_code == 404 or response.status_code == 400 and b'"NotFound"' in body:
            return NoSuchPost(self._platform)
        if response.status_code == 429:
            minutes = max(1, round(_asked_wait(response) / 60))
            return FallaxError(f"{answered}: its rate limit is used up. Retry in {minutes} min.")
        if response.status_code in (401, 402, 403) and "authorization" in self._client.headers:
            return Refused(f"{answered}: check FALLAX_X_TOKEN, and its account's plan and credit.")
        if response.has_redirect_location:
            return FallaxError(f"{answered}, a redirect, and Fallax follows none.")
        return FallaxError(f"{answered}. Try again later.")


@contextmanager
def connect(platform: str, base_url: str, token: str | None = None) -> Iterator[Api]:
    headers = {"User-Agent": "fallax"} | ({"Authorization": f"Bearer {token}"} if token else {})
    with httpx.Client(
        base_url=base_url, headers=headers, timeout=_SILENCE_SECONDS, follow_redirects=False
    ) as client:
        yield Api(platform, client)


def _asked_wait(response: httpx.Response) -> float:
    """Retry-After gives seconds. X and Bluesky give the time of the reset, in every answer."""
    origins = {"retry-after": 0.0}
    if response.status_code == 429:
        origins |= dict.fromkeys(("x-rate-limit-reset", "ratelimit-reset"), time.time())
    for header, origin in origins.items():
        if (value := response.headers.get(header, "")).isdecimal() and len(value) < 15:
            return int(value) - origin
    return 0
