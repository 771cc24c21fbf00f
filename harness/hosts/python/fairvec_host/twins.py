"""Forges under any hash, whether it is written out in the user's file or comes from a library.

Each function of the user's has a twin, compiled from the same source, in which the value of every
call, assignment and `return` passes through `swap`. The twins run only in forged requests.
"""

from __future__ import annotations

import ast
import builtins
import gc
import warnings
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from types import CodeType, FunctionType
from typing import Iterator

from .swaps import swap

# The builtin that twins call. Python does not mangle a name that ends in two underscores.
SWAP = "__fairvec_swap__"

# The user's source files whose functions have yet to be looked for.
unsearched: set[str] = set()
# Each function that has a twin, with its own code and the twin's.
twinned: dict[FunctionType, tuple[CodeType, CodeType]] = {}
in_use = False


class Rewriter(ast.NodeTransformer):
    """Wraps calls, and the values of assignments and returns, in a call to `swap`."""

    def visit(self, node: ast.AST) -> ast.AST:
        """Rewrite a node after its children."""
        self.generic_visit(node)
        if isinstance(node, ast.Call):
            return swapped(node)
        if isinstance(node, (ast.Assign, ast.AnnAssign, ast.Return)) and node.value:
            node.value = swapped(node.value)
        return node


def swapped(value: ast.expr) -> ast.expr:
    """Give the expression `swap(value)`, at the value's place in the source."""
    name = ast.copy_location(ast.Name(SWAP, ast.Load()), value)
    return ast.copy_location(ast.Call(name, [value], []), value)


def nested_code(code: CodeType) -> Iterator[CodeType]:
    """Yield the code of every function, class and lambda inside this code."""
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield constant
            yield from nested_code(constant)


def outline(code: CodeType) -> tuple[object, ...]:
    """Give what a function and its twin have in common."""
    return (code.co_name, code.co_firstlineno, code.co_freevars, code.co_argcount)


@lru_cache(maxsize=None)
def twins_in(file: str) -> dict[CodeType, CodeType]:
    """Map the code of a file's functions to that of their twins.

    Code objects compare by content, so a function that does not match its source finds no twin.
    """
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            tree = ast.parse(Path(file).read_bytes(), file)
            plain = list(nested_code(compile(tree, file, "exec", dont_inherit=True)))
            Rewriter().visit(tree)
            twins = list(nested_code(compile(tree, file, "exec", dont_inherit=True)))
    except (OSError, SyntaxError, ValueError, RecursionError):
        return {}
    return dict(zip(plain, twins)) if [*map(outline, plain)] == [*map(outline, twins)] else {}


def search() -> None:
    """Find the functions of newly loaded files, even those that only a decorator holds."""
    for function in gc.get_objects():
        if type(function) is FunctionType and function not in twinned:
            code = function.__code__
            if code.co_filename in unsearched and (twin := twins_in(code.co_filename).get(code)):
                twinned[function] = (code, twin)
    unsearched.clear()


def switch(to_twins: bool) -> None:
    """Give every function its twin's code, or its own."""
    global in_use
    in_use = to_twins
    if to_twins and unsearched:
        vars(builtins)[SWAP] = swap
        search()
    for function, (own, twin) in twinned.items():
        function.__code__ = twin if to_twins else own


def add(file: str) -> None:
    """Note a file of the user's that has just loaded, which may be in the middle of a call."""
    unsearched.add(file)
    if in_use:
        switch(to_twins=True)


@contextmanager
def running() -> Iterator[None]:
    """Run the twins inside the block."""
    switch(to_twins=True)
    try:
        yield
    finally:
        switch(to_twins=False)
