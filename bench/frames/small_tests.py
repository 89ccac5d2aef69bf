"""A hundred tests such as a pipeline's author writes: 25 transformations, each over four small inputs."""

import datetime as dt
from collections.abc import Callable

from pyspark.sql import DataFrame, SparkSession, Window
from pyspark.sql import functions as F

ORDERS = "id int, customer string, day date, amount double, tags array<string>"
CUSTOMERS = "customer string, country string"
BY_CUSTOMER = Window.partitionBy("customer").orderBy("id")

TRANSFORMATIONS: dict[str, Callable[[DataFrame, DataFrame], DataFrame]] = {
    "select": lambda orders, _: orders.select("id", (orders.amount * 2).alias("twice")),
    "filter": lambda orders, _: orders.filter((F.col("amount") > 10) & F.col("customer").isin("ann", "bo")),
    "when": lambda orders, _: orders.withColumn("size", F.when(F.col("amount") > 20, "large").otherwise("small")),
    "rename": lambda orders, _: orders.withColumnRenamed("amount", "price").drop("tags", "day"),
    "cast": lambda orders, _: orders.select(F.col("amount").cast("decimal(10,2)"), F.col("day").cast("string")),
    "text": lambda orders, _: orders.select(F.upper("customer"), F.regexp_replace("customer", "[aeiou]", "_")),
    "dates": lambda orders, _: orders.select(F.year("day"), F.date_add("day", 30), F.date_format("day", "yyyy/MM")),
    "fill": lambda orders, _: orders.na.fill({"amount": 0.0}),
    "drop nulls": lambda orders, _: orders.na.drop(subset=["amount"]),
    "distinct": lambda orders, _: orders.select("customer").distinct(),
    "deduplicate": lambda orders, _: orders.dropDuplicates(["customer"]).select("customer"),
    "top": lambda orders, _: orders.orderBy(F.desc("amount"), "id").limit(3),
    "totals": lambda orders, _: orders.agg(F.count("*"), F.sum("amount"), F.max("day")),
    "group": lambda orders, _: orders.groupBy("customer").agg(F.sum("amount"), F.countDistinct("day")),
    "rollup": lambda orders, _: orders.rollup("customer").count(),
    "pivot": lambda orders, _: orders.groupBy("day").pivot("customer", ["ann", "bo"]).sum("amount"),
    "collect": lambda orders, _: orders.groupBy("customer").agg(F.sort_array(F.collect_list("id"))),
    "join": lambda orders, customers: orders.join(customers, "customer").groupBy("country").sum("amount"),
    "left join": lambda orders, customers: orders.join(customers, orders.customer == customers.customer, "left"),
    "anti join": lambda orders, customers: orders.join(customers, "customer", "anti"),
    "union": lambda orders, customers: orders.select("customer").unionByName(customers.select("customer")),
    "rank": lambda orders, _: orders.withColumn("n", F.row_number().over(BY_CUSTOMER)).filter("n = 1"),
    "running": lambda orders, _: orders.select(F.sum("amount").over(BY_CUSTOMER), F.lag("day").over(BY_CUSTOMER)),
    "explode": lambda orders, _: orders.select("id", F.explode("tags")),
    "json": lambda orders, _: orders.select(F.to_json(F.struct("id", "customer"))),
}


def orders_of(spark: SparkSession, count: int) -> DataFrame:
    names = ["ann", "bo", "cy", "di"]
    rows = [
        (i, names[i % 4], dt.date(2024, 1, 1 + i % 9), None if i % 5 == 0 else i * 2.5, names[: i % 3])
        for i in range(1, count + 1)
    ]
    return spark.createDataFrame(rows, ORDERS)


def run(spark: SparkSession) -> dict[str, str]:
    answers = {}
    for count in (1, 5, 10, 20):
        for name, transform in TRANSFORMATIONS.items():
            customers = spark.createDataFrame([("ann", "NO"), ("bo", "SE"), ("cy", "NO")], CUSTOMERS)
            rows = transform(orders_of(spark, count), customers).collect()
            answers[f"{name} of {count}"] = str(sorted(str(tuple(row)) for row in rows))
    return answers
