"""Swaps digests underneath the user's code, in `hashlib` and `hmac`, and in its own functions."""

from __future__ import annotations

import hashlib
import hmac
from contextlib import contextmanager, nullcontext
from functools import update_wrapper, wraps
from types import ModuleType
from typing import Any, Callable, Iterator

from . import cryptodome, imports, swaps, twins, watch
from .swaps import swap


class Hash:
    """Stands in for one of hashlib's objects, whose methods cannot be replaced."""

    def __init__(self, real: Any) -> None:
        self._real = real

    def __getattr__(self, name: str) -> Any:
        return getattr(object.__getattribute__(self, "_real"), name)

    def copy(self) -> Hash:
        """Copy the state."""
        return Hash(self._real.copy())

    def digest(self, *args: int, **keywords: int) -> bytes:
        """Give the digest, forged if need be. SHAKE takes a length."""
        digest: bytes = swap(self._real.digest(*args, **keywords))
        return digest

    def hexdigest(self, *args: int, **keywords: int) -> str:
        """Give the digest in hex, forged if need be."""
        return self.digest(*args, **keywords).hex()


class Constructor:
    """Stands in for a constructor. As a class attribute, a function would bind as a method."""

    def __init__(self, real: Callable[..., Any]) -> None:
        self.real = real
        update_wrapper(self, real)

    def __call__(self, *args: Any, **keywords: Any) -> Any:
        """Make a hash object."""
        made = self.real(*args, **keywords)
        if swaps.active is not None:
            made = Hash(made)
        if watch.hashes is None:
            return made
        given = (*args, *keywords.values())
        message = next((each for each in given if not isinstance(each, (str, bool))), b"")
        return watch.Followed(made, made.name, None, message)


def install(file: str) -> None:
    """Replace the functions that the user's `file` may import by name, and follow its imports."""
    real_hmac, real_digest = hmac.HMAC, hmac.digest

    # `new` and `digest` pass on hashlib's real constructor, which hmac's fast path requires.
    @wraps(hmac.new)
    def new(key: Any, msg: Any = None, digestmod: Any = "") -> Any:
        made = real_hmac(key, msg, digestmod.real if type(digestmod) is Constructor else digestmod)
        return made if watch.hashes is None else watch.Followed(made, made.name, bytes(key), msg)

    @wraps(hmac.digest)
    def digest(key: Any, msg: Any, digest: Any) -> bytes:
        if watch.hashes is not None:
            return bytes(new(key, msg, digest).digest())
        real = real_digest(key, msg, digest.real if type(digest) is Constructor else digest)
        return bytes(swap(real))

    vars(hmac).update(new=new, digest=digest)
    for name in ("md5", "sha1", "sha256", "sha384", "sha512", "sha3_256", "sha3_512", "new"):
        setattr(hashlib, name, Constructor(getattr(hashlib, name)))

    def notice(module: ModuleType) -> None:
        cryptodome.hook(module)
        source = vars(module).get("__file__")
        if source and (source == file or not imports.is_library(source)):
            twins.add(source)

    imports.after_each(notice)


@contextmanager
def during(forgeries: list[dict[str, str]]) -> Iterator[None]:
    """Keep the forgeries in force inside the block."""
    swaps.active = swaps.table(forgeries)
    real: dict[str, Any] = {"digest": hmac.HMAC.digest, "hexdigest": hmac.HMAC.hexdigest}

    def digest(self: hmac.HMAC) -> bytes:
        return bytes.fromhex(swap(real["hexdigest"](self)))

    forged = {"digest": digest, "hexdigest": lambda self: digest(self).hex()}
    for name, method in forged.items():
        setattr(hmac.HMAC, name, method)
    try:
        with twins.running() if forgeries else nullcontext():
            yield
    finally:
        swaps.active = None
        for name, method in real.items():
            setattr(hmac.HMAC, name, method)
