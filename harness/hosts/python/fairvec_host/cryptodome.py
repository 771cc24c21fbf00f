"""Forges and shows the hashes of PyCryptodome, under either of its package names."""

from __future__ import annotations

import re
from functools import wraps
from types import ModuleType
from typing import Any, Callable

from . import watch
from .swaps import swap

MODULE = re.compile(r"Crypto(?:dome)?\.Hash\.(HMAC|MD5|SHA\d\w*|keccak)")


def algorithm_of(made: Any) -> str:
    """Name the algorithm of a hash object, which has no attribute for that."""
    name, bits = type(made).__module__.rpartition(".")[2], made.digest_size * 8
    if name == "keccak":
        return f"keccak{bits}"
    return f"sha512-{bits}" if name == "SHA512" and bits != 512 else name


def forging(digest: Callable[..., bytes]) -> Callable[..., Any]:
    """Wrap a `digest` method, which `hexdigest` and HMAC also call."""
    return wraps(digest)(lambda *args, **keywords: swap(digest(*args, **keywords)))


def watching(new: Callable[..., Any], is_hmac: bool) -> Callable[..., Any]:
    """Wrap a module's `new`, so that what it makes is followed while hashes are watched."""

    def follow_hash(made: Any, data: Any = None, *_: Any, **__: Any) -> watch.Followed:
        return watch.Followed(made, algorithm_of(made), None, data)

    def follow_hmac(made: Any, key: Any, msg: Any = b"", digestmod: Any = None) -> watch.Followed:
        algorithm = algorithm_of(digestmod.new()) if digestmod else "md5"
        return watch.Followed(made, algorithm, bytes(key), msg)

    follow: Callable[..., watch.Followed] = follow_hmac if is_hmac else follow_hash

    @wraps(new)
    def watched(*args: Any, **keywords: Any) -> Any:
        if watch.hashes is None:
            return new(*args, **keywords)
        # The two hashes that an HMAC is made of are not shown.
        with watch.paused():
            return follow(new(*args, **keywords), *args, **keywords)

    return watched


def hook(module: ModuleType) -> None:
    """Wrap the functions of a module that has just loaded, if it is one of the library's hashes."""
    found = MODULE.fullmatch(module.__name__)
    if not found:
        return
    members = vars(module)
    for member in members.values():
        is_own_class = isinstance(member, type) and member.__module__ == module.__name__
        if is_own_class and "digest" in vars(member):
            member.digest = forging(member.digest)
    if "new" in members:
        members["new"] = watching(members["new"], is_hmac=found[1] == "HMAC")
