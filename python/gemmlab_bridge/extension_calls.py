"""Calls a function of an extension on the cpu backend. The other side is in extension.hpp."""

from __future__ import annotations

import ctypes
from typing import Any

import torch

from gemmlab_bridge.arrays import OUR_TYPES, TYPE_NAMES, Matrix, TorchTensors
from gemmlab_bridge.errors import Declined

MOST_AXES = MOST_RESULTS = 8
NONE, NUMBER, TENSOR = range(3)
DONE, DECLINED = range(2)

in_use: list[Any] = []  # Work on another stream may read its arguments after the call.


class Value(ctypes.Structure):
    _fields_ = [("kind", ctypes.c_int), ("axes", ctypes.c_int), ("number", ctypes.c_double),
                ("type", ctypes.c_char_p), ("data", ctypes.c_void_p),
                ("sizes", ctypes.c_int64 * MOST_AXES), ("strides", ctypes.c_int64 * MOST_AXES)]


def value_of(argument: Any) -> Value:
    if argument is None:
        return Value(NONE)
    if isinstance(argument, (bool, int, float)):
        return Value(NUMBER, 0, argument)
    kind = str(getattr(argument, "dtype", type(argument).__name__))
    ours = OUR_TYPES.get(kind.partition("torch.")[2])
    if not ours or argument.dim() > MOST_AXES:
        raise Declined(f"the cpu backend cannot pass this {kind} to an extension")
    axes = ctypes.c_int64 * MOST_AXES
    number = float(argument) if argument.numel() == 1 and not argument.is_complex() else 0
    return Value(TENSOR, argument.dim(), number, ours.encode(), argument.data_ptr(),
                 axes(*argument.shape), axes(*argument.stride()))


def tensor_from(value: Value) -> Any:
    """A copy, as the module frees its results at the next call."""
    dtype = value.type.decode()
    sizes, strides = value.sizes[:value.axes], value.strides[:value.axes]
    last = sum((size - 1) * stride for size, stride in zip(sizes, strides))
    size = (last + 1) * getattr(torch, TYPE_NAMES[dtype]).itemsize
    return TorchTensors(None).view(Matrix(value.data, size, dtype, sizes, strides)).clone()


def call_in(module: str, extension: int, name: str, arguments: tuple[Any, ...]) -> Any:
    given, results = (Value * len(arguments))(*map(value_of, arguments)), (Value * MOST_RESULTS)()
    message = ctypes.c_char_p()
    status = ctypes.CDLL(module).gemmlab_call_extension(
        extension, name.encode(), given, len(given), results, ctypes.byref(message))
    in_use[:] = [*in_use[-MOST_RESULTS:], arguments]
    if status != DONE:
        text = (message.value or b"").decode(errors="replace")
        raise Declined(text) if status == DECLINED else RuntimeError(text)
    tensors = [tensor_from(result) for result in results if result.kind == TENSOR]
    return tensors[0] if results[0].number == 1 else tensors or None
