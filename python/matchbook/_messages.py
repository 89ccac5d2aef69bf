"""Jupyter's messages, which go to the server and back as JSON in extensions of Spark Connect."""

import json
import queue
import threading
import uuid
from collections.abc import Iterator
from typing import Any, NamedTuple

from matchbook._session import Session

TYPE_URL = "matchbook/Message"
POLL_SECONDS = 0.1

Content = dict[str, Any]


class Message(NamedTuple):
    msg_type: str
    content: Content


def ask(session: Session, msg_type: str, **content: Any) -> Content:
    """Returns the reply, if any, to a request that has no outputs."""
    answers = list(_answers(session, _send(session, str(uuid.uuid4()), msg_type, content)))
    return answers[-1].content if answers else {}


class Conversation:
    """The answers to a request. A thread of their own reads them, since Ctrl-C would break off the stream."""

    def __init__(self, session: Session, msg_type: str, **content: Any) -> None:
        self._session = session
        self._operation = str(uuid.uuid4())
        self._call = _send(session, self._operation, msg_type, content)
        self._received: queue.SimpleQueue[Message | Exception] = queue.SimpleQueue()
        threading.Thread(target=self._read, daemon=True).start()

    def _read(self) -> None:
        try:
            for message in _answers(self._session, self._call):
                self._received.put(message)
            raise EOFError("The server has ended its answer.")
        except Exception as error:  # noqa: BLE001  # receive raises it
            self._received.put(error)

    def receive(self) -> Message | None:
        """Returns the next message, or None after a short wait, since on Windows Ctrl-C cannot end a wait."""
        try:
            received = self._received.get(timeout=POLL_SECONDS)
        except queue.Empty:
            return None
        if isinstance(received, Exception):
            raise received
        return received

    def interrupt(self) -> None:
        self._session.interruptOperation(self._operation)

    def abandon(self) -> None:
        self._call.cancel()


def _send(session: Session, operation: str, msg_type: str, content: Content) -> Any:
    client = session.client
    request = client._execute_plan_request_with_metadata(operation)
    request.plan.command.extension.type_url = TYPE_URL
    request.plan.command.extension.value = json.dumps({"msg_type": msg_type, **content}).encode()
    return client._stub.ExecutePlan(request, metadata=client._builder.metadata())


def _answers(session: Session, call: Any) -> Iterator[Message]:
    try:
        for response in call:
            if response.HasField("extension"):
                yield Message(**json.loads(response.extension.value))
    except Exception as error:  # noqa: BLE001  # PySpark raises its own kind
        session.client._handle_error(error)
