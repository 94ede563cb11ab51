"""Finds the functions to run, and decides what each of their parameters gets."""

from __future__ import annotations

import dis
import fnmatch
import functools
import inspect
import re
from dataclasses import dataclass, field
from inspect import Parameter
from types import CodeType
from typing import Any, Callable

from gemmlab_bridge.errors import Refusal
from gemmlab_bridge.kernel_file import KernelFile

ARRAYS = ("A", "B", "C", "bias", "scale_a", "scale_b")
SIZES = ("m", "n", "k")
OPERAND_NAMED = {"c": "C", "out": "C", "bias": "bias", "alpha": "alpha", "beta": "beta"}
# Compiled functions know these names too, from catalogue/parameter_names.cpp.
COUNT_NAMES = {"batch", "batches", "batchcount", "batchsize", "bsz", "nbatch", "nbatches",
               "numbatches"}
SIDES_OF_SCALES = {"scale_a": "a|x|lhs|input|act", "scale_b": "b|w|rhs|weights?"}
FORMS = "A kernel is fn(a, b), which returns the product, or fn(a, b, c), which fills c"


@dataclass
class Habits:
    """What a function is meant for, unless the user says otherwise."""

    dtype: str | None = None
    settings: dict[str, Any] = field(default_factory=dict)
    sizes: tuple[int, int, int] = (0, 0, 0)
    multiples: tuple[int, int, int] = (1, 1, 1)
    is_dense: bool = False
    keeps_b: bool = False  # B and the bias are its weights, which it may copy when they change


class Function:
    """`arguments` maps each parameter to an operand, a size, or a name that --set gives."""

    def __init__(
        self, name: str, call: Callable[..., Any], arguments: dict[str, str], habits: Habits
    ) -> None:
        self.name, self.call, self.arguments, self.habits = name, call, arguments, habits
        self.required = list(arguments)
        self.needs_torch = False

    def bound_to(self, values: dict[str, Any]) -> Callable[[], Any]:
        raise NotImplementedError

    def take_weights(self, values: dict[str, Any]) -> None:
        """Called before each launch, when B and the bias already have that launch's values."""


class PlainFunction(Function):
    """Its parameters say what they get."""

    def __init__(self, file: KernelFile, name: str, settable: list[str]) -> None:
        found = getattr(file.module, name)
        if not callable(found):
            raise Refusal(f"{name} is not a function. {FORMS}")
        if hasattr(found, "arg_names") and hasattr(found, "__getitem__"):
            raise Refusal(f"{name} is a Triton kernel; name the function that launches it")
        super().__init__(name, found() if inspect.isclass(found) else found, {}, Habits())
        self._parameters = parameters_of(getattr(self.call, "forward", self.call))
        named = [p for p in self._parameters if p.kind != Parameter.VAR_KEYWORD]
        self.required = [p.name for p in named if p.default is Parameter.empty]

        names = {parameter.name.lower() for parameter in named}
        operands = operands_by_name(names)
        operands = {**operands, **scales_by_name(names, has_matrices="A" in operands.values())}
        sizes = [one for one in self.required if one.lower() in SIZES]
        for parameter in named:
            lower = parameter.name.lower()
            if lower in operands or lower in settable:
                self.arguments[parameter.name] = operands.get(lower, lower)
            elif lower.replace("_", "") in COUNT_NAMES and parameter.name in self.required:
                self.arguments[parameter.name] = "batch_count"
            elif parameter.name in sizes and len(self.required) - len(sizes) >= 2:
                self.arguments[parameter.name] = lower
                self.habits.is_dense = True
        others = [name for name in self.required if name not in self.arguments]
        for operand in "ABC":
            if others and operand not in self.arguments.values():
                self.arguments[others.pop(0)] = operand
        if others:
            raise Refusal(
                f"{name} needs a value for {others[0]}; give one with --set {others[0]}=VALUE, or "
                "call it from a function of your own"
            )
        if not {"A", "B"} <= set(self.arguments.values()):
            raise Refusal(f"{name} does not take two matrices. {FORMS}")
        self.arguments = {p.name: self.arguments[p.name] for p in named if p.name in self.arguments}
        if len(named) < len(self._parameters):
            taken = set(self.arguments.values())
            self.arguments.update({file.spelling_of(s): s for s in settable if s not in taken})
        # These are the types of LeetGPU's two products, and of Tensara's.
        if name in ("solve", "solution") and self.habits.is_dense:
            self.habits.dtype = "f16" if "beta" in self.arguments.values() else "f32"

    def bound_to(self, values: dict[str, Any]) -> Callable[[], Any]:
        keywords = {
            name: values[key]
            for name, key in self.arguments.items()
            if key in values and (values[key] is not None or name in self.required)
        }
        positional = []
        for parameter in self._parameters:
            is_matrix = self.arguments.get(parameter.name) in ARRAYS
            fits = parameter.kind == Parameter.POSITIONAL_ONLY or (
                is_matrix and parameter.kind == Parameter.POSITIONAL_OR_KEYWORD
            )
            if not fits or parameter.name not in keywords:
                break
            positional.append(keywords.pop(parameter.name))
        return functools.partial(self.call, *positional, **keywords)


