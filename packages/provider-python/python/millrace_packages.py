"""Tells which packages are installed, so that no run mixes two versions of one."""

from __future__ import annotations

import os
import re
import sys
from typing import Any

# Importing importlib.metadata alone would take longer than a hop, and the folders' names say enough.
_METADATA = re.compile(r"(\w[^-]*)-([^-]+?)(-py.*)?\.(dist|egg)-info")
# Each machine brings its own installers.
_INSTALLERS = ("pip", "setuptools", "wheel", "uv")


class Packages:
    """Make it before any package is imported, and before the project's folders join the path."""

    def __init__(self) -> None:
        self._path = [os.path.abspath(entry) for entry in sys.path]
        self._stamps = self._read_stamps()
        found = {folder: _versions_in(folder) for folder in self._path}
        #: An install changes one of these.
        self.folders = [one for one in found if found[one] or one.endswith("-packages")]
        #: The versions that this process may have imported, by name.
        self.loaded = self._installed = _merge(list(found.values()))

    def have_changed(self) -> bool:
        return self._read_installed() != self.loaded

    def conflict_with(self, pinned: dict[str, str]) -> dict[str, Any] | None:
        """Gives the fields of an error, if a package has another version than the pinned one.

        One that is missing here is no conflict: a try cannot use it, and may not need it.
        """
        for versions in (self._read_installed(), self.loaded):
            for name, version in pinned.items():
                if versions.get(name, version) != version:
                    return _changed(name, version, versions[name])
        return None

    def _read_installed(self) -> dict[str, str]:
        if (stamps := self._read_stamps()) != self._stamps:
            self._stamps = stamps
            self._installed = _merge([_versions_in(folder) for folder in self._path])
        return self._installed

    def _read_stamps(self) -> list[object]:
        return [stamp(folder) for folder in self._path]


def stamp(path: str) -> tuple[int, int, int] | None:
    try:
        stats = os.stat(path)
    except OSError:
        return None
    return stats.st_ino, stats.st_size, stats.st_mtime_ns


def _versions_in(folder: str) -> dict[str, str]:
    try:
        matches = map(_METADATA.fullmatch, sorted(os.listdir(folder)))
    except OSError:
        return {}
    found = {re.sub(r"[_.]+", "-", match[1]).lower(): match[2] for match in matches if match}
    return {name: version for name, version in found.items() if name not in _INSTALLERS}


def _merge(folders: list[dict[str, str]]) -> dict[str, str]:
    """The first folder that has a package is the one that it is imported from."""
    return {name: version for found in reversed(folders) for name, version in found.items()}


def _changed(name: str, pinned: str, installed: str) -> dict[str, Any]:
    return dict(
        code="dag/packages-changed",
        message=f"This run began with {name} {pinned}, but {installed} is installed now.",
        remedy="Clear the whole run to repeat it on the new packages, "
        "or install the run's own on this machine and clear its failed tasks.",
        # An install may be under way, or may not have reached this worker yet.
        retryable=True,
    )


if __name__ == "__main__":
    import json

    packages = Packages()
    print("\n" + json.dumps(dict(folders=packages.folders, versions=packages.loaded)))
