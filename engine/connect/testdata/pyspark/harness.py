"""What the tests of PySpark share. They run against the server that SPARK_REMOTE names: ours, or Spark's own."""

import gc
import logging
import os
import tempfile
import unittest
import warnings

from pyspark.sql import SparkSession

ON_SPARK = "ON_SPARK" in os.environ
only_ours = unittest.skipIf(ON_SPARK, "this is not Spark's behaviour")

logging.disable()
gc.disable()  # the client deadlocks if an old session is collected in the middle of a call


def connect():
    spark = SparkSession.builder.remote(os.environ["SPARK_REMOTE"]).create()
    if ON_SPARK:  # with this cache, Spark forgets which DataFrame a column was taken from
        spark.conf.set("spark.connect.session.planCache.enabled", "false")
    return spark


class SessionTest(unittest.TestCase):
    """Each test has a session and a folder of its own."""

    def setUp(self):
        warnings.simplefilter("ignore")
        self.spark = connect()
        self.addCleanup(self.spark.stop)
        self.folder = self.enterContext(tempfile.TemporaryDirectory())

    def assertRows(self, frame, rows):
        self.assertEqual([tuple(row) for row in frame.collect()], rows)
