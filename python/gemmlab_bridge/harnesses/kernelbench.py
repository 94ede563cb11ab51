"""KernelBench's `ModelNew`, where it is a product or a linear layer.

Its inputs are made on PyTorch's meta device, which gives their shapes and takes no memory.
"""

from __future__ import annotations

import importlib
import inspect
import math
import re
from typing import Any, Callable

from gemmlab_bridge.arrays import OUR_TYPES
from gemmlab_bridge.errors import Declined, Refusal
from gemmlab_bridge.functions import Function, Habits
from gemmlab_bridge.kernel_file import KernelFile

OTHER_WORK = re.compile(
    r"softmax|logsumexp|(batch|layer|group|instance|rms)_?norm|(max|avg)_?pool|dropout|cumsum"
    r"|conv_?(transpose)?_?[123]d", re.IGNORECASE)


def other_work(reason: str) -> str:
    return (f"{reason}. gemmlab judges a matrix product, or a linear layer that is followed by the "
            "same function of each entry")


def as_stored(matrix: Any, by_columns: bool) -> Any:
    """KernelBench's tensors are contiguous, so its models do their own transposing."""
    return matrix.transpose(-1, -2) if by_columns else matrix


class Problem:
    """What a file says of the work that it is meant for."""

    def __init__(self, file: KernelFile, name: str) -> None:
        self.torch = importlib.import_module("torch")
        self.file, self.name, self.model_type = file, name, getattr(file.module, name)
        if word := next(filter(OTHER_WORK.search, sorted(file.words)), ""):
            raise Refusal(other_work(f"{name} uses {word}"))
        self.inputs = self.made_by("get_inputs", "meta")
        self.init_inputs = self.made_by("get_init_inputs", "cpu")
        try:
            inspect.signature(self.model_type).bind(*self.init_inputs)
        except TypeError as error:
            raise Refusal(f"{name} cannot be made ({error}); add its problem's get_init_inputs and "
                          "get_inputs to the file") from None
        if not all(isinstance(one, self.torch.Tensor) for one in self.inputs):
            raise Refusal(other_work(f"{name} has an input that is not a tensor"))
        own = str(self.inputs[0].dtype) if self.inputs else "torch.float32"
        self.dtype = OUR_TYPES.get(own.partition("torch.")[2], "")
        if not self.dtype:
            raise Refusal(f"the inputs of {name} are {own}, a type that gemmlab does not have")

    def made_by(self, function: str, device: str) -> list[Any]:
        devices = importlib.import_module("gemmlab_bridge.devices")
        with devices.InPlaceOfCuda(device), self.torch.device(device):
            return list(getattr(self.file.module, function, list)())

    def shapes(self) -> str:
        return " and ".join(str(tuple(one.shape)) for one in self.inputs)


class Solution(Function):
    """The axes of A before its last one are the rows of the product."""

    def __init__(self, problem: Problem, arguments: dict[str, str], habits: Habits) -> None:
        super().__init__(problem.name, problem.model_type, arguments, habits)
        self.needs_torch = True
        self._problem = problem
        self._outer_axes = tuple(problem.inputs[0].shape[:-1]) if problem.inputs else (0,)

    def _folded(self, a: Any) -> Any:
        if a.dim() != 2 or len(self._outer_axes) == 1:
            return a
        is_usual = math.prod(self._outer_axes) == len(a)
        axes = self._outer_axes if is_usual else (*[1] * (len(self._outer_axes) - 1), len(a))
        return a.reshape(*axes, -1)

    def _forward(self, model: Any, inputs: list[Any], c: Any) -> Any:
        with self._problem.torch.no_grad():
            result = model(*inputs)
        shape = tuple(getattr(result, "shape", ()))
        if len(shape) > c.dim() and shape == (*inputs[0].shape[:-1], c.shape[-1]):
            return result.reshape(c.shape)
        return result[:, None] if (*shape, 1) == c.shape else result


class Product(Solution):
    def __init__(self, problem: Problem) -> None:
        habits = habits_of_product(problem) if problem.inputs else Habits("f32", is_dense=True)
        super().__init__(problem, {"first input": "A", "second input": "B"}, habits)
        self._model = problem.model_type(*problem.init_inputs)

    def bound_to(self, values: dict[str, Any]) -> Callable[[], Any]:
        a, b = (as_stored(values[one], order == "c") for one, order in zip("AB", values["layout"]))
        if self._problem.inputs and self._problem.inputs[1].dim() == 1:
            b = b.squeeze(-1)
        self._model.to(a.device)
        inputs = [self._folded(a), b]
        return lambda: self._forward(self._model, inputs, values["C"])


