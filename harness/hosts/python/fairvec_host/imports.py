"""Tells the host of each module that is loaded from source, and whose code it is."""

from __future__ import annotations

import os
import sysconfig
from importlib.machinery import SourceFileLoader
from types import ModuleType
from typing import Callable

# The folders of the standard library, of installed packages and of this host.
LIBRARIES = (*map(sysconfig.get_path, ("stdlib", "purelib", "platlib")), os.path.dirname(__file__))


def is_library(file: str) -> bool:
    """Say whether a source file belongs to Python or a package, and so is not the user's own."""
    return file.startswith(LIBRARIES) or "-packages" in file


def after_each(notice: Callable[[ModuleType], None]) -> None:
    """Call `notice` when a module's body has run, before its importer can take names from it."""
    run_body = SourceFileLoader.exec_module

    def exec_module(loader: SourceFileLoader, module: ModuleType) -> None:
        run_body(loader, module)
        notice(module)

    SourceFileLoader.exec_module = exec_module  # type: ignore[assignment]
