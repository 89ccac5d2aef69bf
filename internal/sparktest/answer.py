"""Has Spark answer the statements in a file of JSON, after it has run any further scripts that are named."""

import json
import runpy
import sys
from pathlib import Path

from pyspark.errors import PySparkException
from pyspark.sql import SparkSession


def answer(spark: SparkSession, statement: str) -> list[str]:
    """Spells rows as the spark-sql command does."""
    try:
        plan = spark.sql(statement)._jdf.queryExecution().executedPlan()
        lines = spark._jvm.org.apache.spark.sql.execution.HiveResult.hiveResultString(plan)
        return lines.mkString("\n").rstrip("\n").splitlines()
    except PySparkException as error:
        print(error, file=sys.stderr)
        return [f"error {error.getCondition()}"]


def main(statements: str, answers: str, *scripts: str) -> None:
    spark = SparkSession.builder.getOrCreate()
    for script in scripts:
        runpy.run_path(script, run_name="__main__")
    asked = json.loads(Path(statements).read_text())
    Path(answers).write_text(json.dumps([answer(spark, statement) for statement in asked]))


if __name__ == "__main__":
    main(*sys.argv[1:])