def operands_by_name(names: set[str]) -> dict[str, str]:
    """A and B are known by name only as a pair. In linear(x, w, b), b is the bias."""
    if {"a", "b"} <= names:
        return {**OPERAND_NAMED, "a": "A", "b": "B"}
    of_layer = {"x": "A", "input": "A", "inp": "A", "w": "B", "weight": "B", "weights": "B",
                "b": "bias", "y": "C"}
    if {"A", "B"} <= set(map(of_layer.get, names)):
        return {**OPERAND_NAMED, **of_layer}
    return OPERAND_NAMED


def scales_by_name(names: set[str], has_matrices: bool) -> dict[str, str]:
    """Without A and B beside them, As and Bs are the matrices themselves."""
    marks = "scales?|sf|s" if has_matrices else "scales?|sf"
    return {
        name: scales
        for scales, side in SIDES_OF_SCALES.items()
        for name in names
        if re.fullmatch(f"({marks})_?({side})|({side})_?({marks})", name)
    }


def parameters_of(function: Callable[..., Any]) -> list[Parameter]:
    """A function that does not tell, such as torch.matmul, is taken for fn(a, b)."""
    two_matrices = [Parameter(name, Parameter.POSITIONAL_ONLY) for name in "ab"]
    try:
        parameters = list(inspect.signature(function).parameters.values())
    except ValueError:
        return two_matrices
    if parameters and parameters[0].kind == Parameter.VAR_POSITIONAL:
        return two_matrices
    return [p for p in parameters if p.kind != Parameter.VAR_POSITIONAL]


def fitting_functions(
    file: KernelFile, pattern: str, settable: list[str]
) -> tuple[list[Function], list[str]]:
    """The file's own that `pattern` matches and that have a kernel's form.

    With no pattern, it also gives the names of those that are left out as helpers.
    """
    chosen: list[Function] = []
    for name in public_functions(file):
        if fnmatch.fnmatchcase(name, pattern or "*"):
            try:
                chosen.append(PlainFunction(file, name, settable))
            except Refusal:
                continue
    if pattern:
        return chosen, []
    # A helper such as ceil_div(a, b) has the form of a kernel too.
    used = {
        name
        for function in chosen
        for name in globals_read_by(inspect.unwrap(function.call).__code__)
        if name != function.name
    }
    helpers = [function.name for function in chosen if function.name in used]
    return [function for function in chosen if function.name not in used], helpers


def globals_read_by(code: CodeType) -> set[str]:
    names = {step.argval for step in dis.get_instructions(code) if step.opname == "LOAD_GLOBAL"}
    return names.union(*(globals_read_by(c) for c in code.co_consts if isinstance(c, CodeType)))


def public_functions(file: KernelFile) -> list[str]:
    return [
        name
        for name, value in vars(file.module).items()
        if inspect.isfunction(value)
        and inspect.isfunction(inspect.unwrap(value))
        and value.__module__ == file.module.__name__
        and not name.startswith("_")
    ]
