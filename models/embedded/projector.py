"""Converting SmolVLM's vision encoder to the GGUF that llama.cpp calls a projector."""

import json
from pathlib import Path

import gguf

from .tensors import Tensor, read_tensors, storage, write_gguf


def convert_projector(folder: Path, path: Path) -> None:
    config = json.loads((folder / "config.json").read_bytes())
    preprocessor = json.loads((folder / "preprocessor_config.json").read_bytes())
    vision = config["vision_config"]
    writer = gguf.GGUFWriter(None, "clip")
    writer.add_clip_has_vision_encoder(True)
    writer.add_clip_projector_type(gguf.VisionProjectorType.IDEFICS3)
    writer.add_vision_projection_dim(config["text_config"]["hidden_size"])
    writer.add_vision_projector_scale_factor(config["scale_factor"])
    writer.add_vision_image_size(vision["image_size"])
    # One tile beside the overview, not sixteen: each takes seconds on a laptop.
    writer.add_vision_preproc_image_size(vision["image_size"])
    writer.add_vision_patch_size(vision["patch_size"])
    writer.add_vision_embedding_length(vision["hidden_size"])
    writer.add_vision_feed_forward_length(vision["intermediate_size"])
    writer.add_vision_block_count(vision["num_hidden_layers"])
    writer.add_vision_head_count(vision["num_attention_heads"])
    writer.add_vision_attention_layernorm_eps(vision["layer_norm_eps"])
    writer.add_vision_use_gelu(True)
    writer.add_vision_image_mean(preprocessor["image_mean"])
    writer.add_vision_image_std(preprocessor["image_std"])

    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.MMPROJ, vision["num_hidden_layers"])
    tensors = []
    for original, source in read_tensors(folder).items():
        if name := names.get_name(original, (".weight", ".bias")):
            # Embeddings are added to activations, so they keep the activations' type.
            preferred = gguf.GGMLQuantizationType["F32" if "embd" in name else "Q8_0"]
            tensors.append(Tensor(name, source, storage(source, preferred)))
    write_gguf(writer, tensors, path)
