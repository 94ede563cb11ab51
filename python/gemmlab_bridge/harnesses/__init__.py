"""The forms in which other harnesses ask for a kernel. Each is a kind of Function."""

from __future__ import annotations

from gemmlab_bridge.functions import Function, PlainFunction
from gemmlab_bridge.harnesses.gpu_mode import Submission
from gemmlab_bridge.harnesses.kernelbench import solution_in
from gemmlab_bridge.kernel_file import KernelFile


def entry_point_of(file: KernelFile) -> str:
    """The name that the file's harness would call, or nothing."""
    names = vars(file.module)
    problem = ["Model"] if "get_inputs" in names else []
    return next((name for name in ("ModelNew", "custom_kernel", *problem) if name in names), "")


def function_named(file: KernelFile, name: str, settable: list[str]) -> Function:
    if name == "ModelNew" or (name == "Model" and hasattr(file.module, "get_inputs")):
        return solution_in(file, name)
    if name == "custom_kernel" and Submission.fits(file):
        return Submission(file)
    return PlainFunction(file, name, settable)
