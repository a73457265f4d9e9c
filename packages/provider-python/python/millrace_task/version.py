"""Imports the user's modules from the copy that the DAG's version holds."""

from __future__ import annotations

import os
import sys
from importlib.machinery import FileFinder, SourceFileLoader
from importlib.util import module_from_spec, spec_from_file_location
from types import ModuleType


class Version:
    """The copy of /a/b.py is COPY/a/b.py."""

    def __init__(self, copy: str, home: str, roots: list[str]) -> None:
        self.copy = copy
        self.modules: list[ModuleType] = []
        self._home = home
        self._installed = sys.path[1:]
        version = self

        class Loader(SourceFileLoader):
            def exec_module(self, module: ModuleType) -> None:
                # The code must still find the data files beside its source.
                module.__file__ = self.path.removeprefix(copy)
                version.modules.append(module)
                super().exec_module(module)

        self._loader = Loader
        # The first entry is this program's own folder.
        sys.path[:1] = [copy + root for root in roots]
        sys.path_hooks.insert(0, self._find_in)

    def _find_in(self, entry: str) -> FileFinder:
        folder = os.path.abspath(entry)
        if not f"{folder}/".startswith(f"{self.copy}/"):
            if not self._was_added_by_task(entry, f"{folder}/"):
                raise ImportError(entry)
            folder = self.copy + folder
        return FileFinder(folder, (self._loader, [".py"]))

    def _was_added_by_task(self, entry: str, folder: str) -> bool:
        inside = folder.removeprefix(self._home)
        is_source = inside.startswith("/") and "/." not in inside and "-packages/" not in inside
        return is_source and inside != folder and entry in sys.path and entry not in self._installed

    def load(self, file: str, name: str) -> ModuleType:
        if "." in name:
            __import__(name)
            return sys.modules[name]
        # A file may be called like a module that is in use, such as select.py.
        if name in sys.modules:
            name = f"{name}_task"
        path = self.copy + file
        spec = spec_from_file_location(name, path, loader=self._loader(name, path))
        assert spec and spec.loader
        module = sys.modules[name] = module_from_spec(spec)
        spec.loader.exec_module(module)
        return module
