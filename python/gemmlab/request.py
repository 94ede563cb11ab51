"""Turns the arguments of a call into those of the `gemmlab` command."""

from __future__ import annotations

import hashlib
import importlib
import json
import os
import tempfile
from pathlib import Path
from typing import Any, Iterable

from gemmlab.runner import InputError

EXTENSIONS = {"cuda": "cu", "hip": "hip", "c": "c", "c++": "cpp", "cpp": "cpp", "python": "py",
              "triton": "py"}
# These are flags, but not keys of a config.
FLAGS = ("config", "python", "cache_dir", "no_vendor", "no_access_checks", "dry_run")


def plain(value: Any) -> Any:
    """For the values that JSON lacks: paths, ranges, and the frameworks' numbers and types."""
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, type) or hasattr(value, "itemsize") and not hasattr(value, "dtype"):
        return getattr(value, "__name__", str(value)).rpartition(".")[2]
    if hasattr(value, "tolist"):
        return value.tolist()
    if isinstance(value, Iterable):
        return list(value)
    raise InputError(f"{value!r} cannot be the value of a key")


def shape_texts(shapes: Any) -> Any:
    """A shape may be given as (m, n, k)."""
    if not isinstance(shapes, list):
        return shapes
    if shapes and all(isinstance(size, int) for size in shapes):
        shapes = [shapes]
    return ["x".join(map(str, shape)) if isinstance(shape, list) else shape for shape in shapes]


def words_for(command: str, arguments: dict[str, Any]) -> list[str]:
    keys = json.loads(json.dumps(arguments, default=plain))
    words = [*([] if command == "run" else [command]), "--format=jsonl"]
    if command != "check":
        keys.pop("no_access_checks", None)  # it may be a default of the bench
    for name in FLAGS:
        if value := keys.pop(name, None):
            words.append("--" + name.replace("_", "-") + ("" if value is True else f"={value}"))
    keys.update({name: shape_texts(keys[name]) for name in ("shape", "shapes") if name in keys})
    return [*words, "--keys", json.dumps(keys, ensure_ascii=False)] if keys else words


def source_file(text: str, language: str | None, cache: str) -> str:
    """It lies in the kernel cache, so a text is compiled once, and its record can name it."""
    extension = EXTENSIONS.get(str(language).lower())
    if extension is None:
        raise InputError(f"source needs a language from {', '.join(EXTENSIONS)}, not {language!r}")
    if not isinstance(text, str):
        raise InputError(f"source takes a text or a list of texts, not {type(text).__name__}")
    content = text.encode(errors="replace")
    name = hashlib.sha256(content).hexdigest()
    # Alone in its folder, as gemmlab looks beside a file for what it lacks.
    file = Path(cache, "sources", f"{name}.{extension}", f"source_{name[:8]}.{extension}")
    if not file.is_file() or file.read_bytes() != content:
        file.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.NamedTemporaryFile(dir=file.parent, delete=False) as draft:
            draft.write(content)
        os.replace(draft.name, file)
    return str(file)


def matrix_files(matrices: Any, folder: str) -> Any:
    """Saves those that are arrays, and leaves the names of files as they are."""
    if isinstance(matrices, (str, os.PathLike)):
        return matrices
    if not isinstance(matrices, (list, tuple)) or len(matrices) != 2:
        raise InputError("inputs_from takes two arrays, as in inputs_from=(a, b)")
    files = []
    for name, matrix in zip("ab", matrices):
        if hasattr(matrix, "detach"):
            is_unknown_to_numpy = str(matrix.dtype).startswith(("torch.bfloat", "torch.float8"))
            matrix = (matrix.float() if is_unknown_to_numpy else matrix).numpy(force=True)
        if not isinstance(matrix, (str, os.PathLike)):
            file = os.path.join(folder, f"{name}.npy")
            importlib.import_module("numpy").save(file, matrix, allow_pickle=False)
            matrix = file
        files.append(matrix)
    return files
