"""PySpark's session, tied to a private server."""

import os
import uuid
from collections.abc import Mapping

import grpc
import pyspark
from pyspark.sql.connect.client import DefaultChannelBuilder
from pyspark.sql.connect.client.retries import DefaultPolicy
from pyspark.sql.connect.proto import ExecutePlanRequest
from pyspark.sql.connect.session import SparkSession
from pyspark.util import is_remote_only

from matchbook._server import Server


class Loopback(DefaultChannelBuilder):
    """A channel that goes to the server's socket alone: not to a proxy, nor to whoever has that port on ::1."""

    def __init__(self, address: str, token: str) -> None:
        super().__init__(address, [("grpc.enable_http_proxy", 0)])
        self.set(self.PARAM_TOKEN, token)

    def toChannel(self) -> grpc.Channel:
        return self._insecure_channel(f"127.0.0.1:{self.url.port}")

    def metadata(self) -> list[tuple[str, str]]:
        # PySpark's way to send a token starts a thread for each call, which hangs if it collects a checkpoint.
        return [("authorization", f"Bearer {self.token}")]


class NameOperations(SparkSession.Hook):
    """Gives each operation an id, by which Ctrl-C stops it. PySpark does so only for those that it may reattach."""

    def on_execute_plan(self, request: ExecutePlanRequest) -> ExecutePlanRequest:
        request.operation_id = request.operation_id or str(uuid.uuid4())
        return request


class Session(SparkSession):
    def __init__(self, server: Server) -> None:
        address = server.await_address()
        super().__init__(Loopback(address, server.token), hook_factories=[lambda _: NameOperations()])
        self.server = server
        self.unused_results: list[str] = []  # the ids of those that the next cell releases
        self.release_session_on_close = False  # the whole server ends
        # A server that has died does not come back, and PySpark would wait ten minutes for it.
        self.client.set_retry_policies([DefaultPolicy(max_retries=2)])
        # Loopback drops no connection, and to be ready for that costs one more call for each response.
        self.client.disable_reattachable_execute()

        # By these, pyspark.sql.functions and builder.getOrCreate() know that the session is a Connect one.
        wanted = {"SPARK_CONNECT_MODE_ENABLED": "1", "SPARK_REMOTE": address}
        if is_remote_only():  # pyspark-client has no home, and its assertDataFrameEqual exits for want of one
            wanted["SPARK_HOME"] = os.path.dirname(pyspark.__file__)
        self._announced = {name: value for name, value in wanted.items() if name not in os.environ}
        for name, value in self._announced.items():
            os.environ[name] = value
            os.unsetenv(name)  # which hides it from child processes, but leaves it in os.environ
        self.activate()

    def is_live(self) -> bool:
        return not self.is_stopped and self.server.is_running()

    def configure(self, settings: Mapping[str, str]) -> None:
        for key, value in settings.items():
            if self.server.settings.get(key) != value:
                self.conf.set(key, value)

    def activate(self) -> None:
        """Makes this the session that PySpark finds by itself."""
        SparkSession._default_session = self
        SparkSession._active_session.session = self

    def stop(self) -> None:
        if self.is_stopped:
            return
        super().stop()
        self.server.stop()
        for name, value in self._announced.items():
            if os.environ.get(name) == value:
                del os.environ[name]
