"""Runs the streaming job that standard input describes on Spark, and prints its time and totals as JSON."""

import json
import os
import sys
import tempfile
import time
from typing import Any

from pyspark.sql import SparkSession

ROCKSDB = "org.apache.spark.sql.execution.streaming.state.RocksDBStateStoreProvider"


def start_spark() -> SparkSession:
    """Returns a Spark that is set up for one machine and much state, as its guide advises."""
    settings = {
        "spark.driver.memory": "4g",
        "spark.driver.host": "127.0.0.1",
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
        "spark.sql.shuffle.partitions": str(os.cpu_count()),
        "spark.sql.streaming.stateStore.providerClass": ROCKSDB,
        "spark.sql.streaming.stateStore.rocksdb.changelogCheckpointing.enabled": "true",
        "spark.sql.streaming.stateStore.rocksdb.trackTotalNumberOfRows": "false",
    }
    spark = SparkSession.builder.master("local[*]").config(map=dict(settings)).getOrCreate()
    spark.sparkContext.setLogLevel("ERROR")
    return spark


def run(spark: SparkSession, job: dict[str, Any], folder: str) -> dict[str, float]:
    """Leaves Spark's start out of the time."""
    spark.sql(job["Users"]).createTempView("users")
    reader = spark.readStream.format(job["Format"]).schema(job["Schema"])
    events = reader.option("maxFilesPerTrigger", job["FilesPerTrigger"]).load(job["Folder"])
    events.withWatermark("ts", job["Delay"]).createTempView(job["Stream"])
    writer = spark.sql(job["Query"]).writeStream.trigger(availableNow=True)

    began = time.perf_counter()
    writer.start(f"{folder}/totals", "parquet", checkpointLocation=f"{folder}/checkpoint").awaitTermination()
    seconds = time.perf_counter() - began

    rows, total = spark.read.parquet(f"{folder}/totals").selectExpr("count(*)", "sum(n)").collect()[0]
    return {"Seconds": seconds, "Rows": rows, "Events": total}


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        print(json.dumps(run(start_spark(), json.load(sys.stdin), temporary)))
