"""The private server: a child process that lasts as long as its standard input is open."""

import contextlib
import itertools
import os
import secrets
import subprocess
import sys
import threading
from collections.abc import Mapping

from matchbook._installation import program

SECONDS_TO_STOP = 10
SERVER_KEYS = ("matchbook.memory.", "matchbook.spill.", "spark.sql.warehouse.")


class Server:
    """A run of matchbook serve, which has been started but may not be listening yet."""

    def __init__(self, settings: Mapping[str, str]) -> None:
        # Any user of the machine can read a command line, so it has only the settings that concern the whole server.
        self.settings = {key: value for key, value in settings.items() if key.startswith(SERVER_KEYS)}
        self.token = secrets.token_hex(32)
        environment = {
            **os.environ,
            "SPARK_CONNECT_AUTHENTICATE_TOKEN": self.token,
            # A UDF runs in this Python, and can import what this process can.
            "PYSPARK_PYTHON": sys.executable,
            "PYTHONPATH": os.pathsep.join(os.path.abspath(folder) for folder in sys.path),
        }
        command = [program(), "serve", "--port", "0", "--until-stdin-closes"]
        command += [f"--conf={key}={value}" for key, value in self.settings.items()]

        # In a process group of its own, it does not get the Ctrl-C that is meant for one query.
        self._process = subprocess.Popen(
            command,
            env=environment,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            errors="replace",
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        )
        assert self._process.stdin is not None and self._process.stdout is not None
        self._lifeline = self._process.stdin
        self._output = self._process.stdout
        if hasattr(os, "register_at_fork"):
            os.register_at_fork(after_in_child=self._lifeline.close)  # or the copy would keep the server alive

    def await_address(self) -> str:
        """Returns sc://localhost:PORT, once the server listens there."""
        said = ""
        for line in self._output:
            if line.startswith("sc://"):
                threading.Thread(target=self._relay_output, args=[said], daemon=True).start()
                return line.strip()
            said += line
        self._output.close()
        raise RuntimeError(f"Matchbook's server did not start: {said.strip()}")

    def _relay_output(self, earlier: str) -> None:
        """Passes on what the server and its UDFs print."""
        with self._output:
            for text in itertools.chain([earlier], self._output):
                with contextlib.suppress(OSError, ValueError):  # the pipe must be drained, even if stderr is closed
                    print(text, end="", file=sys.stderr)

    def is_running(self) -> bool:
        return self._process.poll() is None

    def stop(self) -> None:
        self._lifeline.close()
        try:
            self._process.wait(SECONDS_TO_STOP)
        except subprocess.TimeoutExpired:
            self._process.kill()
            self._process.wait()
