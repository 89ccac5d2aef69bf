"""Times one task on one engine: measure.py ENGINE TASK REPORT, with the job on stdin.

The client's own time is what its main thread computes: importing PySpark, building plans, converting rows.
The rest is waiting for the engine.
"""

from __future__ import annotations

import json
import os
import pathlib
import subprocess
import sys
import time
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from pyspark.sql import SparkSession

Job = dict[str, Any]
Answers = dict[str, str]
PANDAS_ROWS = 10_000_000
servers: list[object] = []  # each would stop if it were collected


def open_matchbook(job: Job) -> SparkSession:
    import matchbook

    return matchbook.spark(job["settings"])


def open_serve(job: Job) -> SparkSession:
    """Matchbook as the peers are reached: by PySpark's own builder, whose client is ready to reattach."""
    command = ["matchbook", "serve", "--port", "0", "--until-stdin-closes"]
    command += [f"--conf={key}={value}" for key, value in job["settings"].items()]
    server = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
    servers.append(server)
    from pyspark.sql import SparkSession

    assert server.stdout is not None
    return SparkSession.builder.remote(server.stdout.readline().strip()).getOrCreate()


def open_spark(_: Job) -> SparkSession:
    from pyspark.sql import SparkSession

    os.environ["SPARK_LOCAL_IP"] = "127.0.0.1"
    settings: dict[str, Any] = {
        "spark.connect.grpc.binding.address": "127.0.0.1",
        "spark.ui.enabled": False,
        "spark.driver.memory": "6g",
        "spark.driver.maxResultSize": 0,
        "spark.sql.shuffle.partitions": os.cpu_count(),  # as whoever runs Spark on one machine sets it
    }
    return SparkSession.builder.config(map=settings).remote("local[*]").getOrCreate()


def open_sail(_: Job) -> SparkSession:
    from pysail.spark import SparkConnectServer
    from pyspark.sql import SparkSession

    server = SparkConnectServer("127.0.0.1")
    servers.append(server)
    server.start()
    _, port = server.listening_address
    return SparkSession.builder.remote(f"sc://localhost:{port}").getOrCreate()


def tests(spark: SparkSession, _: Job) -> Callable[[], Answers]:
    import small_tests

    return lambda: small_tests.run(spark)


def tpch(spark: SparkSession, job: Job) -> Callable[[], Answers]:
    for path in map(pathlib.Path, job["tables"]):
        spark.read.parquet(str(path)).createTempView(path.stem)
    return lambda: {f"q{n}": str(len(spark.sql(sql).collect())) for n, sql in enumerate(job["queries"], 1)}


def pandas(spark: SparkSession, _: Job) -> Callable[[], Answers]:
    columns = ["id", "id * 0.5D AS amount", "int(id % 1000) AS shop", "concat('item ', id % 5000) AS item"]

    def run() -> Answers:
        frame = spark.range(PANDAS_ROWS).selectExpr(*columns).toPandas()
        return {"shape": str(frame.shape), "last": str(frame.iloc[-1].tolist())}

    return run


def timed(work: Callable[[], Answers]) -> dict[str, Any]:
    began, computed = time.perf_counter(), time.thread_time()
    answers = work()
    seconds = time.perf_counter() - began
    return {"seconds": seconds, "waited": seconds - (time.thread_time() - computed), "answers": answers}


def main() -> None:
    engine, task, report = sys.argv[1:]
    job = json.load(sys.stdin)
    open_session = {"matchbook": open_matchbook, "serve": open_serve, "spark": open_spark, "sail": open_sail}[engine]

    def start() -> Answers:
        return {"first": str(open_session(job).range(1).collect())}

    if task == "start":
        measured = timed(start)
    else:
        spark = open_session(job)
        spark.range(1).collect()
        measured = timed({"tests": tests, "tpch": tpch, "pandas": pandas}[task](spark, job))
    pathlib.Path(report).write_text(json.dumps(measured))


if __name__ == "__main__":
    main()
