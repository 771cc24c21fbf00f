"""Reads a generator as far as the op needs, if it never ends."""

from __future__ import annotations

from collections.abc import Iterable, Sized
from itertools import islice
from typing import Any

# A generator that goes this far past the items that are needed is taken to be endless.
SURPLUS = 4096

# Whether each function's generator is endless, as its first one showed.
is_endless: dict[str, bool] = {}


def bounded(result: Any, op: str, items: int | None) -> Any:
    """Give the first `items` items of an endless generator.

    One that ends is read whole, so that an item too many shows.
    """
    if items is None or not isinstance(result, Iterable) or isinstance(result, Sized):
        return result
    rest = iter(result)
    read = list(islice(rest, items))
    if is_endless.get(op):
        return read
    try:
        for item in islice(rest, SURPLUS):
            read.append(item)
        goes_on = len(read) == items + SURPLUS
    except Exception:
        # A counter may overflow far past the items that any round reads, which is no refusal.
        if len(read) <= items:
            raise
        goes_on = True
    return read[:items] if is_endless.setdefault(op, goes_on) else read
