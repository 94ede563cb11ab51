"""Lets code that asks for "cuda" by name run on another device."""

from __future__ import annotations

import contextlib
import functools
import sys
from typing import Any, Callable, Iterator

import torch
from torch.overrides import TorchFunctionMode

from gemmlab_bridge.errors import is_users_file

is_users = functools.lru_cache(maxsize=1024)(is_users_file)


def caller_is_users() -> bool:
    """Libraries must learn the truth. The frames of other modes lie between."""
    frame = sys._getframe(2)
    while frame.f_code.co_name == "__torch_function__" and frame.f_back:
        frame = frame.f_back
    return is_users(frame.f_code.co_filename)


class InPlaceOfCuda(TorchFunctionMode):  # type: ignore[misc]
    def __init__(self, device: Any) -> None:
        super().__init__()
        self._device = device

    def _moved(self, value: Any) -> Any:
        is_cuda = isinstance(value, (str, torch.device)) and str(value).startswith("cuda")
        return self._device if is_cuda else value

    def __torch_function__(
        self, function: Any, _types: Any, arguments: Any = (), options: Any = None
    ) -> Any:
        if function == torch.Tensor.is_cuda.__get__ and caller_is_users():
            return True
        if function == torch.Tensor.device.__get__ and caller_is_users():
            return torch.device("cuda", 0)
        if function is torch.Tensor.cuda:
            return arguments[0].to(self._device)
        if function is torch.Tensor.to:
            arguments = list(map(self._moved, arguments))
        return function(*arguments, **{name: self._moved(v) for name, v in (options or {}).items()})


def for_users(answer: Any, usual: Callable[..., Any]) -> Callable[..., Any]:
    return lambda *given, **options: answer if caller_is_users() else usual(*given, **options)


ANSWERS = {"is_available": True, "synchronize": None, "set_device": None, "current_device": 0}
STAND_INS = {name: for_users(answer, getattr(torch.cuda, name)) for name, answer in ANSWERS.items()}


@contextlib.contextmanager
def pretended_gpu() -> Iterator[None]:
    """Without it, a file might fall back on PyTorch, and pass in place of its own kernel."""
    usual = {name: getattr(torch.cuda, name) for name in STAND_INS}
    vars(torch.cuda).update(STAND_INS)
    try:
        with InPlaceOfCuda("cpu"):
            yield
    finally:
        vars(torch.cuda).update(usual)
