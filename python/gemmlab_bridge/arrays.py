"""The two kinds of array that a kernel can be given. Each is a view of gemmlab's own memory."""

from __future__ import annotations

import ctypes
import importlib
import warnings
from dataclasses import dataclass
from types import SimpleNamespace
from typing import Any, Union

from gemmlab_bridge.errors import Declined, LazyResult, Refusal

TYPE_NAMES = {
    "f64": "float64",
    "f32": "float32",
    "f16": "float16",
    "bf16": "bfloat16",
    "i32": "int32",
    "e4m3": "float8_e4m3fn",
    "e5m2": "float8_e5m2",
    "e4m3fnuz": "float8_e4m3fnuz",
    "e5m2fnuz": "float8_e5m2fnuz",
    "i8": "int8",
    "c128": "complex128",
    "c64": "complex64",
}
OUR_TYPES = {its: ours for ours, its in TYPE_NAMES.items()}


@dataclass
class Matrix:
    address: int
    bytes: int
    dtype: str
    shape: list[int]
    strides: list[int]  # in elements

    def host_memory(self) -> Any:
        return (ctypes.c_byte * self.bytes).from_address(self.address)


def needed(package: str, purpose: str) -> Any:
    try:
        return importlib.import_module(package)
    except ImportError:
        raise Declined(f"this Python has no {package}, which is needed for {purpose}") from None


class NumPyArrays:
    name = "numpy"

    def __init__(self) -> None:
        self._numpy = needed("numpy", "the operands")

    def type_named(self, dtype: str) -> Any:
        is_own = dtype != "bf16" and not dtype.startswith("e")
        owner = self._numpy if is_own else needed("ml_dtypes", f"{dtype} in NumPy")
        return self._numpy.dtype(getattr(owner, TYPE_NAMES[dtype]))

    def view(self, matrix: Matrix) -> Any:
        dtype = self.type_named(matrix.dtype)
        strides = [stride * dtype.itemsize for stride in matrix.strides]
        return self._numpy.ndarray(matrix.shape, dtype, matrix.host_memory(), strides=strides)

    def use_threads(self, threads: int) -> None:
        try:
            importlib.import_module("threadpoolctl").threadpool_limits(threads)
        except ImportError:
            if threads > 1:
                warnings.warn("NumPy may keep to one thread, as threadpoolctl is not installed")

    def use_stream(self, stream: int) -> None:
        """NumPy has none."""

    def dense(self, result: Any, like: Any, by_columns: bool) -> Any:
        """The result in C's type and order. It is copied only if it is in another."""
        result = self._numpy.asarray(result, like.dtype)
        return self._numpy.ascontiguousarray(result.swapaxes(-1, -2) if by_columns else result)

    def address_of(self, array: Any) -> int:
        return int(array.__array_interface__["data"][0])

    def place_of(self, array: Any) -> object:
        return array.__array_interface__

    def free_cache(self) -> None:
        """NumPy has none."""


class TorchTensors:
    name = "torch"

    def __init__(self, gpu: int | None) -> None:
        self._torch = needed("torch", "the operands")
        self._device = self._torch.device("cpu" if gpu is None else f"cuda:{gpu}")
        self._on_gpu = gpu is not None

    def type_named(self, dtype: str) -> Any:
        return getattr(self._torch, TYPE_NAMES[dtype])

    def view(self, matrix: Matrix) -> Any:
        if self._on_gpu:
            # As bytes, since this interface has no name for bf16. ROCm's PyTorch takes it too.
            memory = {"shape": (matrix.bytes,), "typestr": "|u1", "data": (matrix.address, False)}
            owner = SimpleNamespace(__cuda_array_interface__={**memory, "version": 2})
            flat = self._torch.as_tensor(owner, device=self._device)
        else:
            flat = self._torch.frombuffer(matrix.host_memory(), dtype=self._torch.uint8)
        return flat.view(self.type_named(matrix.dtype)).as_strided(matrix.shape, matrix.strides)

    def use_threads(self, threads: int) -> None:
        if not self._on_gpu:
            self._torch.set_num_threads(threads)

    def use_stream(self, stream: int) -> None:
        """Triton follows PyTorch's stream."""
        if self._on_gpu:
            self._torch.cuda.set_stream(self._torch.cuda.ExternalStream(stream, self._device))

    def dense(self, result: Any, like: Any, by_columns: bool) -> Any:
        """The result in C's type and order. It is copied only if it is in another."""
        if not isinstance(result, self._torch.Tensor):
            result = self._torch.from_dlpack(result)
        if type(result) is not self._torch.Tensor:
            result = self._memory_of(result)
        if result.device != self._device:
            raise Refusal(f"it returned a tensor on {result.device}, and not on {self._device}")
        result = result.to(like.dtype).resolve_neg().resolve_conj()
        return (result.transpose(-1, -2) if by_columns else result).contiguous()

    def _memory_of(self, result: Any) -> Any:
        """A subclass could name other memory than it has, or fill it when it is looked at."""
        plain = self._torch.Tensor
        if type(result).__torch_dispatch__ is not plain.__torch_dispatch__:
            raise LazyResult(f"it returned a {type(result).__name__}, which may work out its "
                             "values only when they are read")
        with self._torch._C.DisableTorchFunction():
            return plain.as_subclass(result, plain)

    def address_of(self, array: Any) -> int:
        return int(array.data_ptr())

    def place_of(self, array: Any) -> object:
        return array.data_ptr(), array.shape, array.stride(), array.dtype

    def free_cache(self) -> None:
        """Or a later case might be skipped for lack of memory."""
        if self._on_gpu:
            self._torch.cuda.empty_cache()


Arrays = Union[NumPyArrays, TorchTensors]
