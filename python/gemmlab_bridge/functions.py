"""Finds the functions to run, and decides what each of their parameters gets."""

from __future__ import annotations

import dis
import fnmatch
import inspect
import re
from inspect import Parameter
from types import CodeType
from typing import Any, Callable

from gemmlab_bridge.errors import Refusal
from gemmlab_bridge.kernel_file import KernelFile

ARRAYS = ("A", "B", "C", "bias", "scale_a", "scale_b")
OPERAND_NAMED = {"c": "C", "out": "C", "bias": "bias", "alpha": "alpha", "beta": "beta"}
COUNT_NAMES = {"batch", "batches", "batchcount", "batchsize", "nbatch", "numbatches"}
SIDES_OF_SCALES = {"scale_a": "a|x|lhs|input|act", "scale_b": "b|w|rhs|weight"}
FORMS = "A kernel is fn(a, b), which returns the product, or fn(a, b, c), which fills c"


class Function:
    """`arguments` maps each parameter to an operand, or to one of the `settable` names."""

    def __init__(self, file: KernelFile, name: str, settable: list[str]) -> None:
        found = getattr(file.module, name)
        if not callable(found):
            raise Refusal(f"{name} is not a function. {FORMS}")
        if hasattr(found, "arg_names") and hasattr(found, "__getitem__"):
            raise Refusal(f"{name} is a Triton kernel; name the function that launches it")
        self.name = name
        self.call: Callable[..., Any] = found() if inspect.isclass(found) else found
        self._parameters = parameters_of(getattr(self.call, "forward", self.call))
        named = [p for p in self._parameters if p.kind != Parameter.VAR_KEYWORD]
        self.required = [p.name for p in named if p.default is Parameter.empty]

        self.arguments: dict[str, str] = {}
        names = {parameter.name.lower() for parameter in named}
        operands = operands_by_name(names)
        operands = {**operands, **scales_by_name(names, has_matrices="A" in operands.values())}
        for parameter in named:
            lower = parameter.name.lower()
            if lower in operands or lower in settable:
                self.arguments[parameter.name] = operands.get(lower, lower)
            elif lower.replace("_", "") in COUNT_NAMES and parameter.name in self.required:
                self.arguments[parameter.name] = "batch_count"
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
        if len(named) < len(self._parameters):
            taken = set(self.arguments.values())
            self.arguments.update({file.spelling_of(s): s for s in settable if s not in taken})

    def bound_to(self, values: dict[str, Any]) -> tuple[list[Any], dict[str, Any]]:
        """The positional and keyword arguments for these values."""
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
        return positional, keywords


def operands_by_name(names: set[str]) -> dict[str, str]:
    """A and B are known by name only as a pair. In linear(x, w, b), b is the bias."""
    if {"a", "b"} <= names:
        return {**OPERAND_NAMED, "a": "A", "b": "B"}
    if names & {"x", "input"} and names & {"w", "weight"}:
        of_layer = {"x": "A", "input": "A", "w": "B", "weight": "B", "b": "bias", "y": "C"}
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


def chosen_functions(
    file: KernelFile, pattern: str, settable: list[str]
) -> tuple[list[Function], list[str]]:
    """The one that `pattern` names, or else the file's own that it matches and that fit.

    With no pattern, it also gives the names of those that are left out as helpers.
    """
    if hasattr(file.module, pattern):
        return [Function(file, pattern, settable)], []
    chosen = []
    for name in public_functions(file):
        if fnmatch.fnmatchcase(name, pattern or "*"):
            try:
                chosen.append(Function(file, name, settable))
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
