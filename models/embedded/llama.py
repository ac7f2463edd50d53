"""Converting a checkpoint with Llama's layers to GGUF."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import gguf
import numpy as np
from gguf import GGMLQuantizationType as Type

from .tensors import Tensor, read_tensors, storage, write_gguf

# Smaller models are quick enough in eight bits, and have less accuracy to spare.
FOUR_BIT_PARAMETERS = 1_000_000_000
# From Transformers' names to llama.cpp's. SmolLM3 has Llama's tensors, and no rotation in every fourth layer.
ARCHITECTURES = {"llama": "llama", "smollm3": "smollm3"}
# llama.cpp knows ways of splitting text by name.
PRE_TOKENIZERS = {("Digits", "ByteLevel"): "smollm", ("ByteLevel",): "gpt-2"}
SMOLLM3_PRE_TOKENIZER = "smaug-bpe"


def obstacle(folder: Path) -> str | None:
    """Why we can't convert this checkpoint, told from its small files alone."""
    for name in ("config.json", "tokenizer.json"):
        if not (folder / name).exists():
            return f"it has no {name}"
    config = _config(folder)
    if config.get("model_type") not in ARCHITECTURES:
        return f"its architecture is {config.get('model_type')}, not {' or '.join(ARCHITECTURES)}"
    for feature in ("rope_scaling", "attention_bias", "mlp_bias", "quantization_config"):
        if config.get(feature):
            return f"it uses {feature}"
    if config.get("rope_type", "default") != "default" or config.get("hidden_act", "silu") != "silu":
        return "its layers differ from Llama's"
    if _pre_tokenizer(config, _json(folder / "tokenizer.json")) is None:
        return "its tokenizer is not of SmolLM's or GPT-2's kind"
    if not gguf.SpecialVocab(folder).chat_template:
        return "it has no chat template"
    return None


def convert_text_model(folder: Path, path: Path) -> None:
    config = _config(folder)
    heads = config["num_attention_heads"]
    head_size = config.get("head_dim") or config["hidden_size"] // heads
    writer = gguf.GGUFWriter(None, ARCHITECTURES[config["model_type"]])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_head_count(heads)
    writer.add_head_count_kv(config.get("num_key_value_heads") or heads)
    writer.add_key_length(head_size)
    writer.add_value_length(head_size)
    writer.add_rope_dimension_count(head_size)
    writer.add_rope_freq_base(config.get("rope_theta", 10_000))
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    _add_tokenizer(writer, folder, config)
    write_gguf(writer, _tensors(folder, config["num_hidden_layers"], head_size), path)


def _tensors(folder: Path, layers: int, head_size: int) -> Iterator[Tensor]:
    sources = read_tensors(folder)
    large = sum(np.prod(source.shape) for source in sources.values()) >= FOUR_BIT_PARAMETERS
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, layers)
    for original, source in sources.items():
        name = names.get_name(original.replace("text_model.", ""), (".weight",))
        if name is None:
            continue
        preferred = Type.Q4_0 if large and name.startswith("blk.") else Type.Q8_0
        rotary = name.endswith(("attn_q.weight", "attn_k.weight"))
        order = rotary_order(source.shape[0], head_size) if rotary else None
        yield Tensor(name, source, storage(source, preferred), order)


def rotary_order(rows: int, head_size: int) -> np.ndarray:
    """Transformers rotates a head's first half against its second; llama.cpp rotates neighbours."""
    return np.arange(rows).reshape(-1, 2, head_size // 2).swapaxes(1, 2).ravel()


def _add_tokenizer(writer: gguf.GGUFWriter, folder: Path, config: dict[str, Any]) -> None:
    tokenizer, size = _json(folder / "tokenizer.json"), config["vocab_size"]
    tokens = [f"[PAD{index}]" for index in range(size)]
    types = [gguf.TokenType.UNUSED] * size
    for text, index in tokenizer["model"]["vocab"].items():
        tokens[index], types[index] = text, gguf.TokenType.NORMAL
    for added in tokenizer["added_tokens"]:
        tokens[added["id"]] = added["content"]
        types[added["id"]] = gguf.TokenType.CONTROL if added["special"] else gguf.TokenType.USER_DEFINED
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre(str(_pre_tokenizer(config, tokenizer)))
    writer.add_token_list(tokens)
    writer.add_token_types(types)
    gguf.SpecialVocab(folder, load_merges=True, n_vocab=size).add_to_gguf(writer, quiet=True)


def _pre_tokenizer(config: dict[str, Any], tokenizer: dict[str, Any]) -> str | None:
    if config["model_type"] == "smollm3":
        return SMOLLM3_PRE_TOKENIZER
    splitter = tokenizer.get("pre_tokenizer") or {}
    steps = splitter.get("pretokenizers", [splitter])
    flags = (step.get(flag, True) for step in steps for flag in ("use_regex", "individual_digits"))
    if tokenizer.get("normalizer") or not all(flags) or any(step.get("add_prefix_space") for step in steps):
        return None
    return PRE_TOKENIZERS.get(tuple(step.get("type") for step in steps))


def _config(folder: Path) -> dict[str, Any]:
    config = _json(folder / "config.json")
    if config.get("model_type") == "idefics3":
        config = config["text_config"]
    return config | (config.get("rope_parameters") or {})


def _json(path: Path) -> dict[str, Any]:
    return json.loads(path.read_bytes())
