"""What readers, writers and the catalog promise beyond Spark, and what they refuse."""

import os
import pathlib

from harness import SessionTest, only_ours
from pyspark.errors import PySparkException
from pyspark.sql import functions as F


@only_ours
class Storage(SessionTest):
    def assertFails(self, condition, action, *arguments):
        with self.assertRaises(PySparkException) as caught:
            action(*arguments)
        self.assertEqual(caught.exception.getCondition(), condition)

    def tree(self):
        return sorted(pathlib.Path(self.folder).rglob("*"))

    def table(self, name):
        self.addCleanup(self.spark.sql, f"DROP TABLE IF EXISTS {name}")
        return name

    def test_a_path_can_be_overwritten_with_its_own_rows(self):
        self.spark.range(3).write.parquet(self.folder, mode="overwrite")
        self.spark.read.parquet(self.folder).filter("id > 0").write.parquet(self.folder, mode="overwrite")
        self.assertRows(self.spark.read.parquet(self.folder), [(1,), (2,)])

    def test_a_failed_write_changes_nothing(self):
        failing = self.spark.range(5000).select((F.col("id") % (F.col("id") - 4999)).alias("id"))
        pathlib.Path(self.folder, "file").write_text("kept")
        for form in ("parquet", "delta"):
            self.spark.range(2).write.save(f"{self.folder}/{form}", form)
        name = self.table("storage_failed")
        self.spark.range(2).write.saveAsTable(name)
        before = self.tree()

        for form, path in [("parquet",) * 2, ("delta",) * 2, ("csv", "new/a"), ("delta", "new/b"), ("csv", "file")]:
            self.assertFails("REMAINDER_BY_ZERO", failing.write.save, f"{self.folder}/{path}", form, "overwrite")
            self.assertEqual(self.tree(), before)
        self.assertFails("REMAINDER_BY_ZERO", lambda: failing.write.saveAsTable(name, mode="overwrite"))
        self.assertRows(self.spark.table(name), [(0,), (1,)])

    def test_an_empty_path_is_not_the_working_folder(self):
        self.assertFails("ILLEGAL_ARGUMENT", lambda: self.spark.range(1).write.parquet("", mode="overwrite"))

    def test_an_iceberg_table_is_not_written_over(self):
        os.mkdir(self.folder + "/metadata")
        pathlib.Path(self.folder, "metadata", "v1.metadata.json").write_text("{}")
        write = self.spark.range(1).write.mode("overwrite")
        self.assertFails("NOT_IMPLEMENTED", lambda: write.save(self.folder, "parquet"))
        self.assertFails("DELTA_CREATE_TABLE_WITH_NON_EMPTY_LOCATION", lambda: write.save(self.folder, "delta"))
        self.assertEqual(os.listdir(self.folder), ["metadata"])

    def test_a_new_table_appends_to_the_files_at_its_path(self):
        for form in ("json", "delta"):
            path, name = f"{self.folder}/{form}", self.table(f"storage_{form}")
            self.spark.range(1).write.save(path, form)
            self.spark.range(1, 2).write.saveAsTable(name, form, "append", path=path)
            self.assertRows(self.spark.table(name).sort("id"), [(0,), (1,)])

    def test_overwriting_a_schema_keeps_the_constraints(self):
        self.spark.range(1).write.save(self.folder, "delta")
        self.spark.sql(f"ALTER TABLE delta.`{self.folder}` ADD CONSTRAINT small CHECK (id < 5)")

        def overwrite(n):
            self.spark.range(n).withColumn("k", F.lit(1)).write.save(
                self.folder, "delta", "overwrite", overwriteSchema=True
            )

        overwrite(2)
        self.assertFails("DELTA_VIOLATE_CONSTRAINT_WITH_VALUES", lambda: overwrite(9))
        self.assertRows(self.spark.read.load(self.folder, "delta"), [(0, 1), (1, 1)])

    def test_the_frame_of_create_table_reads_the_table(self):
        self.spark.range(2).write.parquet(self.folder, mode="append")
        made = self.spark.catalog.createTable(self.table("storage_made"), self.folder)
        self.assertRows(made.filter("id > 0"), [(1,)])

    def test_plain_files_are_clustered_by_sorting(self):
        self.spark.range(3).select(-F.col("id")).toDF("n").write.clusterBy("n").json(self.folder, mode="append")
        self.assertRows(self.spark.read.json(self.folder), [(-2,), (-1,), (0,)])

    def test_a_save_yields_to_one_that_takes_its_path_meanwhile(self):
        def save_overtaken(mode):
            path = f"{self.folder}/{mode}"

            @F.udf("long")
            def overtake(n):
                os.makedirs(path, exist_ok=True)
                pathlib.Path(path, "rival.json").write_text('{"id": 7}')
                return n

            self.spark.range(1).select(overtake("id").alias("id")).write.json(path, mode)

        self.assertFails("PATH_ALREADY_EXISTS", lambda: save_overtaken("error"))
        save_overtaken("ignore")
        for mode in ["error", "ignore"]:
            self.assertEqual(os.listdir(f"{self.folder}/{mode}"), ["rival.json"])

    def test_avro(self):
        self.spark.range(2).write.save(self.folder, "avro", "overwrite")
        self.assertRows(self.spark.read.load(self.folder, "avro"), [(0,), (1,)])

    def test_xml_rows_span_blocks_and_a_broken_one_spoils_no_other(self):
        rows = "".join(f"<r><a>{n}</a><!-- <r> --></r>" for n in range(5000))
        pathlib.Path(self.folder, "f.xml").write_text(f"<rs><r><a>1</b></r>{rows}<r><a>cut")
        read = self.spark.read.xml(self.folder, rowTag="r")
        self.assertRows(read.agg(F.sum("a"), F.count("_corrupt_record")), [(sum(range(5000)), 2)])

    def test_a_metadata_column_is_never_one_of_the_data(self):
        first, second = self.folder + "/first", self.folder + "/second"
        self.spark.range(1).write.parquet(first)
        kept = self.spark.read.parquet(first).select("id", "_metadata")
        self.assertRows(kept.select(kept.metadataColumn("_metadata").row_index), [(0,)])
        self.assertFails("CANNOT_RESOLVE_DATAFRAME_COLUMN", lambda: kept.select(kept.metadataColumn("id")).collect())
        kept.write.parquet(second)
        stored = self.spark.read.parquet(second)
        self.assertFails("NOT_IMPLEMENTED", lambda: stored.select(stored.metadataColumn("_metadata")).collect())

    def test_refusals(self):
        rows, path = self.spark.range(1), self.folder + "/new"
        for condition, action in [
            ("NOT_IMPLEMENTED", lambda: self.spark.read.jdbc("jdbc:x", "t").collect()),
            ("NOT_IMPLEMENTED", lambda: rows.write.jdbc("jdbc:x", "t")),
            ("NOT_IMPLEMENTED", lambda: rows.write.save(path, "iceberg")),
            ("NOT_IMPLEMENTED", lambda: rows.write.save(path, "delta", dataChange=False)),
            ("NOT_IMPLEMENTED", lambda: rows.write.csv(path, compression="bzip2")),
            ("NOT_IMPLEMENTED", lambda: rows.writeTo("storage_no").partitionedBy(F.partitioning.days("id")).create()),
            ("DATA_SOURCE_NOT_FOUND", lambda: rows.write.save(path, "nothing")),
            ("DATA_SOURCE_NOT_FOUND", lambda: self.spark.read.load(path, "nothing").collect()),
            ("ILLEGAL_ARGUMENT", lambda: self.spark.read.load([path, path], "delta").collect()),
            ("DELTA_REPLACE_WHERE_MISMATCH", lambda: rows.write.save(path, "delta", "overwrite", replaceWhere="id>0")),
        ]:
            self.assertFails(condition, action)
            self.assertEqual(os.listdir(self.folder), [])
