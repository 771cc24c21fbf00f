"""Arguments from JSON, and results and exceptions to JSON."""

from __future__ import annotations

import inspect
import json
import math
import sys
import traceback
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from enum import Enum
from numbers import Integral, Real
from typing import Any

MAX_CAUSES = 16
MAX_DEPTH = 32
# Roughly the most characters of JSON that one result may take.
MAX_SIZE = 1 << 20
# Replaces a cycle or a part past the limits, so that the rest of a result can still be read (7.7).
CUT = '{"$cut":true}'


def decode(fields: dict[str, Any]) -> Any:
    """Turn a tagged JSON object into the value that it stands for."""
    if "$bytes" in fields:
        return bytes.fromhex(fields["$bytes"])
    return int(fields["$big"]) if "$big" in fields else fields


def scalar(value: Any) -> str | None:
    """Give the JSON of a value that has no parts."""
    if value is None or isinstance(value, bool):
        return json.dumps(value)
    if isinstance(value, str):
        # A lone surrogate is replaced, since strict JSON readers reject it.
        return (
            CUT
            if len(value) > MAX_SIZE
            else json.dumps(str.encode(value, errors="replace").decode())
        )
    if isinstance(value, (bytes, bytearray, memoryview)):
        return CUT if len(value) > MAX_SIZE else f'{{"$bytes":"{value.hex()}"}}'
    if isinstance(value, Integral):
        return CUT if int(value).bit_length() > MAX_SIZE else str(int(value))
    # A Decimal can exist only once the user's code has imported its module.
    if "decimal" in sys.modules and isinstance(value, sys.modules["decimal"].Decimal):
        if value.is_finite():
            return str(value)
        value = math.nan if value.is_nan() else float(value)
    if isinstance(value, Real):
        try:
            text = json.dumps(float(value))
        except OverflowError:
            return CUT
        return text if math.isfinite(value) else f'"{text}"'
    return None


def fields(value: Any) -> Iterator[tuple[str, Any]]:
    """Yield an object's public attributes and properties."""
    for key in getattr(value, "_fields", None) or dir(value):
        # The call succeeded, so a property that raises is no refusal: the field is only absent.
        with suppress(Exception):
            if not key.startswith("_") and not inspect.isroutine(item := getattr(value, key)):
                yield key, item


class Encoder:
    """Writes one result, within the limits."""

    def __init__(self) -> None:
        self.left = MAX_SIZE

    def nested(self, value: Any, parents: tuple[int, ...]) -> str:
        """Give the JSON of a value inside the containers whose ids are `parents`."""
        if isinstance(value, Enum):
            value = value.value
        elif type(value).__module__ == "numpy" and hasattr(value, "tolist"):
            value = value.tolist()
        text = plain(value) or scalar(value)
        if text is None and len(parents) < MAX_DEPTH and id(value) not in parents:
            return self.container(value, (*parents, id(value)))
        text = text or CUT
        self.left -= len(text)
        return text

    def container(self, value: Any, parents: tuple[int, ...]) -> str:
        """Give the JSON of a list or an object."""
        is_record = hasattr(value, "_fields")
        is_list = isinstance(value, Iterable) and not (isinstance(value, Mapping) or is_record)
        items = value.items() if isinstance(value, Mapping) else value if is_list else fields(value)
        parts = []
        for item in items:
            self.left -= 1
            if self.left < 0:
                return CUT
            if is_list:
                parts.append(self.nested(item, parents))
            elif (key := self.nested(str(item[0]), parents)) == CUT:
                # A JSON key must be a string, so an overlong key cuts its whole object.
                return CUT
            else:
                parts.append(f"{key}:{self.nested(item[1], parents)}")
        return f"[{','.join(parts)}]" if is_list else f"{{{','.join(parts)}}}"


def plain(value: Any) -> str | None:
    """Give the JSON of an ordinary number, quickly."""
    return repr(value) if type(value) in (int, float) and -1e300 < value < 1e300 else None


def encode(value: Any) -> str:
    """Give the JSON of a result."""
    return plain(value) or Encoder().nested(value, ())


def describe(error: BaseException) -> str:
    """Give the type and message of an exception and of its causes, even where `__str__` raises."""
    chain = [error]
    # The loop also visits what it appends.
    for link in chain:
        group = getattr(link, "exceptions", ())
        members = group if isinstance(group, tuple) else ()
        for cause in (link.__cause__ or link.__context__, *members):
            if isinstance(cause, BaseException) and cause not in chain and len(chain) < MAX_CAUSES:
                chain.append(cause)
    texts = ("".join(traceback.format_exception_only(type(link), link)) for link in chain)
    # An error must stay text, so it is shortened here before `encode` would replace it with CUT.
    return "; caused by ".join(text.strip() for text in texts)[:MAX_SIZE]
