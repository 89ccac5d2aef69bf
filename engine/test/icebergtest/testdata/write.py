"""Writes the test tables into Spark's catalog lake."""

from pathlib import Path

from pyspark.sql import SparkSession

spark = SparkSession.builder.getOrCreate()
jvm = spark._jvm
iceberg = jvm.org.apache.iceberg
types = iceberg.types.Types


def run(*statements: str) -> None:
    for statement in statements:
        spark.sql(statement)


def load(name: str):
    return iceberg.spark.Spark3Util.loadIcebergTable(spark._jsparkSession, f"lake.shop.{name}")


def array(kind, *items):
    made = spark.sparkContext._gateway.new_array(kind, len(items))
    for at, item in enumerate(items):
        made[at] = item
    return made


def record(schema, **values):
    row = iceberg.data.GenericRecord.create(schema)
    for name, value in values.items():
        row.setField(name, value)
    return row


def delete_equal(name: str, columns: list[str], rows: list[dict], partition: dict | None = None) -> None:
    """Commits an equality delete file, which Spark reads but never writes."""
    table = load(name)
    table.refresh()
    spec = table.spec()
    schema = table.schema().select(columns)
    ids = array(jvm.int, *(schema.findField(column).fieldId() for column in columns))
    factory = iceberg.data.GenericFileWriterFactory.Builder(table).equalityFieldIds(ids).equalityDeleteRowSchema(schema)
    files = iceberg.io.OutputFileFactory.builderFor(table, 0, 0).build()
    key = partition and record(spec.partitionType(), **partition)
    writer = factory.build().newEqualityDeleteWriter(files.newOutputFile(), spec, key)
    for row in rows:
        for field, value in row.items():
            if isinstance(value, dict):
                row[field] = record(schema.findType(field), **value)
        writer.write(record(schema, **row))
    writer.close()
    table.newRowDelta().addDeletes(writer.toDeleteFile()).commit()


def write_upserts() -> None:
    run(
        "CREATE TABLE upserts (id INT, code STRING, place STRUCT<zip: INT>, side STRING) PARTITIONED BY (side)",
        """INSERT INTO upserts SELECT id, nullif(char(97 + id % 4), 'd'), named_struct('zip', 100 + id), side
           FROM range(0, 8, 1, 1), VALUES ('left'), ('right') AS s(side)""",
    )
    delete_equal("upserts", ["id"], [{"id": 1}, {"id": 2}], {"side": "left"})
    run("INSERT INTO upserts VALUES (1, 'again', NULL, 'left')", "ALTER TABLE upserts DROP PARTITION FIELD side")
    delete_equal("upserts", ["id", "code"], [{"id": 3, "code": None}, {"id": 4, "code": "z"}, {"id": 5, "code": "b"}])
    delete_equal("upserts", ["place.zip"], [{"place": {"zip": 106}}])
    run("ALTER TABLE upserts ALTER COLUMN id TYPE BIGINT", "ALTER TABLE upserts RENAME COLUMN code TO label")


def write_defaults() -> None:
    run(
        """CREATE TABLE defaults (id INT, place STRUCT<city: STRING>, items ARRAY<STRUCT<sku: STRING>>)
           TBLPROPERTIES ('format-version' = '3')""",
        "INSERT INTO defaults VALUES (1, struct('Oslo'), array(struct('nut'), NULL)), (2, NULL, NULL)",
    )
    literal = iceberg.expressions.Expressions.lit
    text = types.StringType.get()
    change = load("defaults").updateSchema()
    change.addColumn("state", text, literal("new"))
    change.addColumn("since", types.DateType.get(), literal("2020-02-29"))
    change.addColumn("at", types.TimestampType.withZone(), literal("2020-02-29T01:02:03.000004+00:00"))
    change.addColumn("fee", types.DecimalType.of(5, 2), literal(jvm.java.math.BigDecimal("-1.50")))
    change.addColumn("place", "country", text, literal("NO"))
    change.addColumn("items", "n", types.IntegerType.get(), literal(1))
    change.commit()
    run(
        "REFRESH TABLE defaults",
        "INSERT INTO defaults VALUES (3, ('Rome', NULL), array(('bolt', NULL)), NULL, NULL, NULL, NULL)",
    )


