"""Speaks the protocol."""

from __future__ import annotations

import json
import os
import sys
import traceback
from contextlib import suppress
from functools import partial
from time import monotonic
from typing import Any, BinaryIO, Iterator, NoReturn

from . import forge, watch
from .call import Skip, Target, resolve
from .endless import bounded
from .load import discover, load
from .values import decode, describe, encode

FLUSH_SECONDS = 0.1


def take_stdio() -> tuple[int, BinaryIO]:
    """Keep stdin and stdout for the protocol; user code gets an empty stdin and stderr."""
    requests, replies = os.dup(0), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    # Unlike stdout, stderr escapes what its encoding lacks, so that no print can raise.
    sys.stdout = sys.stderr
    return requests, replies


def batches(descriptor: int) -> Iterator[list[dict[str, Any]]]:
    """Yield the requests that are waiting, each time there are any."""
    unfinished = bytearray()
    while chunk := os.read(descriptor, 1 << 16):
        lines, newline, rest = chunk.rpartition(b"\n")
        if newline:
            text = (unfinished + lines).decode().replace("\n", ",")
            yield json.loads(f"[{text}]", object_hook=decode if '{"$' in text else None)
            unfinished.clear()
        unfinished += rest


def result_of(target: Target, request: dict[str, Any], args: list[Any]) -> str:
    """Make a request's call, and give the reply's `"result":…`."""
    result = target.call(args, request.get("steps"))
    return f'"result":{encode(bounded(result, request["op"], request.get("items")))}'


def answer(targets: dict[str, Target], request: dict[str, Any], args: list[Any]) -> str:
    """Make a request's call, and give the reply's `"result":…`, `"error":…` or `"skip":…`."""
    try:
        target = targets.get(request["op"])
        if target is None:
            raise Skip("there is no such function")
        if "forged" not in request:
            return result_of(target, request, args)
        # A generator hashes only as it is read, so encoding is part of the call.
        with forge.during(request["forged"]):
            return result_of(target, request, args)
    except Skip as reason:
        return f'"skip":{encode(str(reason))}'
    except KeyboardInterrupt:
        raise
    except BaseException as error:
        return f'"error":{encode(describe(error))}'


def greeting(module: object, targets: dict[str, Target]) -> dict[str, Any]:
    """Say what the host offers. A constructor's parameters are under `Class.new`."""
    params = {name: target.parameters() for name, target in targets.items()}
    for owner in {name.rpartition(".")[0] for name in targets}:
        if constructor := resolve(module, owner):
            params[f"{owner}.new"] = constructor.parameters()
    origins = {name: watch.origin(target.function) for name, target in targets.items()}
    offer = {"ops": list(targets), "params": params, "origins": origins}
    return {"fairvec": 1, "forged": True, **offer}


def serve(targets: dict[str, Target], requests: int, replies: BinaryIO) -> None:
    """Answer requests until the end of input."""
    unsent: list[str] = []

    def flush() -> None:
        replies.write("".join(unsent).encode())
        replies.flush()
        unsent.clear()

    for batch in batches(requests):
        due = monotonic() + FLUSH_SECONDS
        for request in batch:
            if "show" in request:
                call = partial(answer, targets, request)
                answered = f'"result":{watch.show(request["show"], request["input"], call)}'
            else:
                answered = answer(targets, request, request["input"])
            unsent.append(f'{{"id":{request["id"]},{answered}}}\n')
            if monotonic() > due:
                flush()
                due = monotonic() + FLUSH_SECONDS
        flush()


def leave(code: int, message: str = "") -> NoReturn:
    """Exit without waiting for threads that user code left running."""
    with suppress(OSError, ValueError):
        print(message, end="", file=sys.__stderr__, flush=True)
    os._exit(code)


def main() -> None:
    """Load the file that argv names, greet, and serve."""
    file, *wanted = sys.argv[1:]
    sys.argv = [file]
    requests, replies = take_stdio()
    if hasattr(sys, "set_int_max_str_digits"):
        sys.set_int_max_str_digits(0)
    forge.install(os.path.realpath(file))
    try:
        # A hash object made at load may be copied in a forged request.
        with forge.during([]):
            module = load(file)
    except SystemExit:
        leave(
            1,
            f"\n{file} ended the process while it loaded: put its command line under "
            '`if __name__ == "__main__":`, or test it as a command\n',
        )
    except BaseException as error:
        frames = traceback.extract_tb(error.__traceback__)
        hidden = ("<frozen", os.path.dirname(__file__))
        trace = traceback.format_list([f for f in frames if not f.filename.startswith(hidden)])
        trace += traceback.format_exception_only(type(error), error)
        leave(1, f"\ncannot load {file} with {sys.executable}:\n{''.join(trace)}")
    found = ((name, resolve(module, name)) for name in [*wanted, *discover(module)])
    targets = {name: target for name, target in found if target}
    replies.write(json.dumps(greeting(module, targets), separators=(",", ":")).encode() + b"\n")
    replies.flush()
    serve(targets, requests, replies)
    leave(0)
