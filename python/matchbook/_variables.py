"""Python's variables as tables."""

import base64
from collections.abc import Mapping
from typing import Any, cast

import pandas
import pyarrow
from pyspark.sql.connect.dataframe import DataFrame
from pyspark.sql.pandas.types import from_arrow_schema

from matchbook._messages import Content
from matchbook._session import Session

TABLES = (DataFrame, pandas.DataFrame, pyarrow.Table)


class Lender:
    """The variables of one cell."""

    def __init__(self, session: Session, variables: Mapping[str, object]) -> None:
        self._session = session
        self._tables = {name: value for name, value in variables.items() if issubclass(type(value), TABLES)}
        self._lent: dict[str, str] = {}  # by the name in lower case, which is all that SQL tells apart

    def lend(self, name: str) -> Content:
        """Answers the server, which has found no table of that name: with a relation, a problem, or nothing."""
        namesakes = [name] if name in self._tables else [key for key in self._tables if key.lower() == name.lower()]
        if not namesakes:
            return {}
        if len(namesakes) > 1:
            return {"problem": f"It could be {' or '.join(namesakes)}. Write it in the same letter case."}
        earlier = self._lent.setdefault(name.lower(), namesakes[0])
        if earlier != namesakes[0]:
            return {"problem": f"The cell also reads {earlier}, which is the same name to SQL. Rename one of them."}

        try:
            relation = _as_frame(self._session, self._tables[earlier])._plan.plan(self._session.client)
        except Exception as error:  # noqa: BLE001  # the statement fails with it
            return {"problem": str(error)}
        return {"relation": base64.b64encode(relation.SerializeToString()).decode()}


def _as_frame(session: Session, table: Any) -> DataFrame:
    if isinstance(table, DataFrame):
        if table.sparkSession is not session:
            raise ValueError("It belongs to another session.")
        return table

    if isinstance(table, pandas.DataFrame):
        table = _with_index(table)
    schema = None
    if len(table) == 0:  # PySpark infers nothing from no rows
        empty = table if isinstance(table, pyarrow.Table) else pyarrow.Table.from_pandas(table, preserve_index=False)
        schema = from_arrow_schema(empty.schema)
    return cast(DataFrame, session.createDataFrame(table, schema))


def _with_index(frame: pandas.DataFrame) -> pandas.DataFrame:
    """Makes columns of an index that has names, such as the keys of a groupby, which PySpark would drop."""
    named = [name for name in frame.index.names if name is not None and name not in frame.columns]
    return frame.reset_index(named) if named else frame
