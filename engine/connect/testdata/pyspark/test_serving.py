"""What a client may count on beside answers: sessions, interrupts, streaming, limits and refusals."""

import concurrent.futures
import datetime as dt
import functools
import sys
import time

import pandas as pd
import pyarrow as pa
from harness import SessionTest, connect, only_ours
from pyspark.errors import AnalysisException, PySparkException, UnsupportedOperationException
from pyspark.sql import functions as F


class Serving(SessionTest):
    def endless(self):
        return self.spark.range(10**15).agg(F.max(F.col("id") % 7))

    def test_sessions_share_only_global_views(self):
        other = connect()
        self.addCleanup(other.stop)
        self.spark.conf.set("spark.sql.ansi.enabled", "false")
        self.spark.range(1).createTempView("own")
        self.spark.createDataFrame([(7,)], "n int").createOrReplaceGlobalTempView("common")

        self.assertEqual(other.conf.get("spark.sql.ansi.enabled"), "true")
        self.assertRaises(AnalysisException, other.table("own").collect)
        self.assertRows(other.table("global_temp.common"), [(7,)])

    def test_an_interrupt_stops_only_what_it_names(self):
        def run(tag, action):
            self.spark.addTag(tag)
            action()

        with concurrent.futures.ThreadPoolExecutor() as threads:
            first = threads.submit(run, "first", self.endless().collect)
            second = threads.submit(run, "second", self.endless().show)
            while not self.spark.interruptTag("first"):
                time.sleep(0.01)
            self.assertIn("OPERATION_CANCELED", str(first.exception()))
            self.assertFalse(second.done())
            while not self.spark.interruptAll():
                time.sleep(0.01)
            self.assertIn("OPERATION_CANCELED", str(second.exception()))
        self.assertEqual(self.spark.range(3).count(), 3)

    @only_ours
    def test_rows_stream_while_the_session_goes_on(self):
        rows = self.spark.range(10**15).toLocalIterator()
        for expected in range(3):
            self.assertEqual(self.spark.range(next(rows).id).count(), expected)
        rows.close()

    def test_a_long_value_arrives_whole(self):
        (long,), (short,) = self.spark.range(2).select(F.repeat(F.lit("ab"), (1 - F.col("id")) * 10**7)).collect()
        self.assertTrue((long, short) == ("ab" * 10**7, ""))

    def test_pandas_and_arrow_come_back_as_they_went(self):
        size = 300_000
        sent = pd.DataFrame({"n": range(size), "s": [f"text {i}" for i in range(size)], "x": 0.5})
        frame = self.spark.createDataFrame(sent)
        pd.testing.assert_frame_equal(frame.toPandas(), sent, check_dtype=False)
        table = pa.table({"a": [[1, None], None], "r": [{"x": b"a"}, None]})
        self.assertEqual(self.spark.createDataFrame(table).toArrow().to_pylist(), table.to_pylist())

    @only_ours  # Spark with Delta's parser binds no arguments
    def test_arguments_stay_values(self):
        text = "it's \\ ${x} :a"
        one = self.spark.range(1)
        self.assertRows(self.spark.sql("SELECT :a + id, :b FROM {t}", {"a": 1, "b": text}, t=one), [(1, text)])
        self.assertRows(self.spark.sql("SELECT ?, ?", [None, [1.5, None]]), [(None, [1.5, None])])

        self.spark.conf.set("spark.sql.session.timeZone", "America/New_York")
        same_clock = [dt.datetime(2024, 11, 3, hour, 30, tzinfo=dt.UTC) for hour in (6, 5)]
        self.assertRows(self.spark.sql("SELECT unix_seconds(?) - unix_seconds(?)", same_clock), [(3600,)])

    @only_ours
    def test_cache_keeps_what_was_drawn(self):
        drawn = self.spark.sql("SELECT uuid() AS u FROM range(3)").cache()
        first = drawn.collect()
        self.assertEqual(drawn.collect(), first)
        self.assertEqual(drawn.alias("a").join(drawn.alias("b"), "u").count(), 3)
        self.assertNotEqual(drawn.unpersist().collect(), first)

    @only_ours
    def test_cache_serves_an_equal_plan(self):
        def halves():
            return self.spark.createDataFrame([(4,)], "n int").select(F.col("n") / 2)

        self.assertRows(halves().cache(), [(2.0,)])
        self.assertIn("DataFrame 1", halves().limit(1)._explain_string())

    @only_ours
    def test_a_plan_past_the_limit_is_refused(self):
        self.addCleanup(sys.setrecursionlimit, sys.getrecursionlimit())
        sys.setrecursionlimit(50_000)

        def chain(length):
            return functools.reduce(lambda frame, _: frame.limit(5), range(length), self.spark.range(9))

        self.assertEqual(chain(500).count(), 5)
        self.assertRaisesRegex(PySparkException, "nested more than 2000 deep", chain(2100).count)

    @only_ours
    def test_what_is_lacking_says_so(self):
        one = self.spark.range(1)
        for lacking in [
            one.mapInPandas(lambda frames: frames, "id long").collect,
            one.groupBy("id").applyInPandas(lambda frame: frame, "id long").collect,
            one.withWatermark("id", "1 hour").collect,
            one.writeStream.format("console").start,
            self.spark.readStream.format("rate").load().collect,
            one.select(F.java_method(F.lit("java.util.UUID"), F.lit("randomUUID"))).collect,
            lambda: self.spark.udf.registerJavaFunction("f", "some.Class", "int"),
            lambda: self.spark.addArtifact(__file__, pyfile=True),
        ]:
            self.assertRaisesRegex(UnsupportedOperationException, "NOT_IMPLEMENTED", lacking)

    @only_ours
    def test_an_error_shows_its_place_and_no_secret(self):
        with self.assertRaises(AnalysisException) as raised:
            self.spark.sql("SELECT 1,\n  nope, 'https://host/file?sig=hunter2'")
        self.assertIn("(line 2, position 3)", str(raised.exception))
        self.assertNotIn("hunter2", str(raised.exception))
        self.assertEqual(raised.exception.getSqlState(), "42703")
        self.assertEqual(raised.exception.getQueryContext()[0].fragment(), "nope")
