"""Python's variables as tables."""

import base64
from collections.abc import Mapping

import pandas
import pyarrow
from pyspark.sql.connect.dataframe import DataFrame

from matchbook._messages import Content
from matchbook._session import Session

TABLES = (DataFrame, pandas.DataFrame, pyarrow.Table)


def lend(session: Session, variables: Mapping[str, object], name: str) -> Content:
    """Answers the server, which has found no table of that name: with a relation, a problem, or nothing."""
    tables = {key: value for key, value in variables.items() if issubclass(type(value), TABLES)}
    namesakes = [name] if name in tables else [key for key in tables if key.lower() == name.lower()]
    if not namesakes:
        return {}
    if len(namesakes) > 1:
        return {"problem": f"It could be {' or '.join(namesakes)}. Write it in the same letter case."}
    try:
        relation = _as_frame(session, tables[namesakes[0]])._plan.plan(session.client)
    except Exception as error:  # noqa: BLE001  # the statement fails with it
        return {"problem": str(error)}
    return {"relation": base64.b64encode(relation.SerializeToString()).decode()}


def _as_frame(session: Session, table: object) -> DataFrame:
    if isinstance(table, pandas.DataFrame):
        table = _with_index(table)
    frame = table if isinstance(table, DataFrame) else session.createDataFrame(table)
    assert isinstance(frame, DataFrame)
    if frame.sparkSession is not session:
        raise ValueError("It belongs to another session.")
    return frame


def _with_index(frame: pandas.DataFrame) -> pandas.DataFrame:
    """Makes columns of an index that has names, such as the keys of a groupby, which PySpark would drop."""
    named = [name for name in frame.index.names if name is not None and name not in frame.columns]
    return frame.reset_index(named) if named else frame
