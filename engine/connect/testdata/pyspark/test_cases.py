"""Runs the files in cases/, each in a session of its own.

A case is Python after ">>> ", which may go on after "... ", and then Spark's answer: what it prints, a DataFrame's
columns and rows, or an exception. With RECORD set, the answers are written and not checked.
"""

import contextlib
import io
import os
import pathlib
import re

from harness import SessionTest
from pyspark.errors.exceptions.connect import SparkConnectException

PRELUDE = """
import datetime as dt
from decimal import Decimal
from pyspark.sql import Observation, Row, Window, functions as F
from pyspark.sql.types import *
"""
CASE = re.compile(r"^(>>> .*\n(?:\.\.\. .*\n)*)((?:(?!>>> |# ).+\n)*)", re.MULTILINE)


def run(code, names):
    try:
        expression = compile(code, "case", "eval")
    except SyntaxError:
        return exec(code, names)  # noqa: S102 - a case is code
    return eval(expression, names)


def answer(code, names):
    printed = io.StringIO()
    with contextlib.redirect_stdout(printed):
        try:
            value = run(code, names)
            if hasattr(value, "collect"):
                rows = value.collect()
                print(", ".join(f"{name} {kind}" for name, kind in value.dtypes), *map(tuple, rows), sep="\n")
            elif value is not None:
                print(value)
        except SparkConnectException as error:
            print("raises", type(error).__name__, error.getCondition())
    text = printed.getvalue().replace(names["folder"], "FOLDER")
    return "".join(line.rstrip() + "\n" for line in text.splitlines() if line.strip())


def checking(path):
    def test(self):
        names = {"spark": self.spark, "folder": self.folder}
        run(PRELUDE, names)

        def check(case):
            written, expected = case.groups()
            given = answer("\n".join(line[4:] for line in written.splitlines()), names)
            if "RECORD" not in os.environ:
                with self.subTest(written):
                    self.assertEqual(given, expected)
            return written + given

        answered = CASE.sub(check, path.read_text())
        if "RECORD" in os.environ:
            path.write_text(answered)

    return test


class Cases(SessionTest):
    maxDiff = None


for path in sorted(pathlib.Path(__file__).with_name("cases").glob("*.txt")):
    setattr(Cases, f"test_{path.stem}", checking(path))
