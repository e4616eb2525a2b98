"""A sentence in other words, by way of another language."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from transformers import AutoModelForSeq2SeqLM

from fallax.analysis.sentences import split_paragraphs
from fallax_exporter.data.rewording.edits import Edit, Pretrained, in_batches

# Small translators garble long sentences, which also cost the most.
_WORDS = range(4, 26)
_SENTENCES_A_TEXT = 2


class Translator(NamedTuple):
    model: str
    prefix: str = ""
    """What a T5 model needs before the text. A Marian model needs nothing."""


Route = tuple[Translator, Translator]


def t5_routes(
    outward: str = "google-t5/t5-small",
    back: str = "google/flan-t5-base",
    languages: Sequence[str] = ("French", "Romanian"),
) -> tuple[Route, ...]:
    """T5 translates only out of English, so FLAN-T5 brings the sentence back."""
    return tuple(
        (
            Translator(outward, f"translate English to {language}: "),
            Translator(back, f"translate {language} to English: "),
        )
        for language in languages
    )


@dataclass
class BackTranslation:
    routes: tuple[Route, ...] = t5_routes()

    @property
    def rounds(self) -> int:
        return len(self.routes)

    def propose(self, texts: Sequence[str], round_number: int) -> list[list[Edit]]:
        spans = [_short_sentences(text) for text in texts]
        sentences = [
            text[start:end] for text, own in zip(texts, spans, strict=True) for start, end in own
        ]
        for translator in self.routes[round_number]:
            sentences = self._translate(translator, sentences)
        wordings = iter(sentences)
        proposed = [[Edit(start, end, next(wordings)) for start, end in own] for own in spans]
        return [
            [edit for edit in edits if _is_rewording(text[edit.start : edit.end], edit.wording)]
            for text, edits in zip(texts, proposed, strict=True)
        ]

    @cached_property
    def _models(self) -> dict[str, Pretrained]:
        names = {translator.model for route in self.routes for translator in route}
        return {name: Pretrained(AutoModelForSeq2SeqLM, name) for name in names}

    def _translate(self, translator: Translator, sentences: list[str]) -> list[str]:
        loaded = self._models[translator.model]

        def run(places: list[int]) -> list[str]:
            inputs = loaded.encode([translator.prefix + sentences[n] for n in places])
            # One sentence that loops must not hold up its batch.
            limit = int(inputs["input_ids"].shape[1] * 1.5)
            tokens = loaded.model.generate(**inputs, max_new_tokens=limit, num_beams=1)
            return list(loaded.tokenizer.batch_decode(tokens, skip_special_tokens=True))

        return in_batches(sentences, run)


def _short_sentences(text: str) -> list[tuple[int, int]]:
    spans = [(span.start, span.end) for sentences in split_paragraphs(text) for span in sentences]
    short = [(start, end) for start, end in spans if len(text[start:end].split()) in _WORDS]
    return short[:_SENTENCES_A_TEXT]


def _is_rewording(old: str, new: str) -> bool:
    """New words, about as many, and no accented one left over from the other language."""
    before, after = (re.findall(r"\w+", text.lower()) for text in (old, new))
    return (
        before != after
        and 0.7 <= len(new) / len(old) <= 1.4
        and all(word.isascii() or word in before for word in after)
    )
