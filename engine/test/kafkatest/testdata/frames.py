"""Reads and writes a topic of two partitions. Its arguments are the server's address, the brokers and the topic."""

import json
import sys
import unittest

from pyspark.errors import PySparkException
from pyspark.sql import SparkSession

address, brokers, topic = sys.argv[1:]
spark = SparkSession.builder.remote(address).getOrCreate()
cluster = {"kafka.bootstrap.servers": brokers}
check = unittest.TestCase()

rows = spark.range(4).selectExpr("string(id) AS value", "int(id % 2) AS partition", "'other' AS topic", "id AS extra")
rows.write.format("kafka").options(**cluster, topic=topic).save()

reader = spark.read.format("kafka").options(**cluster, subscribe=topic)
check.assertEqual(reader.load().columns, ["key", "value", "topic", "partition", "offset", "timestamp", "timestampType"])
later = reader.option("startingOffsets", json.dumps({topic: {"0": 1, "1": -2}})).load()
check.assertEqual(sorted(bytes(row.value) for row in later.collect()), [b"1", b"2", b"3"])

for frame, mode, condition in [
    (rows, "overwrite", "_LEGACY_ERROR_TEMP_3081"),
    (rows.drop("value"), "append", "_LEGACY_ERROR_TEMP_3080"),
    (spark.range(1).toDF("value"), "append", "_LEGACY_ERROR_TEMP_3080"),
]:
    with check.assertRaises(PySparkException) as raised:
        frame.write.format("kafka").options(**cluster, topic=topic).mode(mode).save()
    check.assertEqual(raised.exception.getCondition(), condition)
