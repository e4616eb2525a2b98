"""Load a pretrained encoder, cut down and made trainable as a recipe asks."""

import json
import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from safetensors import SafetensorError
from tokenizers import Tokenizer
from torch import nn
from transformers import (
    MODEL_FOR_MASKED_LM_MAPPING,
    AutoConfig,
    AutoModel,
    AutoTokenizer,
    PretrainedConfig,
    PreTrainedModel,
)

from fallax.analysis.sessions import MAX_TOKENS
from fallax.errors import InputError
from fallax_exporter.training.recipe import Stage

# It asks for a release of transformers that optimum does not support yet.
with warnings.catch_warnings(action="ignore", category=FutureWarning):
    import peft

_LAYER_NUMBER = re.compile(r"\.layers?\.(\d+)\.")


@contextmanager
def loading(name: str) -> Iterator[None]:
    try:
        yield
    except (OSError, ValueError, TypeError, ImportError, SafetensorError) as error:
        raise InputError(f"Could not load the model {name}: {error}") from error


def read_config(name: str) -> PretrainedConfig:
    with loading(name):
        config: PretrainedConfig = AutoConfig.from_pretrained(name, trust_remote_code=False)
    if config.is_encoder_decoder or type(config) not in MODEL_FOR_MASKED_LM_MAPPING:
        raise InputError(
            f"{name} is a {config.model_type} model, and Fallax needs a text encoder such as "
            "BERT, DistilBERT, RoBERTa, MPNet, DeBERTa or ModernBERT."
        )
    return config


def longest_input(config: PretrainedConfig) -> int:
    # RoBERTa and MPNet count positions from two.
    return min(MAX_TOKENS, int(getattr(config, "max_position_embeddings", MAX_TOKENS)) - 2)


def load_tokenizer(name: str) -> Tokenizer:
    with loading(name):
        loaded = AutoTokenizer.from_pretrained(name, trust_remote_code=False)  # type: ignore[no-untyped-call]
    if not loaded.is_fast:
        raise InputError(f"{name} has no tokenizer.json, and none can be made for it.")
    tokenizer = loaded.backend_tokenizer
    tokenizer.no_padding()
    tokenizer.no_truncation()
    return tokenizer


def load_pretrained(name: str) -> tuple[PreTrainedModel, Tokenizer]:
    config = read_config(name)
    with loading(name):
        model = AutoModel.from_pretrained(
            name, config=config, attn_implementation="eager", trust_remote_code=False
        )
    return model.requires_grad_(False), load_tokenizer(name)


def load_encoder(stage: Stage) -> tuple[PreTrainedModel, Tokenizer]:
    model, tokenizer = load_pretrained(stage.encoder)
    config, weights = model.config, model.state_dict()
    if stage.layers:
        config.num_hidden_layers = stage.layers
    if stage.vocabulary:
        tokenizer, kept = _prune_vocabulary(tokenizer, stage.vocabulary)
        table = "embeddings.word_embeddings.weight"
        weights[table], config.vocab_size = weights[table][kept], len(kept)
    if span := stage.relative_span:
        # Near distances have a row each, so the middle of the table needs no buckets.
        table = "encoder.rel_embeddings.weight"
        middle = len(weights[table]) // 2
        weights[table] = weights[table][middle - span : middle + span]
        config.position_buckets, config.max_relative_positions = -1, span
    model = type(model)(config).requires_grad_(False)
    model.load_state_dict({name: weights[name] for name in model.state_dict()})
    _unfreeze(model, stage)
    tokenizer.encode_special_tokens = True
    return model, tokenizer


def _unfreeze(model: PreTrainedModel, stage: Stage) -> None:
    trained = {
        name: module
        for name, module in model.named_modules()
        if (layer := _LAYER_NUMBER.search(f".{name}")) and int(layer[1]) >= stage.frozen_layers
    }
    if not trained and not stage.frozen_layers:
        raise InputError(f"{stage.encoder} has no numbered layers to train. Try another encoder.")
    if rank := stage.lora_rank:
        linear = [name for name, module in trained.items() if isinstance(module, nn.Linear)]
        config = peft.LoraConfig(r=rank, lora_alpha=2 * rank, target_modules=linear)
        peft.inject_adapter_in_model(config, model)
    else:
        for module in trained.values():
            module.requires_grad_(True)


def _prune_vocabulary(tokenizer: Tokenizer, size: int) -> tuple[Tokenizer, list[int]]:
    """Models read lower case only, and most of a large vocabulary's weight is rare words."""
    spec: dict[str, Any] = json.loads(tokenizer.to_str())
    if spec["model"]["type"] != "Unigram":
        raise InputError("`vocabulary` needs an encoder with a unigram tokenizer.")
    pieces = spec["model"]["vocab"]
    # Markers lead the vocabulary with a score of zero, and so keep their ids.
    kept = [n for n, (piece, score) in enumerate(pieces) if score == 0 or piece == piece.lower()]
    kept = kept[:size]
    spec["model"]["vocab"] = [pieces[number] for number in kept]
    spec["added_tokens"] = [token for token in spec["added_tokens"] if token["id"] < size]
    return Tokenizer.from_str(json.dumps(spec)), kept
