"""Shows what a call does: its hashes, the keys that it reads, and the functions that it runs."""

from __future__ import annotations

import inspect
import json
import os
import sys
from contextlib import contextmanager
from functools import lru_cache
from types import CodeType, FrameType
from typing import Any, Callable, Iterator

# A limit is needed because a generator of bytes may hash without end.
MAX_HASHES = 64

# The hashes of the current request, or None if the request does not ask for hashes.
hashes: list[dict[str, str | None]] | None = None


def scheme_name(algorithm: str) -> str:
    """Spell a library's name for a hash as a scheme file does, as in `sha3-256` or `keccak256`."""
    return algorithm.lower().replace("hmac-", "").replace("_", "-").replace("keccak-", "keccak")


@contextmanager
def paused() -> Iterator[None]:
    """Watch no hashes inside the block."""
    global hashes
    noted, hashes = hashes, None
    try:
        yield
    finally:
        hashes = noted


def record(algorithm: str, key: bytes | None, message: bytes, digest: bytes) -> None:
    """Note a finished hash, if hashes are watched."""
    if hashes is not None and len(hashes) < MAX_HASHES:
        hashes.append(
            {
                "algorithm": scheme_name(algorithm),
                "key": None if key is None else key.hex(),
                "message": message.hex(),
                "digest": digest.hex(),
            }
        )


class Followed:
    """Stands in for a hash or an HMAC, and keeps what goes into it."""

    def __init__(self, real: Any, algorithm: str, key: bytes | None, message: Any) -> None:
        self._real, self._algorithm = real, algorithm
        self._key, self._message = key, bytes(message or b"")

    def __getattr__(self, name: str) -> Any:
        return getattr(object.__getattribute__(self, "_real"), name)

    def update(self, data: Any) -> Followed | None:
        """Add to the message. Some libraries return the object, so that calls can be chained."""
        chained = self._real.update(data)
        self._message += bytes(data)
        return None if chained is None else self

    def copy(self) -> Followed:
        """Copy the state."""
        return Followed(self._real.copy(), self._algorithm, self._key, self._message)

    def digest(self, *length: int) -> bytes:
        """Give the digest, and note it."""
        digest: bytes = self._real.digest(*length)
        record(self._algorithm, self._key, self._message, digest)
        return digest

    def hexdigest(self, *length: int) -> str:
        """Give the digest in hex, and note it."""
        return self.digest(*length).hex()


class Spied(dict):  # type: ignore[type-arg]  # Python 3.8 cannot subscript dict.
    """An argument that notes each key that is read from it."""

    def __init__(self, fields: dict[str, Any], reads: list[str]) -> None:
        super().__init__(fields)
        self.reads = reads

    def __getitem__(self, key: Any) -> Any:
        self.reads.append(str(key))
        return super().__getitem__(key)

    def get(self, key: Any, default: Any = None) -> Any:
        """Give a field, or the default."""
        self.reads.append(str(key))
        return super().get(key, default)


@lru_cache(maxsize=None)
def real_path(file: str) -> str:
    """Give the one name of a file, however it was imported."""
    return os.path.realpath(file)


def place_of(code: CodeType) -> str:
    """Give a function's code a name that is equal in every process."""
    return f"{real_path(code.co_filename)}#{code.co_name}:{code.co_firstlineno}"


def origin(function: Any) -> str:
    """Say where a function was written, looking through its decorators."""
    code = getattr(inspect.unwrap(function), "__code__", None)
    return place_of(code) if isinstance(code, CodeType) else ""


def show(wanted: list[str], args: list[Any], answer: Callable[[list[Any]], str]) -> str:
    """Run `answer`, and give its result or error in one object with what `wanted` names."""
    global hashes
    reads: list[str] = []
    calls: set[str] = set()

    def note_call(frame: FrameType, event: str, _: object) -> None:
        if event == "call":
            calls.add(place_of(frame.f_code))

    if "reads" in wanted:
        args = [Spied(each, reads) if type(each) is dict else each for each in args]
    hashes = [] if "hashes" in wanted else None
    sys.setprofile(note_call if "calls" in wanted else None)
    answered = answer(args)
    sys.setprofile(None)
    seen = {"hashes": hashes or [], "reads": list(dict.fromkeys(reads)), "calls": sorted(calls)}
    hashes = None
    return f"{{{answered},{json.dumps(seen)[1:]}"
