"""Matchbook from Python: a PySpark session with no JVM, and %%sql for IPython."""

from __future__ import annotations

import atexit
import os
import threading
from collections.abc import Mapping
from contextlib import ExitStack
from typing import TYPE_CHECKING, cast

from matchbook import _installation
from matchbook._server import Server

if TYPE_CHECKING:
    from IPython.core.interactiveshell import InteractiveShell
    from pyspark.sql import SparkSession

    from matchbook._session import Session

__all__ = ["spark"]

_lock = threading.Lock()
_current: Session | None = None


def spark(settings: Mapping[str, str | float | bool] | None = None) -> SparkSession:
    """Returns a PySpark session on a private server, which ends with spark.stop() or with this process.

    While that session lasts, later calls return it, and set their settings in it.
    """
    texts = {key: _as_text(value) for key, value in (settings or {}).items()}
    session = _open(texts)
    session.activate()
    return cast("SparkSession", session)  # as PySpark's own builder does with a Connect session


def load_ipython_extension(shell: InteractiveShell) -> None:
    """Adds %%sql and the other magics. IPython calls this for %load_ext matchbook."""
    shell.user_ns.setdefault("spark", spark())
    from matchbook._magics import Magics

    Magics(shell, lambda: _open({})).register()


def _as_text(value: str | float | bool) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value)


def _open(settings: Mapping[str, str]) -> Session:
    global _current
    with _lock:
        if _current is not None and _current.is_live():
            _current.configure(settings)
        else:
            _close()
            _current = _start(settings)
        return _current


def _start(settings: Mapping[str, str]) -> Session:
    with ExitStack() as unless_done:
        server = Server(settings)
        unless_done.callback(server.stop)
        try:
            from matchbook._session import Session  # the server starts while PySpark is imported
        except ImportError as error:
            command = _installation.spark_install_command()
            raise ImportError(f"matchbook.spark() needs PySpark's Connect client ({error}). Run: {command}") from None

        session = Session(server)
        unless_done.callback(session.stop)
        session.configure(settings)
        unless_done.pop_all()
        return session


@atexit.register
def _close() -> None:
    if _current is not None:
        _current.stop()


def _disown() -> None:
    """Lets a forked process start a session of its own."""
    global _current, _lock
    _current = None
    _lock = threading.Lock()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_disown)
