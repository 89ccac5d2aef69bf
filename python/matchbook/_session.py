"""PySpark's session, tied to a private server."""

import os

from pyspark.sql.connect.client import DefaultChannelBuilder
from pyspark.sql.connect.client.retries import DefaultPolicy
from pyspark.sql.connect.session import SparkSession

from matchbook._server import Server


class Loopback(DefaultChannelBuilder):
    """A channel that goes to the server's socket alone: not to a proxy, nor to whoever has that port on ::1."""

    def __init__(self, address: str, token: str) -> None:
        super().__init__(address, [("grpc.enable_http_proxy", 0)])
        self.set(self.PARAM_TOKEN, token)

    @property
    def endpoint(self) -> str:
        return f"127.0.0.1:{self.url.port}"


class Session(SparkSession):
    def __init__(self, server: Server) -> None:
        address = server.await_address()
        super().__init__(Loopback(address, server.token))
        self.server = server
        self.release_session_on_close = False  # the whole server ends
        # A server that has died does not come back, and PySpark would wait ten minutes for it.
        self.client.set_retry_policies([DefaultPolicy(max_retries=2)])

        # By these, pyspark.sql.functions and builder.getOrCreate() know that the session is a Connect one.
        wanted = {"SPARK_CONNECT_MODE_ENABLED": "1", "SPARK_REMOTE": address}
        self._announced = {name: value for name, value in wanted.items() if name not in os.environ}
        for name, value in self._announced.items():
            os.environ[name] = value
            os.unsetenv(name)  # which hides it from child processes, but leaves it in os.environ
        self.activate()

    def is_live(self) -> bool:
        return not self.is_stopped and self.server.is_running()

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
