"""Imports a user's file, and finds out what it is made of."""

from __future__ import annotations

import ast
import contextlib
import hashlib
import importlib.machinery
import importlib.util
import inspect
import os
import sys
from pathlib import Path
from types import ModuleType
from typing import Any, ContextManager

from gemmlab_bridge import extensions, torch_modes
from gemmlab_bridge.errors import is_users_file
from gemmlab_bridge.own_imports import OwnImports
from gemmlab_bridge.sources import nodes_in, sources_from

# A file with one of these names was written for a harness that always has a GPU.
FOR_GPUS = {"ModelNew", "get_inputs", "custom_kernel", "solve", "solution", "cpp_extension",
            "load_inline"}


class KernelFile:
    """A file, with the helper files of the user's that it imports."""

    def __init__(self, path: str, on_gpu: bool) -> None:
        self.imported = OwnImports(path)
        self.extensions = extensions.Sources(path, [])
        self.nodes = nodes_in(path)
        self.words = {getattr(node, kind, None) or "" for node in self.nodes
                      for kind in ("id", "attr", "name")}
        self._pretends_gpu = not on_gpu and self.imports("torch") and bool(self.words & FOR_GPUS)
        self.enter()
        torch_modes.restore(None)
        with self.surroundings():
            self.module = run_as_module(path, self.imported.package)
        self.modes = torch_modes.current()

        helpers = map(source_of, self.imported.modules().values())
        # A file that is run by its path is not among the modules.
        borrowed = map(source_of, list(vars(self.module).values()))
        others = sources_from({path, *helpers, *borrowed} - {""}, sys.path) - {path}
        sources = [path, *sorted(others)]
        self.texts = list(map(text_of, sources))
        self.nodes += [node for file in sources[1:] for node in nodes_in(file)]

    def enter(self) -> None:
        """Makes it the file whose code is running."""
        self.imported.enter()
        extensions.current = self.extensions

    def surroundings(self) -> ContextManager[Any]:
        """For each call of its code."""
        if not self._pretends_gpu:
            return contextlib.nullcontext()
        from gemmlab_bridge.devices import pretended_gpu

        return pretended_gpu()

    def imports(self, package: str) -> bool:
        """Whether the text imports it anywhere, and it is installed."""
        names = [
            name
            for node in self.nodes
            for name in (
                [alias.name for alias in node.names]
                if isinstance(node, ast.Import)
                else [node.module or ""] if isinstance(node, ast.ImportFrom) else []
            )
        ]
        is_named = any(name.split(".")[0] == package for name in names)
        return is_named and importlib.util.find_spec(package) is not None

    def spelling_of(self, name: str) -> str:
        """gemmlab keeps a parameter's name in small letters, and **kwargs needs the file's."""
        words = [
            node.arg if isinstance(node, ast.arg) else node.value
            for node in self.nodes
            if isinstance(node, (ast.arg, ast.Constant))
        ]
        return next((w for w in words if isinstance(w, str) and w.lower() == name), name)


def text_of(path: str) -> str:
    """What a file adds to the hash of a kernel's code."""
    content = Path(path).read_bytes()
    if nodes_in(path):
        return importlib.util.decode_source(content)
    return hashlib.sha256(content).hexdigest()


def run_as_module(path: str, package: list[str]) -> ModuleType:
    """As `import` would from the file's folder, whatever the file is called."""
    name = ".".join([*package, Path(path).stem.replace(".", "_")])
    while name in sys.modules:
        name += "_"
    loader = importlib.machinery.SourceFileLoader(name, path)
    spec = importlib.machinery.ModuleSpec(name, loader, origin=path)
    spec.has_location = True
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    sys.argv = [path]
    # Not from a .pyc file, which an edit within the same second would leave stale.
    exec(compile(Path(path).read_bytes(), path, "exec", dont_inherit=True), vars(module))
    return module


def source_of(thing: object) -> str:
    """The user's Python file that a module or a function comes from, or nothing."""
    path = ""
    if inspect.isfunction(thing):
        path = thing.__code__.co_filename
    elif inspect.ismodule(thing):
        path = str(vars(thing).get("__file__"))
    return os.path.abspath(path) if path.endswith(".py") and is_users_file(path) else ""
