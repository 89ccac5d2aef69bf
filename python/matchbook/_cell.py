"""One run of a magic. The server runs the code and draws its outputs; this hands them to IPython."""

import contextlib
import sys
import threading
from collections.abc import Mapping

from IPython.core.interactiveshell import InteractiveShell
from pyspark.errors import PySparkException
from pyspark.sql.connect.dataframe import DataFrame
from pyspark.sql.connect.plan import CachedRemoteRelation

from matchbook._messages import Content, Conversation, Message, ask
from matchbook._session import Session
from matchbook._variables import Lender


class Rows(CachedRemoteRelation):
    """A result that the server keeps while a DataFrame reads it."""

    _spark_session: Session

    def __del__(self) -> None:
        # PySpark would call the server from the garbage collector, in a thread for which a cell may be waiting.
        self._spark_session.unused_results.append(self._relation_id)


class Table:
    """A cell's last output, which IPython shows as the SQL kernel does."""

    _output: Content

    def _repr_mimebundle_(self, **_: object) -> tuple[Content, Content]:
        return self._output["data"], self._output["metadata"]


class Result(Table, DataFrame):
    """A table whose rows can be queried, as those of %streams cannot."""


class Cell:
    def __init__(self, shell: InteractiveShell, session: Session, variables: Mapping[str, object]) -> None:
        self._shell = shell
        self._session = session
        self._lender = Lender(session, variables)
        self._table: Content | None = None  # the output of the last statement, if it has rows
        self._is_interrupted = False

    def run(self, code: str) -> Table | None:
        """Shows the outputs of the code, but returns a final table for IPython to show or assign."""
        unused, self._session.unused_results = self._session.unused_results, []
        conversation = Conversation(self._session, "execute_request", code=code, released=unused, **self._place())
        try:
            reply = self._await_reply(conversation)
        except BaseException:
            conversation.abandon()
            raise
        threading.Thread(target=self._follow, args=[conversation], daemon=True).start()

        result = self._keep(reply)
        if reply["status"] == "error":
            raise _error(reply, KeyboardInterrupt if self._is_interrupted else PySparkException)
        if self._is_interrupted:
            raise KeyboardInterrupt
        return result

    def _place(self) -> Content:
        """Says which of the notebook's cells is running."""
        kernel = getattr(self._shell, "kernel", None)  # a terminal has none
        metadata = kernel.get_parent().get("metadata", {}) if kernel else {}
        number = self._shell.displayhook.prompt_count
        return {
            "execution_count": number,
            "result_name": f"_{number}",
            "cell_id": metadata.get("cellId"),
            "deleted_cells": metadata.get("deletedCells"),
            "can_update": kernel is not None,
        }

    def _await_reply(self, conversation: Conversation) -> Content:
        """After one Ctrl-C, lets the server end the cell in its own way. A second does not wait for that."""
        while True:
            try:
                if self._is_interrupted:
                    conversation.interrupt()  # again each time, lest it overtake the cell
                message = conversation.receive()
                if message is None:
                    continue
                if message.msg_type == "reply":
                    return message.content
                self._handle(message)
            except KeyboardInterrupt:
                if self._is_interrupted:
                    raise
                self._is_interrupted = True

    def _follow(self, conversation: Conversation) -> None:
        """Keeps the outputs of streaming queries current, until those or the session end."""
        with contextlib.suppress(EOFError, PySparkException):
            while True:
                if message := conversation.receive():
                    self._handle(message)

    def _handle(self, message: Message) -> None:
        content = message.content
        match message.msg_type:
            case "variable_request":
                ask(self._session, "variable_reply", id=content["id"], **self._lender.lend(content["name"]))
            case "stream":
                print(content["text"], end="", file=sys.stderr, flush=True)
            case "execute_result":
                self._table = content
            case "display_data" | "update_display_data":
                self._shell.display_pub.publish(**content, update=message.msg_type == "update_display_data")

    def _keep(self, reply: Content) -> Table | None:
        """Makes _sqldf the rows of the cell's last query, if it had one, and returns the table that is left to show."""
        table = Table()
        if "relation_id" in reply:
            rows = Rows(reply["relation_id"], self._session)
            self._shell.user_ns["_sqldf"] = DataFrame(rows, self._session)
            if reply.get("ends_in_named_result"):
                table = Result(rows, self._session)
        if self._table is None:
            return None
        table._output = self._table
        return table


def _error(reply: Content, base: type[BaseException]) -> BaseException:
    """Returns an exception that Jupyter names by its error class, and shows without Python's traceback."""
    members = {"_render_traceback_": lambda _: reply["traceback"], "getCondition": lambda _: reply["ename"]}
    kind: type[BaseException] = type(reply["ename"], (base,), members)
    return kind(reply["evalue"])
