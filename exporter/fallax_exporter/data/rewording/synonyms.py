"""Synonyms from a masked language model, which knows the sense that a word has in its sentence."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar

import torch
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS
from transformers import AutoModelForMaskedLM

from fallax_exporter.data.rewording.edits import Edit, Pretrained, in_batches

# The stop words hold most negations, quantifiers, modals and connectives. These are the rest.
_LOGICAL = """
    believe cause caused causes causing certainly clearly conclude conclusion consequently
    definitely did does entire everybody false impossible implies just lead leads likely majority
    maybe means necessarily obviously ought people possible possibly probably proof prove proved
    proven proves reason result results right shall surely true truth unless usually wrong
"""
# Words of many senses or irregular forms, whose neighbours are seldom synonyms.
_SLIPPERY = """
    best better came come comes despite feel felt gave gets getting given goes going gone got knew
    know known let life like makes making mean need said say says seen taken takes taking tell think
    thought time told took unlike want way went worse worst
"""
_UNTOUCHED = ENGLISH_STOP_WORDS | {*_LOGICAL.split(), *_SLIPPERY.split()}
# Lower case only, which leaves names alone, and no part of a contraction or compound.
_WORD = re.compile(r"(?<![\w'’-])[a-z]{3,}(?![\w'’-])")
_ENDING = re.compile(r"(?:ing|ed|est|ly|(?<![su])s)?$")
_VOWELS = re.compile("[aeiou]")
_GUESSES = 8
_SIMILAR = 0.35
_EDITS_A_ROUND = 4


@dataclass
class Synonyms:
    model: str = "distilbert/distilbert-base-uncased"
    rounds: ClassVar[int] = 2

    def propose(self, texts: Sequence[str], round_number: int) -> list[list[Edit]]:
        first = round_number * _EDITS_A_ROUND
        ranked = in_batches(texts, lambda places: self._rank([texts[n] for n in places]))
        return [edits[first : first + _EDITS_A_ROUND] for edits in ranked]

    @cached_property
    def _guesser(self) -> Pretrained:
        return Pretrained(AutoModelForMaskedLM, self.model)

    @cached_property
    def _vectors(self) -> torch.Tensor:
        table = self._guesser.model.get_input_embeddings().weight
        return torch.nn.functional.normalize(table - table.mean(0), dim=1)

    def _rank(self, texts: list[str]) -> list[list[Edit]]:
        # Nothing is masked: the runners-up to a word that the model can see are close to it in
        # meaning, and one pass serves every word.
        inputs = self._guesser.encode(texts, return_offsets_mapping=True)
        offsets = inputs.pop("offset_mapping").tolist()
        guesses = self._guesser.model(**inputs).logits.topk(_GUESSES).indices
        rows = zip(texts, offsets, inputs["input_ids"], guesses, strict=True)
        return [[edit for _, edit in sorted(self._scored(*row), reverse=True)] for row in rows]

    def _scored(
        self, text: str, offsets: list[list[int]], tokens: Any, guesses: Any
    ) -> Iterator[tuple[float, Edit]]:
        # A repeated word carries the form of an equivocation, a circle or a syllogism.
        stems = Counter(map(_stem, re.findall(r"\w+", text.lower())))
        places = {(start, end): place for place, (start, end) in enumerate(offsets)}
        for word in _WORD.finditer(text):
            place = places.get(word.span())
            if place is None or word[0] in _UNTOUCHED or stems[_stem(word[0])] > 1:
                continue
            similarities = self._vectors[guesses[place]] @ self._vectors[tokens[place]]
            for rank, similarity in enumerate(similarities.tolist()):
                guess = self._guesser.tokenizer.decode(guesses[place][rank]).strip()
                if similarity >= _SIMILAR and _stem(guess) not in stems and _fits(guess, word):
                    yield similarity - 0.03 * rank, Edit(*word.span(), guess)


def _stem(word: str) -> str:
    return _ENDING.sub("", word)[:4].rstrip("e")


def _fits(guess: str, word: re.Match[str]) -> bool:
    """Whether it is another content word of the same inflection, and suits an "a" or "an"."""
    after_article = re.search(r"\ban? $", word.string[: word.start()], re.IGNORECASE)
    return (
        _WORD.fullmatch(guess) is not None
        and guess not in _UNTOUCHED
        and guess[:3] != word[0][:3]
        # Forms of one word often differ in their vowels alone: ran and run, men and man.
        and _VOWELS.sub("", guess) != _VOWELS.sub("", word[0])
        and _ENDING.findall(guess)[0] == _ENDING.findall(word[0])[0]
        and not (after_article and (guess[0] in "aeiou") != (word[0][0] in "aeiou"))
    )
