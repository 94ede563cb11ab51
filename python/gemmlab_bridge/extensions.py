"""What `load_inline` and `load` do in a kernel file.

On a GPU, PyTorch builds the extension. Without one, its sources go to the runner, which builds them
for the cpu backend with gemmlab/compat/stand_ins/extension.hpp.
"""

from __future__ import annotations

import fcntl
import hashlib
import inspect
import json
import os
import re
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Callable

from gemmlab_bridge.errors import BuildFailure, Declined

LONGEST_LOG = 3000


def as_list(texts: Any) -> list[str]:
    return [texts] if isinstance(texts, str) else list(texts or [])


@dataclass
class Sources:
    """Those of one file's extensions, which make one module."""

    path: str
    parts: list[str]
    module: str = ""  # as the runner has built it

    def text(self) -> str:
        """Each extension has a namespace, so the libraries' headers must come before them all."""
        whole = "".join(self.parts)
        headers = re.findall(r"^#include *<[^>]*>", whole, re.MULTILINE)
        own = "#include <gemmlab/compat/stand_ins/extension.hpp>"
        return "\n".join([own, *dict.fromkeys(headers), whole]) if whole else ""

    def add(self, texts: list[str], flags: list[str], functions: Any) -> int:
        """Returns the number of the extension."""
        macros = [f"#define {(flag[2:] if '=' in flag else flag[2:] + '=1').replace('=', ' ', 1)}"
                  for flag in flags if flag.startswith("-D")]
        bindings = "".join(f'm.def("{name}", {name});' for name in as_list(functions))
        lines = [*macros, *map(self._placed, texts),
                 f"PYBIND11_MODULE(name, m) {{ {bindings} }}" if bindings else ""]
        part = "\n".join(lines)
        known = [at for at, earlier in enumerate(self.parts) if part in earlier]
        if not known:
            number = len(self.parts)
            self.parts.append(f"namespace gemmlab_extension_{number} {{\n"
                              f"constexpr int gemmlab_extension = {number};\n{part}\n}}\n")
        return known[0] if known else len(self.parts) - 1

    def _placed(self, text: str) -> str:
        """Finds the text in the file, so that messages name its lines there."""
        own, lines = text.splitlines(), Path(self.path).read_text(errors="replace").splitlines()
        numbers: dict[str, list[int]] = {}
        for number, line in enumerate(lines, 1):
            numbers.setdefault(line.strip(), []).append(number)
        starts = [number - at for at, line in enumerate(own) if len(line.strip()) > 3
                  for number in numbers.get(line.strip(), []) if number > at]
        start = max(starts, key=starts.count, default=1)
        return f"#line {start} {json.dumps(self.path, ensure_ascii=False)}\n{text}"


current: Sources | None = None  # of the file whose code is running


class EmulatedExtension:
    def __init__(self, sources: Sources, number: int) -> None:
        self._sources, self._number = sources, number

    def __getattr__(self, name: str) -> Callable[..., Any]:
        if name.startswith("_"):
            raise AttributeError(name)

        def call(*arguments: Any) -> Any:
            if not self._sources.module:
                raise Declined("with no GPU, an extension must be loaded at the import or in the "
                               "constructor, and cannot be called there")
            from gemmlab_bridge.extension_calls import call_in

            return call_in(self._sources.module, self._number, name, arguments)

        return call


def emulated(given: dict[str, Any]) -> Any:
    """Nothing for plain C++, which PyTorch can build for the CPU."""
    files = as_list(given.get("sources"))
    if current is None or not (given.get("cuda_sources")
                               or any(file.endswith((".cu", ".hip")) for file in files)):
        return None
    texts = [*as_list(given.get("cpp_sources")), *as_list(given.get("cuda_sources")),
             *(f"#include {json.dumps(os.path.abspath(file))}" for file in files)]
    flags = [*as_list(given.get("extra_cflags")), *as_list(given.get("extra_cuda_cflags"))]
    return EmulatedExtension(current, current.add(texts, flags, given.get("functions")))


def built(library: Any, build: Callable[..., Any], given: dict[str, Any]) -> Any:
    """Generated files use the same few names, and pybind11 would give one the module of another."""
    files = [Path(file).read_bytes() for file in as_list(given.get("sources"))]
    key = repr((sys.executable, sys.modules["torch"].__version__, given, files))
    name = f"gemmlab_{hashlib.sha256(key.encode(errors='replace')).hexdigest()[:24]}"
    binding = rf"PYBIND11_MODULE\s*\(\s*{re.escape(given['name'])}\b"
    for kind in ("cpp_sources", "cuda_sources"):
        if given.get(kind):
            given[kind] = [re.sub(binding, "PYBIND11_MODULE(TORCH_EXTENSION_NAME", text)
                           for text in as_list(given[kind])]
    folder = Path(os.environ.get("TORCH_EXTENSIONS_DIR") or library.get_default_build_root(), name)
    folder.mkdir(parents=True, exist_ok=True)
    if any(re.search(binding.encode(), text) for text in files):
        name = given["name"]
    # PyTorch would wait for ever for the lock of a build that was killed.
    with open(folder / "gemmlab_lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        (folder / "lock").unlink(missing_ok=True)
        try:
            return build(**dict(given, name=name, build_directory=str(folder), verbose=False))
        except RuntimeError as error:
            # The compilers' command lines are longer than their messages.
            lines = [line for line in str(error).splitlines() if " -isystem " not in line]
            raise BuildFailure("\n".join(lines)[:LONGEST_LOG]) from None


def take_over(library: Any, on_gpu: bool) -> None:
    """`library` is torch.utils.cpp_extension."""
    def replacement(build: Callable[..., Any]) -> Callable[..., Any]:
        def load(*arguments: Any, **options: Any) -> Any:
            given = dict(inspect.signature(build).bind(*arguments, **options).arguments)
            return (None if on_gpu else emulated(given)) or built(library, build, given)

        return load

    library.load_inline, library.load = map(replacement, (library.load_inline, library.load))