def write_foreign_types() -> None:
    run("CREATE TABLE foreign (id INT) TBLPROPERTIES ('format-version' = '3')")
    change = load("foreign").updateSchema()
    change.addColumn("key", types.UUIDType.get())
    change.addColumn("code", types.FixedType.ofLength(2))
    change.addColumn("nothing", types.UnknownType.get())
    change.commit()
    load("foreign").updateSpec().addField(iceberg.expressions.Expressions.bucket("key", 4)).commit()
    run(
        "REFRESH TABLE foreign",
        """INSERT INTO foreign VALUES (1, 'f79c3e09-677c-4bbd-a479-3f349cb785e7', X'4142', NULL),
           (2, '00000000-0000-4000-8000-000000000002', X'4344', NULL), (3, NULL, NULL, NULL)""",
    )


def write_twins() -> None:
    """Writes the rows of kinds as ORC and as Avro, deletes one of each, and then changes the columns."""
    run("CREATE TABLE twins TBLPROPERTIES ('format-version' = '3') AS SELECT *, '' AS form FROM kinds LIMIT 0")
    change = load("twins").updateSchema()
    change.addColumn("key", types.UUIDType.get())
    change.addColumn("pairs", types.MapType.ofOptional(1, 2, types.IntegerType.get(), types.FixedType.ofLength(1)))
    change.commit()
    values = "'f79c3e09-677c-4bbd-a479-3f349cb785e7', map(id, X'41')"
    run(
        "ALTER TABLE twins SET TBLPROPERTIES ('write.format.default' = 'orc')",
        f"INSERT INTO twins SELECT *, 'orc', {values} FROM kinds",
        "ALTER TABLE twins SET TBLPROPERTIES ('write.format.default' = 'avro')",
        f"INSERT INTO twins SELECT *, 'avro', {values} FROM kinds",
    )
    delete_equal("twins", ["id"], [{"id": 3}])

    change = load("twins").updateSchema()
    change.updateColumn("id", types.LongType.get())
    change.updateColumn("f", types.DoubleType.get())
    change.updateColumn("price", types.DecimalType.of(20, 2))
    change.renameColumn("odd name.x", "z")
    change.deleteColumn("big")
    change.commit()


def write_imported() -> None:
    """Imports files that have no field ids, and that lack their partition column."""
    run("CREATE TABLE imported (id BIGINT, place STRUCT<city: STRING>, day DATE) PARTITIONED BY (day)")
    folder = load("imported").location() + "/old"
    columns = ["id", "named_struct('city', 'c' || id) AS place", "DATE'2024-01-01' + int(id % 2) AS day"]
    spark.range(0, 4, 1, 1).selectExpr(*columns).write.partitionBy("day").parquet(folder)
    run(
        f"CALL system.add_files('shop.imported', '`parquet`.`{folder}`')",
        "ALTER TABLE imported RENAME COLUMN id TO number",
        "ALTER TABLE imported RENAME COLUMN place.city TO town",
    )


def write_nested_namespace() -> None:
    run(
        "CREATE NAMESPACE shop.Eu",
        "CREATE TABLE shop.Eu.Orders (Id INT, v VARIANT) TBLPROPERTIES ('format-version' = '3')",
        """INSERT INTO shop.Eu.Orders SELECT 1, parse_json('{"a": [1, 2.5]}')""",
        "ALTER TABLE shop.Eu.Orders SET TBLPROPERTIES ('write.format.default' = 'avro')",
        "INSERT INTO shop.Eu.Orders SELECT 2, parse_json('[true]')",
    )


def main() -> None:
    run("USE lake", *Path(__file__).with_name("tables.sql").read_text().split(";\n")[:-1])
    write_upserts()
    write_defaults()
    write_foreign_types()
    write_twins()
    if spark.conf.get("spark.sql.catalog.lake.type") == "hadoop":
        write_imported()
        write_nested_namespace()


if __name__ == "__main__":
    main()
