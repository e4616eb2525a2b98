"""What one check found. It never quotes a setting that may hold a secret."""

from functools import partial
from typing import Literal, NamedTuple


class Diagnosis(NamedTuple):
    level: Literal["ok", "warning", "fault"]
    subject: str
    text: str


fine = partial(Diagnosis, "ok")
warning = partial(Diagnosis, "warning")
fault = partial(Diagnosis, "fault")
