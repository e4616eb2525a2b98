"""Tiny Hugging Face models with random weights, and rows that even they can learn."""

import itertools

import torch
import transformers
from admin import command

from fallax.bundle import SHIPPED

# The narrowest that is quantised.
_TINY = {"hidden_size": 128, "num_attention_heads": 2, "intermediate_size": 128}
_WORDPIECE = {"vocab_size": 30_522, "pad_token_id": 0}
CONFIGS = {
    "bert": lambda: transformers.BertConfig(**_TINY, num_hidden_layers=1),
    "distilbert": lambda: transformers.DistilBertConfig(
        dim=128, n_heads=2, hidden_dim=128, n_layers=1
    ),
    "roberta": lambda: transformers.RobertaConfig(**_TINY, **_WORDPIECE, num_hidden_layers=1),
    "mpnet": lambda: transformers.MPNetConfig(**_TINY, num_hidden_layers=1),
    "modernbert": lambda: transformers.ModernBertConfig(
        **_TINY, **_WORDPIECE, num_hidden_layers=2, local_attention=16
    ),
    "deberta": lambda: transformers.DebertaV2Config(
        **_TINY,
        num_hidden_layers=3,
        vocab_size=40_000,
        relative_attention=True,
        position_buckets=256,
        position_biased_input=False,
        share_att_key=True,
        pos_att_type=["p2c", "c2p"],
        pooler_hidden_size=128,
    ),
}

_THINGS = ["stadium", "tunnel", "app", "campaign", "warship", "sequel", "lawsuit", "reactor"]
_SUMS = ["millions", "a fortune", "so much", "our savings"]
SUNK_COSTS = [
    f"We have already sunk {spent} into the {thing}, so quitting now would waste it all."
    for thing, spent in itertools.product(_THINGS, _SUMS)
]
NEW_SUNK_COST = "We have already sunk years into the museum, so quitting now would waste it all."


def save_model(folder, kind, auto=transformers.AutoModel, adjust=None, **settings):
    torch.manual_seed(0)
    config = CONFIGS[kind]()
    config.update(settings)
    model = auto.from_config(config).eval()
    file = SHIPPED / "general" / ("judge" if kind == "deberta" else "retriever") / "tokenizer.json"
    tokenizer = transformers.PreTrainedTokenizerFast(tokenizer_file=str(file), pad_token="[PAD]")
    if adjust:
        adjust(model, tokenizer)
    model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return folder


def fallax(*arguments, home, fails=False, **environment):
    """Run a command in this process, which has imported PyTorch already. Return all it printed."""
    return command(home, *arguments, fails=fails, **{"FALLAX_DATA": None, **environment})
