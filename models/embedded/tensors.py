"""Reading safetensors and writing GGUF, one tensor at a time."""

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

import gguf
import numpy as np
from gguf import GGMLQuantizationType as Type
from gguf.utility import LocalTensor, SafetensorsLocal
from tqdm import tqdm

ROWS_AT_ONCE = 256


class Tensor(NamedTuple):
    name: str
    source: LocalTensor
    type: Type
    row_order: np.ndarray | None = None


def read_tensors(folder: Path) -> dict[str, LocalTensor]:
    files = sorted(folder.glob("model*.safetensors"))
    return {name: tensor for file in files for name, tensor in SafetensorsLocal(file).tensors.items()}


def storage(source: LocalTensor, preferred: Type) -> Type:
    """Only matrices whose rows are whole blocks can be quantised."""
    block_size, _ = gguf.GGML_QUANT_SIZES[preferred]
    return preferred if len(source.shape) == 2 and source.shape[1] % block_size == 0 else Type.F32


def write_gguf(writer: gguf.GGUFWriter, tensors: Iterable[Tensor], path: Path) -> None:
    tensors = list(tensors)
    for name, source, type, _ in tensors:
        shape = gguf.quant_shape_to_byte_shape(source.shape, type)
        writer.add_tensor_info(name, shape, np.dtype(np.uint8), int(np.prod(shape)), type)
    try:
        writer.write_header_to_file(path)
        writer.write_kv_data_to_file()
        writer.write_ti_data_to_file()
        for tensor in tqdm(tensors, desc="Converting the model", unit=" tensors"):
            writer.write_tensor_data(_encode(tensor))
    finally:
        writer.close()


def _encode(tensor: Tensor) -> np.ndarray:
    source = tensor.source
    width = source.shape[-1]
    rows = np.asarray(source.mmap_bytes()).reshape(int(np.prod(source.shape)) // width, -1)
    if tensor.row_order is not None:
        rows = rows[tensor.row_order]
    batches = (rows[start : start + ROWS_AT_ONCE] for start in range(0, len(rows), ROWS_AT_ONCE))
    values = (gguf.dequantize(batch, Type[source.dtype]) for batch in batches)
    return np.concatenate([gguf.quantize(batch, tensor.type) for batch in values])
