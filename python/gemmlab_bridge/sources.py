"""Finds the user's files that a file may load, at once or only when one of its functions runs."""

from __future__ import annotations

import ast
import os
from pathlib import Path
from typing import Iterable, Iterator

from gemmlab_bridge.errors import is_users_file

LOADERS = {"import_module", "__import__", "run_module", "run_path", "spec_from_file_location"}
CODE_SUFFIXES = (".py", ".so", ".c", ".cc", ".cpp", ".h", ".hpp", ".cu", ".cuh", ".hip", ".ptx")


def nodes_in(path: str) -> list[ast.AST]:
    """None for a file that is not Python. Its mistakes are reported if it is imported."""
    try:
        return list(ast.walk(ast.parse(Path(path).read_bytes()))) if path.endswith(".py") else []
    except (SyntaxError, ValueError):
        return []


def files_of_module(name: str, folders: Iterable[Path]) -> Iterator[Path]:
    for folder in folders:
        for part in filter(str.isidentifier, name.split(".")):
            yield from (folder / f"{part}.py", folder / part / "__init__.py")
            if os.path.isdir(folder):
                yield from folder.glob(f"{part}.*so")
            folder /= part


def files_named_in(node: ast.AST, own: Path, folders: list[Path]) -> Iterator[Path]:
    if isinstance(node, ast.Import):
        for alias in node.names:
            yield from files_of_module(alias.name, folders)
    elif isinstance(node, ast.ImportFrom):
        starts = list(own.parents)[node.level - 1:node.level] if node.level else folders
        for alias in node.names:
            yield from files_of_module(f"{node.module or ''}.{alias.name}", starts)
    elif isinstance(node, ast.Constant) and str(node.value).endswith(CODE_SUFFIXES):
        yield from (folder / str(node.value) for folder in (own.parent, Path.cwd()))
    elif isinstance(node, ast.Call) and node.args and is_loader(node.func):
        name = node.args[0]
        if isinstance(name, ast.Constant):
            yield from files_of_module(str(name.value), [own.parent, *folders])
        else:  # it could be any
            yield from own.parent.glob("*.py")


def is_loader(function: ast.AST) -> bool:
    return (getattr(function, "id", None) or getattr(function, "attr", None)) in LOADERS


def sources_from(paths: Iterable[str], folders: Iterable[str]) -> set[str]:
    """These files and all that they name. Modules are looked for in `folders`."""
    places = [Path(folder) for folder in dict.fromkeys(folders) if is_users_file(folder + os.sep)]
    found = set(paths)
    pending = list(found)
    while pending:
        path = pending.pop()
        for node in nodes_in(path):
            for named in files_named_in(node, Path(path), places):
                file = os.path.abspath(named)
                if file not in found and os.path.isfile(file) and is_users_file(file):
                    found.add(file)
                    pending.append(file)
    return found
