"""Finds what a dotted name means in the user's module, and calls it."""

from __future__ import annotations

import inspect
import sys
from collections.abc import Mapping
from contextlib import suppress
from functools import lru_cache
from inspect import Parameter, Signature
from types import CoroutineType
from typing import TYPE_CHECKING, Any, Callable

if TYPE_CHECKING:
    from asyncio import AbstractEventLoop

# From Python 3.14, `inspect.signature` evaluates annotations unless it is asked for their text.
# That fails for a type which is imported only under TYPE_CHECKING.
UNEVALUATED: dict[str, Any] = {}
if sys.version_info >= (3, 14):
    from annotationlib import Format

    UNEVALUATED["annotation_format"] = Format.STRING

# The step that builds an instance for one call, and the step whose instance later calls use too.
NEW, NEW_SHARED = "new", "new shared"
# The most shared instances. There is one for each class and list of constructor arguments.
MAX_SHARED = 1024
shared_instances: dict[tuple[type, str], Any] = {}


class Skip(Exception):
    """The function could not be called. Unlike a refusal, this says nothing of the input."""


@lru_cache(maxsize=None)
def event_loop() -> AbstractEventLoop:
    """Make the one loop for all calls, when first needed: asyncio is slow to import."""
    import asyncio

    loop = asyncio.new_event_loop()
    asyncio.set_event_loop(loop)
    return loop


def signature_of(function: Callable[..., Any]) -> Signature | None:
    """Give the signature, looking through a decorator only if it passes its arguments on."""
    with suppress(TypeError, ValueError):
        outer = inspect.signature(function, follow_wrapped=False, **UNEVALUATED)
        if all(each.kind != Parameter.VAR_POSITIONAL for each in outer.parameters.values()):
            return outer
    with suppress(TypeError, ValueError):
        return inspect.signature(function, **UNEVALUATED)
    return None


class Caller:
    """Calls functions that have one signature.

    Arguments are checked first, since a TypeError from a mismatch would look like a refusal.
    """

    def __init__(self, name: str, signature: Signature | None) -> None:
        self.name = name
        self.signature = signature
        self.parameters = list(signature.parameters.values()) if signature else []
        self.positional_counts: set[int] = set()
        self.takes = lru_cache(maxsize=None)(self._takes)

    def _takes(self, count: int, keywords: tuple[str, ...]) -> bool:
        try:
            if self.signature:
                self.signature.bind(*range(count), **dict.fromkeys(keywords))
        except TypeError:
            return False
        return True

    def arrange(self, args: list[Any]) -> tuple[list[Any], dict[str, Any]]:
        """Split the arguments into positional and keyword ones."""
        if len(args) == 1 and isinstance(args[0], dict):
            keys = tuple(args[0])
            is_named = {each.name for each in self.parameters}.issuperset(keys)
            if self.takes(0, keys) and (is_named or not self.takes(1, ())):
                return [], args[0]
        if self.takes(len(args), ()):
            if len(args) != 1:
                self.positional_counts.add(len(args))
            return args, {}
        count = sum(each.kind < Parameter.VAR_POSITIONAL for each in self.parameters)
        names = [each.name for each in self.parameters if each.kind == Parameter.KEYWORD_ONLY]
        keywords = dict(zip(names, args[count:]))
        if count + len(keywords) == len(args) and self.takes(count, tuple(keywords)):
            return args[:count], keywords
        takes = ", ".join(each.name for each in self.parameters)
        raise Skip(f"{self.name}({takes}) cannot be called with these {len(args)} arguments")

    def call(self, function: Callable[..., Any], args: list[Any]) -> Any:
        """Call the function, and wait for it if it is async."""
        if len(args) in self.positional_counts:
            result = function(*args)
        else:
            args, keywords = self.arrange(args)
            result = function(*args, **keywords)
        return event_loop().run_until_complete(result) if type(result) is CoroutineType else result


def member(owner: Any, key: str) -> Any:
    """Give an attribute, or an entry of a table of functions."""
    if isinstance(owner, Mapping) and key in owner:
        return owner[key]
    return getattr(owner, key, None)


class Target:
    """A function, or a method that needs an instance."""

    def __init__(self, owner: Any, key: str) -> None:
        self.owner = owner
        self.key = key
        self.function = member(owner, key)
        self.needs_instance = inspect.isclass(owner) and is_instance_method(owner, key)
        signature = signature_of(
            self.function.__get__(owner) if self.needs_instance else self.function
        )
        self.caller = Caller(key, signature)
        self.steps: dict[str, Caller] = {}

    def parameters(self) -> list[str]:
        """Name the parameters, without `self`."""
        return [each.name for each in self.caller.parameters]

    def step(self, name: str, function: Callable[..., Any], args: list[Any]) -> Any:
        """Call the constructor or a method that comes before the call itself."""
        if name not in self.steps:
            self.steps[name] = Caller(name, signature_of(function))
        return self.steps[name].call(function, args)

    def build(self, args: list[Any] | None) -> Any:
        """Build an instance. Only arguments that were given can be refused."""
        if args is not None:
            return self.step(self.owner.__name__, self.owner, args)
        try:
            return self.owner()
        except Exception as error:
            raise Skip(f"the class {self.owner.__name__} needs constructor arguments") from error

    def instance(self, steps: dict[str, list[Any]]) -> Any:
        """Give a new instance if the steps ask for one, or else the one that methods share."""
        if NEW in steps:
            return self.build(steps[NEW])
        args = steps.get(NEW_SHARED)
        key = (self.owner, repr(args))
        if key not in shared_instances:
            if len(shared_instances) >= MAX_SHARED:
                shared_instances.clear()
            shared_instances[key] = self.build(args)
        return shared_instances[key]

    def call(self, args: list[Any], steps: list[tuple[str, list[Any]]] | None) -> Any:
        """Take the steps, then call."""
        if not steps and not self.needs_instance:
            return self.caller.call(self.function, args)
        steps = steps or []
        if not self.needs_instance and any(name in (NEW, NEW_SHARED) for name, _ in steps):
            raise Skip(f"{self.key} is not an instance method")
        owner = self.instance(dict(steps)) if self.needs_instance else self.owner
        for name, values in steps:
            if name in (NEW, NEW_SHARED):
                continue
            method = inspect.getattr_static(owner, name, None)
            if callable(method) or isinstance(method, (staticmethod, classmethod)):
                self.step(name, getattr(owner, name), values)
                continue
            try:
                setattr(owner, name, values[0])
            except (AttributeError, IndexError) as error:
                raise Skip(f"cannot set {name}") from error
        return self.caller.call(member(owner, self.key), args)


def is_instance_method(cls: type, key: str) -> bool:
    """Say whether the attribute binds to instances, as plain and cached functions do."""
    raw = inspect.getattr_static(cls, key, None)
    return hasattr(type(raw), "__get__") and not isinstance(raw, (staticmethod, classmethod))


def resolve(module: object, name: str) -> Target | None:
    """Find the callable that a dotted name means, if there is one."""
    *path, key = name.split(".")
    owner = module
    # A property on the way may raise anything.
    with suppress(Exception):
        for part in path:
            owner = member(owner, part)
        if owner is not None and callable(member(owner, key)):
            return Target(owner, key)
    return None
