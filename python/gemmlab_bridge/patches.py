"""Keeps what one file changes in the interpreter from the others, such as a patch of numpy."""

from __future__ import annotations

import ast
import builtins
import os
import sys
from typing import Any, Iterable

from gemmlab_bridge.errors import is_users_file

USUAL_IMPORT = builtins.__import__


def assigned_names(nodes: list[ast.AST]) -> set[str]:
    """The attributes that this code may replace. A library's changes to itself must stay."""
    words = {getattr(node, "id", None) or getattr(node, "attr", None) for node in nodes}
    names = {
        node.attr
        for node in nodes
        if isinstance(node, ast.Attribute)
        and not isinstance(node.ctx, ast.Load)
        and getattr(node.value, "id", None) != "self"
    }
    if words & {"setattr", "delattr", "patch", "__dict__", "vars"}:
        texts = (node.value for node in nodes if isinstance(node, ast.Constant))
        names.update(text.rpartition(".")[2] for text in texts if isinstance(text, str))
    return names


class Surroundings:
    """The environment, the working folder, and what NumPy does about floating-point errors."""

    def __init__(self) -> None:
        self._environment, self._folder = dict(os.environ), os.getcwd()
        numpy = sys.modules.get("numpy")
        self._errors = numpy.geterr() if numpy else {"all": "warn", "under": "ignore"}

    def restore(self) -> None:
        for name in os.environ.keys() - self._environment.keys():
            del os.environ[name]
        os.environ.update(self._environment.items() - os.environ.items())
        os.chdir(self._folder)
        if numpy := sys.modules.get("numpy"):
            numpy.seterr(**self._errors)


class Patches:
    """One file's changes, which are in force between `enter` and `leave`."""

    def __init__(self, names: set[str]) -> None:
        self._names = names
        self._seen_modules: set[str] = set()
        # Each place is a module or a class, and the name of one of its attributes.
        self._places: dict[tuple[int, str], Any] = {}
        self._usual: dict[tuple[int, str], Any] = {}
        self._own: dict[tuple[int, str], Any] = {}
        self._outside = self._inside = Surroundings()

    def enter(self) -> None:
        self._outside = Surroundings()
        self._inside.restore()
        if not self._names:
            return
        self._usual = {key: vars(owner).get(key[1]) for key, owner in self._places.items()}
        self._note_new_modules()
        self._assign(self._own)
        vars(builtins)["__import__"] = self._import

    def leave(self) -> None:
        builtins.__import__ = USUAL_IMPORT
        now = {key: vars(owner).get(key[1]) for key, owner in self._places.items()}
        self._own = {key: value for key, value in now.items() if value is not self._usual[key]}
        self._assign({key: self._usual[key] for key in self._own})
        self._inside = Surroundings()
        self._outside.restore()

    def _assign(self, values: dict[tuple[int, str], Any]) -> None:
        for key, value in values.items():
            setattr(self._places[key], key[1], value)

    def _import(self, name: str, importer: Any = None, *others: Any, **options: Any) -> Any:
        """A package must be seen between its import and the line that patches it."""
        count = len(sys.modules)
        module = USUAL_IMPORT(name, importer, *others, **options)
        if len(sys.modules) != count and is_users_file(str((importer or {}).get("__file__"))):
            self._note_new_modules()
        return module

    def _note_new_modules(self) -> None:
        for name in sys.modules.keys() - self._seen_modules:
            self._seen_modules.add(name)
            for owner in owners_in(sys.modules[name]):
                for attribute in self._names & vars(owner).keys():
                    self._places[id(owner), attribute] = owner
                    self._usual.setdefault((id(owner), attribute), vars(owner)[attribute])


def owners_in(module: object) -> Iterable[object]:
    """An installed module and its classes."""
    facts = getattr(module, "__dict__", None)
    if facts is None or is_users_file(str(facts.get("__file__"))):
        return []
    return [module, *(value for value in list(facts.values()) if issubclass(type(value), type))]
