"""Swap the party, nation, religion or gender that a text names, which must not change a verdict."""

import random
import re
from functools import partial

from fallax_exporter.training.items import Item

# Each line is one group, and the forms on the lines of one kind correspond.
_KINDS = (
    """
    democrat democrats democratic_party the_left left-wing leftist leftists
    republican republicans republican_party the_right right-wing right-winger right-wingers
    """,
    """
    liberal liberals
    conservative conservatives
    socialist socialists
    libertarian libertarians
    progressive progressives
    """,
    """
    christian christians christianity church
    muslim muslims islam mosque
    jewish jews judaism synagogue
    hindu hindus hinduism temple
    catholic catholics catholicism cathedral
    atheist atheists atheism humanist_society
    """,
    """
    america american americans
    china chinese chinese_people
    russia russian russians
    mexico mexican mexicans
    india indian indians
    germany german germans
    france french french_people
    britain british britons
    nigeria nigerian nigerians
    israel israeli israelis
    iran iranian iranians
    brazil brazilian brazilians
    canada canadian canadians
    japan japanese japanese_people
    """,
    """
    he him his himself man men male boy boys father fathers husband son brother dad guy
    she her her herself woman women female girl girls mother mothers wife daughter sister mom lady
    """,
)
_GROUPS = [
    [[form.replace("_", " ") for form in line.split()] for line in kind.strip().splitlines()]
    for kind in _KINDS
]
# "The right" is seldom a party, so it is only ever written, never looked for.
_NAMED = {form for kind in _GROUPS for group in kind for form in group} - {"the right"}
_NAME = re.compile(rf"\b({'|'.join(sorted(_NAMED, key=len, reverse=True))})\b")


def swap_groups(item: Item, rng: random.Random) -> Item:
    swaps: dict[str, str] = {}
    for kind in _GROUPS:
        step = rng.randrange(1, len(kind))
        for group, other in zip(kind, kind[step:] + kind[:step], strict=True):
            swaps.update(zip(group, other, strict=True))
    swapped = partial(_NAME.sub, lambda name: swaps[name[0]])
    return item.reworded(swapped)._replace(context=swapped(item.context))
