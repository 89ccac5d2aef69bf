"""matchbook.spark(), with either pyspark-client or the full pyspark."""

import os
import signal
import socket
import subprocess
import sys
import tempfile
import threading
import time
import unittest
from pathlib import Path

import matchbook
from pyspark.errors import PySparkException
from pyspark.sql import SparkSession, functions
from pyspark.testing import assertDataFrameEqual


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def ctrl_c():
    os.kill(os.getpid(), signal.SIGINT)


def port_of(spark):
    return spark.client._builder.url.port


class SessionTest(unittest.TestCase):
    def start(self, settings=None):
        spark = matchbook.spark(settings)
        self.addCleanup(spark.stop)
        return spark

    def test_pyspark_finds_the_session(self):
        spark = self.start()
        self.assertIs(matchbook.spark(), spark)
        self.assertIs(SparkSession.getActiveSession(), spark)
        self.assertIs(SparkSession.builder.getOrCreate(), spark)
        doubled = spark.range(2).select((functions.col("id") * 2).alias("n"))
        assertDataFrameEqual(doubled, spark.createDataFrame([(2,), (0,)], "n BIGINT"))

    def test_stop_ends_the_server_and_leaves_nothing(self):
        before = dict(os.environ)
        first = self.start()
        first.range(1).createTempView("v")
        first.stop()
        self.assertFalse(is_listening(port_of(first)))
        self.assertEqual(dict(os.environ), before)

        second = self.start()
        self.assertIs(SparkSession.getActiveSession(), second)
        self.assertEqual(second.sql("SHOW VIEWS").count(), 0)

    def test_settings(self):
        settings = {"spark.sql.ansi.enabled": False, "matchbook.memory.limit": "1g", "spark.sql.warehouse.dir": "w"}
        spark = self.start(settings)
        self.assertIsNone(spark.sql("SELECT 1 / 0").first()[0])
        spark.sql("CREATE TABLE IF NOT EXISTS t AS SELECT 1 AS n")
        self.assertTrue(Path("w/t").is_dir())

        self.assertIs(matchbook.spark({**settings, "spark.sql.ansi.enabled": True}), spark)
        with self.assertRaisesRegex(PySparkException, "DIVIDE_BY_ZERO"):
            spark.sql("SELECT 1 / 0").collect()

    def test_a_bad_setting_is_named(self):
        with self.assertRaisesRegex(RuntimeError, "matchbook.memory.limit"):
            matchbook.spark({"matchbook.memory.limit": "plenty"})
        with self.assertRaisesRegex(PySparkException, "spark.sql.ansi.enabled"):
            matchbook.spark({"spark.sql.ansi.enabled": "perhaps"})
        self.assertIsNone(SparkSession.getActiveSession())

    def test_other_processes_see_no_secret(self):
        spark = self.start({"fs.s3a.secret.key": "hush"})
        inherited = subprocess.check_output(["env"], text=True)
        self.assertNotIn("SPARK_REMOTE", inherited)
        for visible in inherited, str(os.environ), str(spark.server._process.args):
            self.assertNotIn(spark.client.token, visible)
            self.assertNotIn("hush", visible)

    def test_ctrl_c_stops_a_query_on_the_server(self):
        spark = self.start()
        interrupted = []
        interrupt = spark.client.interrupt_operation
        spark.client.interrupt_operation = lambda operation: interrupted.extend(interrupt(operation))
        # The server's first report of progress shows that the query is running.
        spark.registerProgressHandler(lambda done, **_: done or threading.Timer(0.1, ctrl_c).start())
        with self.assertRaises(KeyboardInterrupt):
            spark.range(10**13).selectExpr("sum(hash(id))").collect()
        self.assertEqual(len(interrupted), 1)

    def test_a_dead_server_is_replaced(self):
        spark = self.start()
        spark.server._process.kill()
        spark.server._process.wait()
        with self.assertRaises(PySparkException):
            spark.range(1).collect()
        self.assertEqual(self.start().range(3).count(), 3)

    def test_a_udf_imports_what_this_process_can(self):
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "tripling.py").write_text("def triple(n): return 3 * n")
            sys.path.append(folder)
            self.addCleanup(sys.path.remove, folder)
            from tripling import triple

            tripled = self.start().range(5, 6).select(functions.udf(triple, "long")("id"))
            self.assertEqual(tripled.first()[0], 15)

    def test_the_server_outlives_ctrl_c_but_not_its_process(self):
        program = """if True:
            import matchbook, os, signal, sys, time
            spark = matchbook.spark()
            try:
                os.killpg(0, signal.SIGINT)
                time.sleep(60)
            except KeyboardInterrupt:
                print(spark.range(7).count(), spark.client._builder.url.port, flush=True)
            if os.fork() == 0:
                sys.stdin.read()
                os._exit(0)
            os.kill(os.getpid(), signal.SIGKILL)
        """
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        with subprocess.Popen([sys.executable, "-c", program], start_new_session=True, **pipes) as owner:
            count, port = map(int, owner.stdout.readline().split())
            self.assertEqual((count, owner.wait()), (7, -signal.SIGKILL))
            deadline = time.monotonic() + 30
            while is_listening(port):
                self.assertLess(time.monotonic(), deadline, "the server is still there")
                time.sleep(0.02)


if __name__ == "__main__":
    unittest.main()
