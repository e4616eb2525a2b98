"""Rate limits for each key, which every process on the database shares."""

import math
import threading
import time
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from sqlalchemy import Engine, delete, insert, select
from sqlalchemy.exc import OperationalError

from fallax.errors import BusyError
from fallax.logs import log
from fallax.settings import Settings
from fallax.storage.database import exclusive
from fallax.storage.tables import rates

Kind = Literal["requests", "threads", "reports", "counterarguments"]

_SECONDS = {"minute": 60, "hour": 3600}
# A process draws a fiftieth of the limit at a time, so that few requests wait for a write.
_DRAWS = 50


class _Limit(NamedTuple):
    uses: int
    period: str


@dataclass
class _Account:
    """What this process knows of one key's use of one thing."""

    drawn: int = 0
    paid_until: float = 0
    refused_until: float = 0
    lock: threading.Lock = field(default_factory=threading.Lock)

    def draw(self, limit: _Limit) -> None:
        now, period = time.time(), _SECONDS[limit.period]
        uses = max(limit.uses // _DRAWS, 1)
        # A clock that was set back must not shut a key out for longer than the period.
        debt = min(max(self.paid_until - now, 0), period)
        cost = period * uses / limit.uses
        if debt + cost <= period:
            self.drawn, self.paid_until = uses, now + debt + cost
        else:
            self.refused_until, self.paid_until = (
                time.monotonic() + debt + cost - period,
                now + debt,
            )


class RateLimits:
    """Token buckets: a key may use a period's allowance at once, and regains it evenly."""

    def __init__(self, engine: Engine, settings: Settings) -> None:
        self._engine = engine
        self._limits: dict[Kind, _Limit] = {
            "requests": _Limit(settings.rate_requests_per_minute, "minute"),
            "threads": _Limit(settings.rate_threads_per_hour, "hour"),
            "reports": _Limit(settings.rate_reports_per_hour, "hour"),
            "counterarguments": _Limit(settings.rate_counterarguments_per_hour, "hour"),
        }
        self._accounts: dict[tuple[int, Kind], _Account] = {}
        self._shared = True

    def spend(self, key_id: int | None, kind: Kind) -> None:
        """Clients with no key have no limit."""
        if key_id is None:
            return
        account, limit = self._accounts.setdefault((key_id, kind), _Account()), self._limits[kind]
        with account.lock:
            if not account.drawn and time.monotonic() >= account.refused_until:
                self._draw(account, key_id, kind)
            if not account.drawn:
                wait = max(math.ceil(account.refused_until - time.monotonic()), 1)
                raise BusyError(
                    f"This key has reached its limit of {kind}: {limit.uses:,} per {limit.period}. "
                    f"Try again in {wait} s.",
                    wait,
                )
            account.drawn -= 1

    def _draw(self, account: _Account, key_id: int, kind: Kind) -> None:
        """While the database cannot be written, each process keeps to the limit on its own."""
        row, limit = {"key_id": key_id, "kind": kind}, self._limits[kind]
        try:
            with exclusive(self._engine, f"rates {key_id}") as connection:
                stored = connection.scalar(select(rates.c.paid_until).filter_by(**row))
                account.paid_until = max(account.paid_until, stored or 0)
                account.draw(limit)
                connection.execute(delete(rates).filter_by(**row))
                connection.execute(insert(rates), {**row, "paid_until": account.paid_until})
        except OperationalError as error:
            if self._shared:
                log.warning("Rate limits are counted in this process alone for now: %s", error.orig)
            self._shared = False
            if not account.drawn:
                account.draw(limit)
        else:
            self._shared = True
