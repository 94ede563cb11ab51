"""GPU MODE's `custom_kernel(data)`, for its matmul and FP8 problems."""

from __future__ import annotations

import ast
import functools
import inspect
import re
from typing import Any, Callable

from gemmlab_bridge.errors import Refusal
from gemmlab_bridge.functions import Function, Habits
from gemmlab_bridge.kernel_file import KernelFile

# The length of `data` tells the problems apart.
PROBLEMS = {
    2: (["A", "B"], Habits("f16", multiples=(16, 16, 16), is_dense=True)),
    3: (["A", "B", "C"], Habits("f16", multiples=(16, 16, 16), is_dense=True)),
    5: (["A", "B", "scale_a", "scale_b", "C"],
        Habits("e4m3fnuz", {"layout": "crr", "scales": "block"}, multiples=(32, 64, 128),
               is_dense=True)),
}


class Submission(Function):
    def __init__(self, file: KernelFile) -> None:
        board = re.search(r"^#!POPCORN leaderboard (\S+)", file.texts[0], re.MULTILINE)
        if board and not re.search("matmul|fp8-mm", board[1]):
            raise Refusal(f"it is for GPU MODE's {board[1]}, and gemmlab judges matmul and fp8-mm")
        length = length_of_data(file)
        if length not in PROBLEMS:
            raise Refusal(f"custom_kernel takes {length} values, and gemmlab judges only GPU "
                          "MODE's matmul, with 2 or 3, and its fp8-mm, with 5")
        self._operands, habits = PROBLEMS[length]
        arguments = {f"data[{at}]": operand for at, operand in enumerate(self._operands)}
        super().__init__("custom_kernel", file.module.custom_kernel, arguments, habits)
        self.needs_torch = True

    @staticmethod
    def fits(file: KernelFile) -> bool:
        parameters = inspect.signature(file.module.custom_kernel).parameters.values()
        return sum(parameter.default is parameter.empty for parameter in parameters) == 1

    def bound_to(self, values: dict[str, Any]) -> Callable[[], Any]:
        if "scale_b" in self._operands:  # there B is n x k
            values = {**values, "B": values["B"].t(), "scale_b": values["scale_b"].t()}
        return functools.partial(self.call, tuple(values[name] for name in self._operands))


def length_of_data(file: KernelFile) -> int:
    """As the file unpacks it. If it only picks items, a longer tuple does no harm."""
    names = {"data", next(iter(inspect.signature(file.module.custom_kernel).parameters))}
    length = 5 if re.search("float8|fp8|_scale", file.texts[0]) else 3
    for node in file.nodes:
        if isinstance(node, ast.Assign) and getattr(node.value, "id", None) in names:
            targets = getattr(node.targets[0], "elts", [])
            if targets and not any(isinstance(target, ast.Starred) for target in targets):
                return len(targets)
        if isinstance(node, ast.Subscript) and getattr(node.value, "id", None) in names:
            length = 5 if getattr(node.slice, "value", None) == 4 else length
    return length
