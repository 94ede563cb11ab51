"""Prepares PyTorch and Triton at the moment when they are first imported, by whatever file."""

from __future__ import annotations

import importlib.abc
import importlib.machinery
import importlib.util
import os
import sys
from types import ModuleType
from typing import Any, Callable

from gemmlab_bridge import extensions, torch_modes
from gemmlab_bridge.errors import explained

PURPOSES = {
    "numpy": "NumPy kernels on the CPU",
    "torch": "PyTorch and Triton kernels, and for every Python kernel on a GPU",
    "triton": "Triton kernels",
}


class AfterImport(importlib.abc.MetaPathFinder):
    """Calls `action` with a package before its importer gets it."""

    def __init__(self, package: str, action: Callable[[Any], None]) -> None:
        self._package, self._action = package, action

    def find_spec(
        self, fullname: str, path: Any = None, target: Any = None
    ) -> importlib.machinery.ModuleSpec | None:
        if fullname != self._package:
            return None
        others = (finder for finder in sys.meta_path if finder is not self)
        spec = next(filter(None, (finder.find_spec(fullname, path) for finder in others)), None)
        if spec is not None and spec.loader is not None:
            execute = spec.loader.exec_module

            def execute_and_act(module: ModuleType) -> None:
                execute(module)
                self._action(module)

            setattr(spec.loader, "exec_module", execute_and_act)
        return spec


class TaskOfGpuMode(importlib.abc.MetaPathFinder, importlib.abc.Loader):
    """GPU MODE's submissions import the names of their types from a module `task`."""

    def find_spec(self, fullname: str, *_: Any, **__: Any) -> importlib.machinery.ModuleSpec | None:
        return importlib.machinery.ModuleSpec(fullname, self) if fullname == "task" else None

    def exec_module(self, module: ModuleType) -> None:
        vars(module).update(input_t=Any, output_t=Any, TestSpec=dict)


def take_first_config(triton: Any) -> None:
    """Autotuning needs a GPU. If all times are equal, the first config that is not pruned wins."""
    autotune = triton.autotune

    def untimed(*arguments: Any, **options: Any) -> Any:
        options.update(warmup=None, rep=None, use_cuda_graph=False)
        return autotune(*arguments, **{**options, "do_bench": lambda *_, **__: [1, 1, 1]})

    triton.autotune = untimed


def prepare(on_gpu: bool) -> None:
    sys.meta_path.insert(0, AfterImport("torch", lambda _: torch_modes.note_defaults()))
    sys.meta_path.insert(0, AfterImport(
        "torch.utils.cpp_extension", lambda library: extensions.take_over(library, on_gpu)))
    sys.meta_path.append(TaskOfGpuMode())
    # PyTorch builds with ninja, which lies beside a Python whose environment is not active.
    os.environ["PATH"] = os.pathsep.join([*os.get_exec_path(), os.path.dirname(sys.executable)])
    if on_gpu:
        return
    sys.meta_path.insert(0, AfterImport("triton", take_first_config))
    os.environ["TRITON_INTERPRET"] = "1"
    # A case has one thread unless it asks for more, and NumPy would take every core.
    for library in ("OMP", "OPENBLAS", "MKL"):
        os.environ[f"{library}_NUM_THREADS"] = "1"


def import_torch_for_gpu() -> str:
    """This comes before gemmlab's backend is loaded, so that torch gets its own GPU libraries.

    Returns what keeps it from the GPU, or nothing.
    """
    advice = "Name another Python with --python, or use --device cpu"
    try:
        torch = importlib.import_module("torch")
    except Exception as error:
        return f"on a GPU it needs PyTorch ({explained(error)}). {advice}"
    return "" if is_built_for_gpu(torch) else f"its PyTorch is built for no GPU. {advice}"


def is_built_for_gpu(torch: Any) -> bool:
    return bool(torch.version.cuda or torch.version.hip)


def version_of(package: str) -> str:
    return str(importlib.import_module(package).__version__)


def versions_of(packages: list[str]) -> dict[str, str]:
    return {name: version_of(name) for name in packages if importlib.util.find_spec(name)}


def state_of(package: str) -> str:
    """A line for `runner doctor`."""
    if not importlib.util.find_spec(package):
        return f"not installed; it is needed for {PURPOSES[package]}"
    try:
        state = version_of(package)
        if package == "torch" and not is_built_for_gpu(sys.modules[package]):
            state += ", built for the CPU only"
        if package == "triton" and (fault := interpreter_fault("f32")):
            state += f"; with no GPU it cannot be used, as {fault}"
        return state
    except Exception as error:
        return f"it cannot be used: {explained(error)}"


def interpreter_fault(dtype: str) -> str:
    return str(importlib.import_module("gemmlab_bridge.interpreter").fault(dtype == "bf16"))
