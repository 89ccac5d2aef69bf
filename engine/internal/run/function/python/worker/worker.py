"""Runs a session's Python UDFs for Matchbook, which starts this text with `python -c`.

A request is a count and so many parts, each a length and its bytes. The first part names what is asked.
A reply is one part, whose first byte says whether the rest is the answer or a traceback.
"""

from __future__ import annotations

import json
import os
import queue
import signal
import struct
import sys
import threading
import time
import traceback
from collections.abc import Iterator
from types import ModuleType
from typing import TYPE_CHECKING, BinaryIO

if TYPE_CHECKING:
    from matchbook_kinds import Call

LENGTH = struct.Struct("<Q")
ANSWER, FAILURE = b"+", b"-"
SECONDS_TO_CLEAN_UP = 1


def take_pipes() -> tuple[BinaryIO, BinaryIO]:
    """Move the pipes out of the way of a UDF's print() and input(), and of the programs that it starts."""
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    return requests, replies


def read_length(pipe: BinaryIO) -> int:
    return int(LENGTH.unpack(pipe.read(LENGTH.size))[0])


def listen(pipe: BinaryIO, requests: queue.SimpleQueue[list[bytes]]) -> None:
    """Pass requests on. The pipe ends when Matchbook does, and then so does this process, however busy."""
    try:
        while True:
            requests.put([pipe.read(read_length(pipe)) for _ in range(read_length(pipe))])
    finally:
        requests.put([])
        time.sleep(SECONDS_TO_CLEAN_UP)
        os._exit(0)


def is_plumbing(file: str) -> bool:
    return file == "<string>" or file.startswith("matchbook_")


def describe(error: BaseException) -> str:
    """Return the traceback without the worker's own frames."""
    report = traceback.TracebackException.from_exception(error)
    for link in chain_of(report):
        link.stack[:] = [frame for frame in link.stack if not is_plumbing(frame.filename)]
    return "".join(report.format())


def chain_of(report: traceback.TracebackException | None) -> Iterator[traceback.TracebackException]:
    while report is not None:
        yield report
        report = report.__cause__ or report.__context__


class Worker:
    def __init__(self) -> None:
        self.calls: dict[bytes, Call] = {}

    def install(self, name: bytes, source: bytes) -> bytes:
        """Import one of the worker's other modules, which lie in no file."""
        module = sys.modules[name.decode()] = ModuleType(name.decode())
        exec(compile(source, module.__name__, "exec"), module.__dict__)  # noqa: S102
        return b""

    def load(self, key: bytes, description: bytes, command: bytes, result: bytes) -> bytes:
        from matchbook_kinds import load

        self.calls[key] = load(json.loads(description), command, result)
        return b""

    def call(self, key: bytes, arguments: bytes) -> bytes:
        return self.calls[key].evaluate(arguments)

    def finish(self, key: bytes) -> bytes:
        self.calls[key].finish()
        return b""

    def drop(self, *keys: bytes) -> None:
        """Forget the calls of queries that have ended."""
        for key in keys:
            self.calls.pop(key).abandon()

    def answer(self, verb: bytes, parts: list[bytes]) -> tuple[bytes, bytes]:
        try:
            return ANSWER, getattr(self, verb.decode())(*parts)
        except BaseException as error:  # noqa: BLE001 - sys.exit() too
            return FAILURE, describe(error).encode(errors="backslashreplace")


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # a terminal sends Ctrl-C to Matchbook as well, which decides
    pipe, replies = take_pipes()
    requests: queue.SimpleQueue[list[bytes]] = queue.SimpleQueue()
    threading.Thread(target=listen, args=(pipe, requests), daemon=True).start()
    replies.write(b"\nmatchbook worker %d.%d\n" % sys.version_info[:2])
    replies.flush()

    worker = Worker()
    while request := requests.get():
        verb, *parts = request
        if verb == b"drop":
            worker.drop(*parts)
            continue
        outcome, body = worker.answer(verb, parts)
        replies.writelines([LENGTH.pack(len(outcome) + len(body)), outcome, body])
        replies.flush()
    for call in worker.calls.values():
        call.finish()


if __name__ == "__main__":
    main()
