"""How often each speaker's words draw a finding."""

import re
from collections import Counter
from dataclasses import dataclass, field
from math import sqrt

from fallax.schema import Finding

MIN_WORDS = 300

_WORD = re.compile(r"\w[^\s—–]*")
_Z = 1.96


@dataclass
class Speaker:
    name: str
    words: int = 0
    counts: Counter[str] = field(default_factory=Counter)
    """Findings, by the name of their type."""

    def add(self, speech: str, findings: list[Finding]) -> None:
        self.words += len(_WORD.findall(speech))
        self.counts.update(finding.name for finding in findings)

    @property
    def has_rate(self) -> bool:
        return self.words >= MIN_WORDS

    def rate(self, count: float) -> float:
        return 1000 * count / self.words

    @property
    def likely_range(self) -> tuple[float, float]:
        """The 95% score interval of a Poisson count, as a rate of all types together."""
        count = self.counts.total()
        middle, margin = count + _Z**2 / 2, _Z * sqrt(count + _Z**2 / 4)
        return self.rate(max(0, middle - margin)), self.rate(middle + margin)
