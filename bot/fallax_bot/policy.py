"""What the bot's admin allows."""

from collections.abc import Set
from dataclasses import dataclass

from fallax.schema import Sensitivity
from fallax_bot.chat import User


@dataclass(frozen=True)
class Policy:
    sensitivity: Sensitivity
    requests_per_minute: int
    sharing: bool
    no_sharing_in: Set[str]

    def may_share(self, user: User) -> bool:
        return self.sharing and user.may_post and self.no_sharing_in.isdisjoint(user.places)
