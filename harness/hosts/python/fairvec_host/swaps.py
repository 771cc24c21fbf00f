"""The forged digests of the request in hand, in each form that code may hold a digest in."""

from __future__ import annotations

from base64 import b64encode, urlsafe_b64encode
from typing import Any, Hashable, Iterator

# The most items that a digest has as a list: the bytes of a 512-bit hash.
MAX_ITEMS = 64

# From each form of a real digest to the same form of its replacement, while a forged request runs.
active: dict[Hashable, Any] | None = None


def forms(digest: bytes) -> Iterator[Hashable]:
    """Yield a digest as bytes, as one integer, as hex, as base64, and as tuples of words."""
    yield from (digest, int.from_bytes(digest, "big"), digest.hex(), digest.hex().upper())
    yield from (b64encode(digest).decode(), urlsafe_b64encode(digest).decode())
    for width in (1, 4, 8):
        words = [digest[at : at + width] for at in range(0, len(digest), width)]
        yield tuple(int.from_bytes(word, "big") for word in words)
        yield tuple(int.from_bytes(word, "little") for word in words)


def table(forgeries: list[dict[str, str]]) -> dict[Hashable, Any]:
    """Turn a request's `forged` list into a value for `active`."""
    return {
        real: forged
        for each in forgeries
        for real, forged in zip(
            forms(bytes.fromhex(each["real"])), forms(bytes.fromhex(each["digest"]))
        )
    }


def swap(value: Any) -> Any:
    """Give the forged digest if the value is a real one, and otherwise the value itself."""
    if not active:
        return value
    kind = type(value)
    if kind is int or kind is str or kind is bytes:
        return active.get(value, value)
    is_sequence = kind is list or kind is tuple or kind is bytearray
    if is_sequence and len(value) <= MAX_ITEMS and all(type(item) is int for item in value):
        forged = active.get(tuple(value))
        return value if forged is None else kind(forged)
    return value
