"""A verifier that misbehaves to order.

It answers `{"n": 3}` with 6. Its arguments name habits, and a request's `do` names a deed.
"""

import json
import os
import signal
import subprocess
import sys
import threading
import time

HABITS = set(sys.argv[1:])
LOCK = threading.Lock()
buffered = bytearray()
stuck = False


def flush():
    with open(1, "wb", closefd=False) as stdout:
        stdout.write(buffered)
    buffered.clear()


def say(line, force=False):
    with LOCK:
        buffered.extend(line.encode("latin-1") + (b"\r\n" if "windows" in HABITS else b"\n"))
        if force or not HABITS & {"unflushed", "chunked"}:
            flush()


def record(pid):
    with open("pids", "a") as pids:
        pids.write(f"{pid}\n")


def forever():
    time.sleep(600)


def flood(fd, text):
    while True:
        os.write(fd, text * 10_000)


def answer(request):
    global stuck
    number, deed = request["input"]["n"], request["input"].get("do", "")
    if deed == "crash":
        os.write(2, b"noise\n" * 5000 + b"boom\n")
        os._exit(7)
    elif deed == "cut":
        os.write(1, b'{"id":%d,"result":1' % (request["id"] - 1))
        os._exit(7)
    elif deed == "signal":
        os.kill(os.getpid(), signal.SIGKILL)
    elif deed == "quit":
        os._exit(0)
    elif deed == "hang":
        forever()
    elif deed == "close":
        os.close(1)
        forever()
    elif deed == "flood-lines":
        flood(1, b"log\n")
    elif deed == "flood-line":
        flood(1, b"x")
    elif deed == "flood-stderr":
        flood(2, b"x")
    elif deed == "stick":
        stuck = True
    elif deed.startswith("long "):
        say(json.dumps({"id": request["id"], "result": "x" * int(deed[5:])}))
    elif deed.startswith("say "):
        say(deed[4:].replace("ID", str(request["id"])))
    elif deed != "ignore" and not stuck and not ("forgetful" in HABITS and request["id"] % 10 == 0):
        if "slow" in HABITS:
            time.sleep(0.005)
        say(json.dumps({"id": request["id"], "result": 2 * number}))


def greet():
    first = not os.path.exists("pids")
    record(os.getpid())
    if "once" in HABITS and not first:
        sys.exit("port in use")
    if "parent" in HABITS:
        record(subprocess.Popen(["sleep", "600"]).pid)
    if "slow-start" in HABITS or ("cold" in HABITS and first):
        time.sleep(3 if "slow-start" in HABITS else 600)
    if "chatty" in HABITS:
        say('starting fairvec adapter \xff\n{"level":"info","msg":"fairvec"}')
    bom = "\xef\xbb\xbf" if "windows" in HABITS else ""
    greeting = os.environ.get("GREETING", '{"fairvec":1,"ops":["a","b"]}')
    if "mute" not in HABITS:
        say(bom + greeting, force="shy" not in HABITS)


def main():
    greet()
    if "deaf" in HABITS:
        forever()
    rest, count = b"", 0
    while chunk := os.read(0, 65536):
        *lines, rest = (rest + chunk).split(b"\n")
        requests = [json.loads(line) for line in lines]
        for request in reversed(requests) if "reversed" in HABITS else requests:
            count += 1
            if "weary" in HABITS and count > 50:
                os._exit(0)
            if "threads" in HABITS:
                threading.Thread(target=answer, args=[request]).start()
            else:
                answer(request)
        if "chunked" in HABITS:
            flush()
    if "hasty" in HABITS:
        os._exit(0)
    if "afterthought" in HABITS:
        say('{"id":1,"result":-1}')
    if "lingering" in HABITS:
        forever()
    flush()


main()
