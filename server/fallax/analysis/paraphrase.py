"""What wording says about whether two passages make the same argument.

A sentence's vector is as close to its denial's as to its paraphrase's, so words must decide that.
"""

import re
from typing import NamedTuple

_FILLER = """
a about after again all also always am an and any are as at be because been before being
but by can could did do does each either else even ever every for from get got had has have he her
here him his how i if in into is it its just let ll m may me might more most much must my need now
of off on once one only or other our out over own re really s shall she should simply since so some
still such than that the their them then there these they this those to too up us ve very was way we
were what when which while who why will with would you your
"""
_FUNCTION_WORDS = frozenset(_FILLER.split())
_SUFFIX = re.compile(r"(?<=\w{3})(?:ing|ed|es|ly|s|e|y)$")
_STEM_LENGTH = 6

_CLAUSE_END = re.compile(r"[,.;:!?]| (?:and|but|so|because|since|as|or|if|when|until|yet) ")
_NEGATION = re.compile(r"\b(?:not|no|never|nobody|nothing|none|neither|nor|cannot|hardly|\w+n't)\b")
_IMPLIED_NEGATION = re.compile(
    r"\b(?:without|little|few|only|stop\w*|fail\w*|refus\w+|ignor\w+|lack\w*|avoid\w*|\w+less"
    r"|(?:un(?!der|til|i)|dis|im(?=p[oer][^r])|in(?=[acd][cod]))\w{4,})\b"
)
_NEGATED_WORDS = 2
_SAME_WORDS = 0.5

_REBUTTAL = re.compile(
    r"\b(?:nonsense|absurd|ridiculous|silly|myth|fallac\w+|smear|mistake\w*|false|untrue"
    r"|irrelevant|misleading|rubbish|illogical|flawed|debunk\w+|beware|just because|merely because"
    r"|(?:not|n't|hardly) (?:\w+ )?(?:mean|follow|prove|show|make|tell|imply|true|the case)s?"
    r"|not necessarily|no (?:answer|argument)|(?:proves?|says?) nothing"
    r"|(?:they|people|some|critics) (?:say|claim|argue|insist|believe) that|they say"
    r"|(?<!never )wrong|the (?:idea|claim|notion|argument) that)\b"
)
_CONTRAST = re.compile(
    r"\b(?:(?<!nobody )(?<!nothing )but|yet|however|(?:al)?though|even (?:if|when)|despite"
    r"|nevertheless|all the same)\b"
)
_INFERENCE = re.compile(
    r"\b(?:so|because|since|as|therefore|thus|hence|then|if|unless|or|must|why|which|given|seeing"
    r"|should|ought|means|shows|proves|makes|until)\b"
)


class Wording(NamedTuple):
    stems: frozenset[str]
    affirmed: frozenset[str]
    negated: frozenset[str]
    negations: int
    rebuts: bool
    contrasts: bool
    infers: bool

    @classmethod
    def of(cls, plain: str) -> Wording:
        affirmed: set[str] = set()
        negated: set[str] = set()
        for clause in _CLAUSE_END.split(plain):
            _, *scopes = _NEGATION.split(clause)
            negated.update(stem for scope in scopes for stem in stems(scope)[:_NEGATED_WORDS])
            if not scopes and not _IMPLIED_NEGATION.search(clause):
                affirmed.update(stems(clause))
        return cls(
            frozenset(stems(plain) or plain.split()),
            frozenset(affirmed),
            frozenset(negated),
            len(_NEGATION.findall(plain)) + plain.count(" without "),
            rebuts(plain),
            bool(_CONTRAST.search(plain)),
            bool(_INFERENCE.search(plain)),
        )

    def overlap(self, other: Wording) -> float:
        return len(self.stems & other.stems) / len(self.stems | other.stems)

    def denies(self, other: Wording) -> bool:
        """Whether this answers, takes back or negates what the other says."""
        return self.rebuts > other.rebuts or self.contrasts > other.contrasts or self.negates(other)

    def negates(self, other: Wording) -> bool:
        return self.adds_negation(other) or bool((self.negated - other.negated) & other.affirmed)

    def adds_negation(self, other: Wording) -> bool:
        return self.negations > other.negations and self.overlap(other) > _SAME_WORDS


def stems(plain: str) -> list[str]:
    words = re.findall(r"\w+", _NEGATION.sub(" ", plain))
    return [_SUFFIX.sub("", word)[:_STEM_LENGTH] for word in words if word not in _FUNCTION_WORDS]


def rebuts(plain: str) -> bool:
    return bool(_REBUTTAL.search(plain))
