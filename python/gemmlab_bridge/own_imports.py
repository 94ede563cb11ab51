"""Keeps the files of one run apart, as two may import different helpers of the same name."""

from __future__ import annotations

import os
import sys
from pathlib import Path
from types import ModuleType

from gemmlab_bridge.errors import is_users_file
from gemmlab_bridge.patches import Patches, assigned_names
from gemmlab_bridge.sources import nodes_in, sources_from


class OwnImports:
    """The folders that one file imports from, and the user's modules that it has imported."""

    _current: OwnImports | None = None
    _shared_names: set[str] = set()  # of installed modules, which all files use

    def __init__(self, path: str) -> None:
        OwnImports.leave()
        root = Path(path).parent
        self.package: list[str] = []  # that the file lies in
        while (root / "__init__.py").is_file() and root != root.parent:
            self.package.insert(0, root.name)
            root = root.parent
        self._folders = [os.path.dirname(path), str(root)]
        self._put_aside: dict[str, ModuleType] = {}
        sources = sources_from([path], self._folders)
        self._patches = Patches(assigned_names([n for file in sources for n in nodes_in(file)]))

    def enter(self) -> None:
        """Makes `import` see this file's helpers and patches, and no other's."""
        if OwnImports._current is self:
            return
        OwnImports.leave()
        sys.modules.update(self._put_aside)
        sys.path[:0] = self._folders
        self._patches.enter()
        OwnImports._current = self

    @staticmethod
    def leave() -> None:
        earlier, OwnImports._current = OwnImports._current, None
        if earlier is None:
            OwnImports._shared_names.update(sys.modules)
            return
        earlier._patches.leave()
        earlier._put_aside = {name: sys.modules.pop(name) for name in earlier.modules()}
        sys.path[:] = [folder for folder in sys.path if folder not in earlier._folders]

    def modules(self) -> dict[str, ModuleType]:
        """While it is the current one."""
        new = {name: sys.modules[name] for name in sys.modules.keys() - self._shared_names}
        own = {name: module for name, module in new.items() if is_users_module(module)}
        self._shared_names.update(new.keys() - own.keys())
        return own


def is_users_module(module: object) -> bool:
    facts = getattr(module, "__dict__", {})
    # A package with no __init__.py has only its folders.
    places = [facts["__file__"]] if facts.get("__file__") else facts.get("__path__") or []
    return any(
        (place.endswith(".py") or os.path.isdir(place)) and is_users_file(place)
        for place in map(str, places)
    )
