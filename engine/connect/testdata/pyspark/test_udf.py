"""Python UDFs. The expected values are Spark 4.1's."""

import datetime
import decimal
import random
import unittest
import warnings
from collections.abc import Iterator

import pandas as pd
import pyarrow as pa
from harness import connect, only_ours
from pyspark.errors import AnalysisException, PySparkException, PythonException
from pyspark.sql import Row, Window
from pyspark.sql import functions as F

D = decimal.Decimal


class UDFTest(unittest.TestCase):
    """The tests share one session, since each new one starts Python again."""

    @classmethod
    def setUpClass(cls):
        cls.spark = connect()
        cls.addClassCleanup(cls.spark.stop)
        cls.spark.conf.set("spark.sql.session.timeZone", "America/New_York")
        cls.rows = cls.spark.range(4).selectExpr("id", "id % 2 AS k", "IF(id = 2, NULL, double(id)) AS v")

    def setUp(self):
        warnings.simplefilter("ignore")

    def one(self, *columns):
        return list(self.spark.range(1).select(*columns).first())

    def values(self, frame):
        return [tuple(row) for row in frame.collect()]

    def test_columns_are_named_after_the_call(self):
        @F.udf("long")
        def Plus(a, b=1):
            return a + b

        frame = self.spark.range(1).select(Plus("id"), Plus(b=F.lit(5), a=F.col("id") + 1), F.udf(lambda: 7)())
        self.assertEqual(frame.columns, ["Plus(id)", "Plus(b => 5, a => (id + 1))", "<lambda>()"])
        self.assertEqual(self.values(frame), [(1, 6, "7")])

    def test_udfs_of_one_name_are_told_apart(self):
        double, triple = (F.udf(lambda x, n=n: x * n, "long") for n in (2, 3))
        cached = self.rows.select(double("id").alias("x")).cache()
        self.assertEqual(self.values(cached), [(0,), (2,), (4,), (6,)])
        self.assertEqual(self.values(self.rows.select(triple("id").alias("x"))), [(0,), (3,), (6,), (9,)])
        self.assertEqual(self.one(double(F.lit(1)).alias("a"), triple(F.lit(1)).alias("b")), [2, 3])
        grouped = self.rows.groupBy(double("k")).agg(F.sum(triple("id")), double(F.max("id")))
        self.assertEqual(sorted(self.values(grouped)), [(0, 6, 4), (2, 12, 6)])

    def test_arguments_of_a_plain_udf(self):
        for sql, seen in {
            "NULL": "None",
            "1.50": "Decimal('1.50')",
            "x'00'": r"b'\x00'",
            "TIMESTAMP_NTZ'2020-01-01'": "datetime.datetime(2020, 1, 1, 0, 0)",
            "INTERVAL 1 DAY": "datetime.timedelta(days=1)",
            "INTERVAL 1 YEAR": "12",
            "map('a', array(1, NULL))": "{'a': [1, None]}",
            "named_struct('a', 1, 'a', array(named_struct('c', DATE'2020-01-02')))": (
                "Row(a=1, a=[Row(c=datetime.date(2020, 1, 2))])"
            ),
            "string(x'ff')": "'\ufffd'",
        }.items():
            with self.subTest(sql):
                self.assertEqual(self.one(F.udf(repr)(F.expr(sql)).alias("x")), [seen])

    def test_results_of_a_plain_udf(self):
        cases = [
            (1, "double", None),
            (1.0, "int", None),
            (True, "int", None),
            ("1", "int", None),
            (2**70, "bigint", None),
            (300, "tinyint", "44"),
            (1.5, "float", "1.5"),
            (1e20, "string", "1.0E20"),
            ([[1.0, None, True]], "string", "[[1.0, null, true]]"),
            ({"a": 1}, "string", "{a=1}"),
            ("ab", "binary", "ab"),
            (D("1.255"), "decimal(5,2)", "1.26"),
            (D("NaN"), "decimal(5,2)", None),
            (1.5, "decimal(5,2)", None),
            (datetime.datetime.fromisoformat("2020-01-02 03:04"), "date", "2020-01-02"),
            (datetime.datetime.fromisoformat("2020-01-02 03:04Z"), "timestamp", "2020-01-01 22:04:00"),
            (datetime.timedelta(1), "interval day to second", "INTERVAL '1 00:00:00' DAY TO SECOND"),
            ((1, "a"), "array<int>", "[1, null]"),
            ({1}, "array<int>", None),
            ({1: 2}, "map<string,int>", "{1 -> 2}"),
            ({"a": 1}, "struct<a:int,b:int>", "{1, null}"),
            (Row(b=1, a=2), "struct<a:int,b:int>", "{1, 2}"),
            ([None, (1, 2)], "array<struct<a:int,b:int>>", "[null, {1, 2}]"),
        ]
        calls = [F.udf(lambda value=value: value, t)().cast("string") for value, t, _ in cases]
        got = self.one(*(call.alias(f"c{i}") for i, call in enumerate(calls)))
        self.assertEqual(got, [text for _, _, text in cases])

    def test_results_that_cannot_be_converted(self):
        for value, t in [(D("1e30"), "decimal(5,2)"), ((1, 2, 3), "struct<a:int,b:int>"), (Row(a=1), "int")]:
            with self.subTest(t), self.assertRaises(PySparkException):
                self.one(F.udf(lambda value=value: value, t)())

    def test_values_come_back_from_each_kind(self):
        kinds = {
            "plain": lambda t: F.udf(lambda x: x, t),
            "optimised": lambda t: F.udf(lambda x: x, t, useArrow=True),
            "pandas": lambda t: F.pandas_udf(lambda x: x, t),
            "arrow": lambda t: F.arrow_udf(lambda x: x, t),
        }
        values = ["-1.25", "TIMESTAMP'2020-07-01 12:00'", "array('é', NULL)", "map(1, x'00')", "parse_json('[1]')"]
        values.append("named_struct('d', DATE'2020-01-02', 't', array(TIMESTAMP'2020-01-01'))")
        frame = self.spark.range(2).selectExpr(*(f"IF(id = 0, {sql}, NULL) AS c{i}" for i, sql in enumerate(values)))
        for kind, same in kinds.items():
            with self.subTest(kind):
                rows = frame.limit(1) if kind == "pandas" else frame  # a DataFrame has no NULL rows
                got = rows.select(*(same(f.dataType)(f.name).cast("string").alias(f.name) for f in frame.schema))
                self.assertEqual(got.collect(), rows.select(*(F.col(c).cast("string") for c in rows.columns)).collect())

    def test_pandas_sees_the_clocks_of_the_session(self):
        @F.pandas_udf("int")
        def hour(times: pd.Series) -> pd.Series:
            return times.dt.hour

        self.assertEqual(self.one(hour(F.expr("TIMESTAMP'2020-01-01 12:00:00Z'"))), [7])

    def test_a_series_of_the_wrong_length_is_an_error(self):
        with self.assertRaisesRegex(PythonException, "SCHEMA_MISMATCH_FOR_PANDAS_UDF"):
            self.rows.select(F.pandas_udf(lambda x: pd.concat([x, x]), "long")("id")).collect()

    def test_iterators(self):
        @F.pandas_udf("long")
        def add(pairs: Iterator[tuple[pd.Series, pd.Series]]) -> Iterator[pd.Series]:
            for a, b in pairs:
                yield (a + b)[:1]
                yield (a + b)[1:]

        @F.arrow_udf("long")
        def read_ahead(batches: Iterator[pa.Array]) -> Iterator[pa.Array]:
            yield pa.concat_arrays(list(batches))

        @F.pandas_udf("long")
        def short(batches: Iterator[pd.Series]) -> Iterator[pd.Series]:
            return (batch[1:] for batch in batches)

        many = self.spark.range(10_000)
        wrong = many.where((add("id", "id") != F.col("id") * 2) | (read_ahead("id") != F.col("id")))
        self.assertEqual(wrong.count(), 0)
        with self.assertRaisesRegex(PythonException, "RESULT_ROWS_MISMATCH"):
            many.select(short("id")).collect()

    def test_an_iterator_can_fail_after_its_last_batch(self):
        @F.pandas_udf("long")
        def twice(batches: Iterator[pd.Series]) -> Iterator[pd.Series]:
            for batch in batches:
                yield from (batch, batch)

        @F.pandas_udf("long")
        def flushing(batches: Iterator[pd.Series]) -> Iterator[pd.Series]:
            yield from batches
            raise OSError("cannot flush")

        for udf, message in [(twice, "OUTPUT_EXCEEDS_INPUT_ROWS"), (flushing, "cannot flush")]:
            with self.assertRaisesRegex(PythonException, message):
                self.rows.select(udf("id")).collect()

    def test_other_conditions_keep_rows_from_a_udf(self):
        is_large = F.udf(lambda v: v > 2, "boolean")
        self.assertEqual(self.rows.where(is_large("v") & F.col("v").isNotNull()).count(), 1)
        joined = self.spark.range(4).select(F.col("id").cast("double").alias("v")).join(self.rows, "v")
        self.assertEqual(joined.where(is_large(self.rows.v)).count(), 1)

    def test_an_iterator_sets_up_once_for_many_batches(self):
        @F.pandas_udf("long")
        def batch_number(batches: Iterator[pd.Series]) -> Iterator[pd.Series]:
            for number, batch in enumerate(batches):
                yield batch * 0 + number

        self.assertGreater(self.spark.range(50_000).agg(F.max(batch_number("id"))).first()[0], 0)
        self.assertEqual(self.one(batch_number("id")), [0])

    def test_aggregates(self):
        @F.pandas_udf("string")
        def seen(v: pd.Series, w: pd.Series) -> str:
            return f"{v.tolist()} {w.tolist()}"

        @F.arrow_udf("long")
        def nulls(v: pa.Array) -> int:
            return v.null_count

        @F.pandas_udf("long")
        def exact(k: pd.Series) -> int:
            return 2**60 + 1 if k[0] else None

        grouped = self.rows.groupBy("k").agg(seen("v", w=F.lit(1)), exact("k")).orderBy("k")
        self.assertEqual(grouped.columns, ["k", "seen(v, w => 1)", "exact(k)"])
        self.assertEqual(self.values(grouped), [(0, "[0.0, nan] [1, 1]", None), (1, "[1.0, 3.0] [1, 1]", 2**60 + 1)])
        self.assertEqual(self.values(self.rows.agg(nulls("v") + 1)), [(2,)])

        ordered = Window.orderBy("id")
        windows = [Window.partitionBy("k"), ordered, ordered.rowsBetween(-2, -1)]
        got = self.rows.select("id", *(seen("id", "k").over(w) for w in windows)).orderBy("id").limit(2)
        self.assertEqual(
            self.values(got),
            [(0, "[0, 2] [0, 0]", "[0] [0]", "[] []"), (1, "[1, 3] [1, 1]", "[0, 1] [0, 1]", "[0] [0]")],
        )

    def test_a_registered_udf(self):
        self.spark.udf.register("Scale", lambda x, by=2: x * by, "long")
        self.spark.sql("CREATE TEMPORARY VIEW scaled AS SELECT scale(1), SCALE(1, by => 5)")
        self.assertEqual(self.spark.table("scaled").first().asDict(), {"Scale(1)": 2, "Scale(1, by => 5)": 5})
        self.spark.udf.register("Scale", lambda x, by=3: x * by, "long")
        self.assertEqual(self.values(self.spark.table("scaled")), [(3, 5)])
        self.assertEqual(self.values(self.spark.sql("SHOW USER FUNCTIONS LIKE 'sc*'")), [("scale",)])
        self.spark.sql("DROP TEMPORARY FUNCTION scale")
        with self.assertRaises(AnalysisException):
            self.spark.sql("SELECT scale(1)").collect()

    def test_an_exception_fails_only_its_query(self):
        with self.assertRaisesRegex(PythonException, r"(?s)test_udf\.py.*ZeroDivisionError"):
            self.rows.select(F.udf(lambda x: 1 / x)("id")).collect()
        self.assertEqual(self.values(self.rows.where("id = 2").select(F.udf(lambda x: 1 / x)("id"))), [("0.5",)])

    def test_a_setting_reaches_a_udf_that_was_registered_before(self):
        self.spark.udf.register("class_of", lambda x: type(x).__name__)
        self.spark.conf.set("spark.sql.execution.pyspark.binaryAsBytes", "false")
        self.addCleanup(self.spark.conf.unset, "spark.sql.execution.pyspark.binaryAsBytes")
        self.assertEqual(self.one(F.expr("class_of(x'00')")), ["bytearray"])

    def test_a_nondeterministic_udf_is_computed_once_for_a_column(self):
        draw = F.udf(lambda: random.random(), "double").asNondeterministic()
        drawn = self.rows.withColumn("r", draw()).select("r", (F.col("r") + 0).alias("same")).collect()
        self.assertEqual(len({row.r for row in drawn}), 4)
        self.assertEqual([row.r for row in drawn], [row.same for row in drawn])

    @only_ours
    def test_what_spark_fails_for(self):
        @F.pandas_udf("long")
        def size(v: pd.Series) -> int:
            return len(v)

        increment = F.udf(lambda x: x + 1, "double")
        guarded = self.rows.select(F.when(F.col("v").isNotNull(), increment("v")))
        self.assertEqual(self.values(guarded), [(1,), (2,), (None,), (4,)])
        self.assertEqual(self.one(F.transform(F.array(F.lit(1.0)), lambda x: increment(x))), [[2]])
        self.assertEqual(self.one(F.udf(lambda: pd.Series([1, 2]).mean(), "double")()), [1.5])
        self.assertEqual(self.values(self.rows.agg(size("v"), F.count("v"))), [(4, 3)])
        self.assertEqual(self.values(self.rows.where("id < 0").agg(size("v"))), [(0,)])

    @only_ours
    def test_what_we_lack(self):
        with self.assertRaisesRegex(PySparkException, "NOT_IMPLEMENTED"):
            self.spark.udf.registerJavaFunction("f", "example.Function")
