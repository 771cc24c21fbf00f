"""Imports the user's file, and lists its own functions."""

from __future__ import annotations

import importlib
import inspect
import os
import re
import sys
from contextlib import suppress
from importlib.machinery import SourceFileLoader
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from types import ModuleType, SimpleNamespace

from .imports import is_library

MAX_DEPTH = 3
MAX_VALUES = 2000


def package_of(file: Path) -> list[str]:
    """Name the packages around the file: by `__init__.py`, or as far as relative imports reach."""
    dots = re.findall(rb"^[ \t]*from[ \t]+(\.+)[\w. \t]*import\b", file.read_bytes(), re.MULTILINE)
    reach = max(map(len, dots), default=0)
    names: list[str] = []
    for directory in file.parents:
        if len(names) >= reach and not (directory / "__init__.py").is_file():
            break
        names.insert(0, directory.name)
    return names


def load(path: str) -> ModuleType:
    """Import the file under its own name, so that its main block does not run."""
    file = Path(path).resolve()
    package = package_of(file)
    sys.path[0] = str(file.parents[len(package)])
    # These paths go last, so that a user's `types.py` or `random.py` hides no standard module.
    sys.path += [str(file.parent), os.getcwd()]
    name = ".".join([*package, file.stem.replace(".", "_")])
    if package:
        parent = importlib.import_module(".".join(package))
        if file.stem == "__init__":
            return parent
        if name in sys.modules:
            return sys.modules[name]
    elif name in sys.modules:
        name += "_verifier"
    loader = SourceFileLoader(name, str(file))
    spec = spec_from_file_location(name, file, loader=loader)
    if spec is None:
        raise ImportError("it is not a Python module")
    module = sys.modules[name] = module_from_spec(spec)
    loader.exec_module(module)
    return module


def discover(module: ModuleType) -> list[str]:
    """List the dotted names of the functions and methods that the user wrote."""

    def is_own(value: object) -> bool:
        home = sys.modules.get(getattr(value, "__module__", None) or "")
        file = getattr(home, "__file__", None)
        if home is module or not file:
            return home is module
        return not is_library(file)

    found = []
    queue: list[tuple[list[str], object]] = [([key], item) for key, item in vars(module).items()]
    for path, value in queue:
        # A lazy proxy, such as a web framework's settings, may raise on any attribute access.
        with suppress(Exception):
            if isinstance(value, (staticmethod, classmethod)):
                value = value.__func__
            is_namespace = isinstance(value, SimpleNamespace)
            if path[-1].startswith("__") or not (is_namespace or is_own(value)):
                continue
            if callable(value) and not inspect.isclass(value):
                found.append(".".join(path))
            elif len(path) < MAX_DEPTH and len(queue) < MAX_VALUES:
                # A static look-up runs no property.
                queue += [
                    ([*path, key], inspect.getattr_static(value, key, None)) for key in dir(value)
                ]
    return found
