"""Swaps digests underneath the user's code, in `hashlib` and `hmac`."""

from __future__ import annotations

import hashlib
import hmac
from contextlib import contextmanager
from functools import update_wrapper, wraps
from typing import Any, Callable, Iterator

from . import watch

# From real digests to their replacements, while a forged request runs.
active: dict[bytes, bytes] | None = None


def swap(digest: bytes) -> bytes:
    """Give the digest to use in place of this one."""
    return active.get(digest, digest) if active else digest


class Hash:
    """Stands in for one of hashlib's objects, whose methods cannot be replaced."""

    def __init__(self, real: Any) -> None:
        self._real = real

    def __getattr__(self, name: str) -> Any:
        return getattr(object.__getattribute__(self, "_real"), name)

    def copy(self) -> Hash:
        """Copy the state."""
        return Hash(self._real.copy())

    def digest(self) -> bytes:
        """Give the digest, forged if need be."""
        return swap(self._real.digest())

    def hexdigest(self) -> str:
        """Give the digest in hex, forged if need be."""
        return self.digest().hex()


class Constructor:
    """Stands in for a constructor. As a class attribute, a function would bind as a method."""

    def __init__(self, real: Callable[..., Any]) -> None:
        self.real = real
        update_wrapper(self, real)

    def __call__(self, *args: Any, **keywords: Any) -> Any:
        """Make a hash object."""
        made = self.real(*args, **keywords)
        if active is not None and made.name in ("sha256", "sha512"):
            made = Hash(made)
        if watch.hashes is None:
            return made
        given = (*args, *keywords.values())
        message = next((each for each in given if not isinstance(each, (str, bool))), b"")
        return watch.Followed(made, None, message)


def install() -> None:
    """Replace the functions that user code may import by name."""
    real_hmac, real_digest = hmac.HMAC, hmac.digest

    # `new` and `digest` pass on hashlib's real constructor, which hmac's fast path requires.
    @wraps(hmac.new)
    def new(key: Any, msg: Any = None, digestmod: Any = "") -> Any:
        made = real_hmac(key, msg, digestmod.real if type(digestmod) is Constructor else digestmod)
        return made if watch.hashes is None else watch.Followed(made, bytes(key), msg)

    @wraps(hmac.digest)
    def digest(key: Any, msg: Any, digest: Any) -> bytes:
        if watch.hashes is not None:
            return bytes(new(key, msg, digest).digest())
        return swap(real_digest(key, msg, digest.real if type(digest) is Constructor else digest))

    vars(hmac).update(new=new, digest=digest)
    for name in ("sha256", "sha512", "new"):
        setattr(hashlib, name, Constructor(getattr(hashlib, name)))


@contextmanager
def during(forgeries: list[dict[str, str]]) -> Iterator[None]:
    """Keep the forgeries in force inside the block."""
    global active
    active = {bytes.fromhex(each["real"]): bytes.fromhex(each["digest"]) for each in forgeries}
    real: dict[str, Any] = {"digest": hmac.HMAC.digest, "hexdigest": hmac.HMAC.hexdigest}

    def digest(self: hmac.HMAC) -> bytes:
        return swap(bytes.fromhex(real["hexdigest"](self)))

    forged = {"digest": digest, "hexdigest": lambda self: digest(self).hex()}
    for name, method in forged.items():
        setattr(hmac.HMAC, name, method)
    try:
        yield
    finally:
        active = None
        for name, method in real.items():
            setattr(hmac.HMAC, name, method)
