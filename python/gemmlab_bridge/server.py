"""Runs the worker inside this Python, and answers its requests."""

from __future__ import annotations

import ctypes
import dataclasses
import importlib
import json
import linecache
import platform
import re
import sys
from typing import Any

from gemmlab_bridge import frameworks
from gemmlab_bridge.arrays import Arrays, NumPyArrays, TorchTensors
from gemmlab_bridge.errors import BuildFailure, Declined, LazyResult, Refusal, explained
from gemmlab_bridge.functions import Function, fitting_functions, public_functions
from gemmlab_bridge.harnesses import entry_point_of, function_named
from gemmlab_bridge.kernel_file import KernelFile
from gemmlab_bridge.launch import Launch
from gemmlab_bridge.own_imports import OwnImports

CALL_FAILED = -1


class Requests:
    """A request names one of these methods, and gives its arguments."""

    def __init__(self, on_gpu: bool) -> None:
        self._on_gpu = on_gpu
        self._files: dict[str, KernelFile] = {}
        self._described: dict[tuple[str, ...], dict[str, Any]] = {}
        self.launches: dict[int, Launch] = {}
        self._gpu_obstacle = frameworks.import_torch_for_gpu() if on_gpu else ""

    def survey(self) -> dict[str, Any]:
        found = [(package, frameworks.state_of(package)) for package in frameworks.PURPOSES]
        return {"program": sys.executable, "version": platform.python_version(), "packages": found}

    def start(self) -> None:
        """Begins a command. The files of the last one may have been edited since."""
        if self._gpu_obstacle:
            raise Refusal(self._gpu_obstacle)
        OwnImports.leave()
        self._files.clear()
        self._described.clear()
        linecache.clearcache()
        importlib.invalidate_caches()

    def describe(self, file: str, pattern: str, settable: list[str]) -> dict[str, Any]:
        loaded = self._file(file)
        key = (file, pattern, *settable)
        if key not in self._described:
            self._described[key] = self._description(loaded, pattern, settable)
        return self._described[key]

    def _description(self, file: KernelFile, pattern: str, settable: list[str]) -> dict[str, Any]:
        functions: list[Function] = []
        helpers: list[str] = []
        refusal = ""
        try:
            with file.surroundings():
                name = pattern or entry_point_of(file)
                if hasattr(file.module, name):
                    functions = [function_named(file, name, settable)]
                else:
                    functions, helpers = fitting_functions(file, pattern, settable)
        except BuildFailure:
            raise
        except Refusal as error:
            refusal = str(error)
        kind = self._kind_for(file, functions)
        used = [p for p in frameworks.PURPOSES if file.imports(p) or p == kind]
        return {
            "functions": [
                {"name": f.name, "arguments": list(f.arguments.items()), "required": f.required,
                 **dataclasses.asdict(f.habits)}
                for f in functions
            ],
            "refusal": refusal,
            "helpers": helpers,
            "names": public_functions(file),
            "texts": file.texts,
            "extension": file.extensions.text(),
            "runs_natively_on_host": not file.imports("triton") and not file.extensions.parts,
            "versions": {"Python": platform.python_version(), **frameworks.versions_of(used)},
        }

    def make(self, launch: int, file: str, name: str, **case: Any) -> None:
        loaded = self._file(file)
        with loaded.surroundings():
            function = function_named(loaded, name, case["settable"])
        loaded.extensions.module = case["module"] if case["module"] != file else ""
        gpu = case["device"] if self._on_gpu else None
        wants_torch = self._kind_for(loaded, [function]) == "torch"
        arrays: Arrays = TorchTensors(gpu) if wants_torch else NumPyArrays()
        arrays.type_named(case["dtype"])  # which may decline
        arrays.use_threads(case["threads"])
        if loaded.imports("triton") and not self._on_gpu:
            if fault := frameworks.interpreter_fault(case["dtype"]):
                raise Declined(fault)
        self.launches[launch] = Launch(loaded, function, arrays, case["params"])

    def make_ready(self, launch: int, operands: dict[str, Any], stream: int) -> None:
        self.launches[launch].make_ready(operands, stream)

    def settle(self, launch: int) -> None:
        self.launches[launch].settle()

    def raise_failure(self, launch: int) -> None:
        failure = self.launches[launch].failure
        if not self._on_gpu and re.search("not compiled with CUDA|no NVIDIA driver", str(failure)):
            raise Declined(f"it needs a GPU: {explained(failure or Exception())}")
        raise failure or Refusal()

    def report(self, launch: int) -> dict[str, str]:
        made = self.launches[launch]
        result = "returned" if made.returns_result else "filled"
        return {"operands": made.arrays.name, "result": result}

    def release(self, launch: int) -> None:
        self.launches.pop(launch).arrays.free_cache()

    def _file(self, path: str) -> KernelFile:
        if path not in self._files:
            self._files[path] = KernelFile(path, self._on_gpu)
        self._files[path].enter()
        return self._files[path]

    def _kind_for(self, file: KernelFile, functions: list[Function]) -> str:
        wants_torch = self._on_gpu or file.imports("torch") or file.imports("triton")
        return "torch" if wants_torch or any(f.needs_torch for f in functions) else "numpy"


def serve(library: str, modules: str, on_gpu: bool) -> int:
    frameworks.prepare(on_gpu)
    requests = Requests(on_gpu)
    reply_text = ctypes.create_string_buffer(0)

    # Nothing may be raised into C++, and a kernel can raise SystemExit too.
    def answer(request: bytes) -> int:
        nonlocal reply_text
        try:
            arguments = json.loads(request)
            reply = {"result": getattr(requests, arguments.pop("action"))(**arguments)}
        except BaseException as error:
            kinds: dict[type, str] = {Declined: "declined", LazyResult: "lazy"}
            reply = {kinds.get(type(error), "error"): explained(error)}
        text = json.dumps(reply, ensure_ascii=False).encode(errors="replace")
        reply_text = ctypes.create_string_buffer(text)
        return ctypes.addressof(reply_text)

    def call(launch: int) -> int:
        try:
            return requests.launches[launch].call()
        except BaseException as error:
            requests.launches[launch].failure = error
            return CALL_FAILED

    # Conda has its own, which its packages need, and the worker would bring in the system's.
    ctypes.CDLL("libstdc++.so.6")
    status = ctypes.CDLL(library).gemmlab_serve_in_python(
        modules.encode(errors="surrogateescape"),
        ctypes.CFUNCTYPE(ctypes.c_void_p, ctypes.c_char_p)(answer),
        ctypes.CFUNCTYPE(ctypes.c_ssize_t, ctypes.c_int)(call),
    )
    return int(status)