def habits_of_product(problem: Problem) -> Habits:
    a, b = (tuple(one.shape) for one in problem.inputs)
    settings: dict[str, Any] = {}
    if len(a) == len(b) == 3 and a[0] == b[0]:
        settings["batch_count"], a, b = a[0], a[1:], b[1:]
    has_two_axes = len(a) == len(b) == 2
    readings = []
    for layout in ("rrr", "crr", "rcr", "ccr")[:4 if has_two_axes else 1]:
        *rows, k = a[::-1] if layout[0] == "c" else a or (0,)
        depth, *columns = b[::-1] if layout[1] == "c" else b or (0,)
        if rows and len(columns) < 2 and k == depth > 0:
            readings.append((layout, (math.prod(rows), math.prod(columns), k)))
    if not readings:
        raise Refusal(other_work(f"{problem.name} has inputs of the shapes {problem.shapes()}"))
    named_k = getattr(problem.file.module, "K", None)
    if readings[0][0] != "rrr":
        readings.sort(key=lambda reading: bool(reading[1][2] != named_k))
    settings["layout"], sizes = readings[0]
    if has_two_axes and len({*a, *b}) == 1 and a[0] > 1 and "batch_count" not in settings:
        matrices = problem.made_by("get_inputs", "cpu")
        if any(not one.triu(1).any() or not one.tril(-1).any() for one in matrices):
            raise Refusal(other_work(f"{problem.name} is for triangular matrices"))
        settings["symmetric"] = all(one.equal(one.t()) for one in matrices)
    return Habits(problem.dtype, settings, sizes, is_dense=True)


class Layer(Solution):
    """It is made anew for each weight, as it may keep a transposed or packed copy."""

    def __init__(self, problem: Problem) -> None:
        self._weights = importlib.import_module("gemmlab_bridge.harnesses.weights")
        *rows, k = problem.inputs[0].shape
        self._plan = self._weights.Plan(lambda: problem.model_type(*problem.init_inputs), k)
        if not rows or self._plan.trouble:
            raise Refusal(other_work(
                f"{problem.name} {self._plan.trouble or 'has an input of ' + problem.shapes()}"))
        arguments = {"input": "A", "weight": "B", **({"bias": "bias"} if self._plan.biases else {})}
        habits = Habits(problem.dtype, {"layout": "rcr" if self._plan.is_n_by_k else "rrr"},
                        (math.prod(rows), self._plan.n, k), is_dense=True, keeps_b=True)
        super().__init__(problem, arguments, habits)
        self._seen: list[Any] = []
        self._model: Any = None

    def take_weights(self, values: dict[str, Any]) -> None:
        given = [values[name] for name in ("B", "bias") if values[name] is not None]
        if self._seen and all(new.equal(old) for new, old in zip(given, self._seen)):
            return
        self._model = None
        self._seen = [one.clone() for one in given]
        arguments = self._init_inputs_for(*values["B"].shape)
        self._model = self._plan.model(
            lambda: self._problem.model_type(*arguments),
            as_stored(values["B"], values["layout"][1] == "c"), values["bias"])

    def bound_to(self, values: dict[str, Any]) -> Callable[[], Any]:
        inputs = [self._folded(values["A"])]

        def forward() -> Any:
            result = self._forward(self._model, inputs, values["C"])
            if hasattr(result, "shape") and result.numel() < values["C"].numel():
                raise Declined(other_work(f"its result has only the shape {tuple(result.shape)}"))
            return result

        return forward

    def _init_inputs_for(self, k: int, n: int) -> list[Any]:
        """Where the file's own sizes are equal, the first is that of the input."""
        _, own_n, own_k = self.habits.sizes
        ks = [k]

        def resized(value: Any) -> Any:
            if isinstance(value, (list, tuple)):
                return type(value)(map(resized, value))
            if type(value) is int and value == own_k and (ks or own_k != own_n):
                ks.clear()
                return k
            return n if type(value) is int and value == own_n else value

        return list(map(resized, self._problem.init_inputs))


def solution_in(file: KernelFile, name: str) -> Function:
    problem = Problem(file, name)
    if len(problem.inputs) > 2:
        raise Refusal(other_work(f"{name} has {len(problem.inputs)} inputs"))
    if len(problem.inputs) == 1:
        return Layer(problem)
    parameters = inspect.signature(getattr(problem.model_type, "forward", len)).parameters
    if not problem.inputs and len(parameters) < 3:
        raise Refusal(f"{name} does not take two matrices; if it is a layer, add its problem's "
                      "get_init_inputs and get_inputs to the file")
    return Product(problem)
