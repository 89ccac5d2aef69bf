"""Each kind of UDF, as a function from an Arrow stream of arguments to one of results.

PySpark's serializers convert the values, so a UDF sees what it sees on Spark.
"""

import io
import pickle
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, TypedDict

import pyarrow as pa
from matchbook_plain import converter
from pyspark.errors import PySparkRuntimeError, PySparkTypeError
from pyspark.sql.pandas import serializers
from pyspark.sql.pandas.types import from_arrow_type, to_arrow_type
from pyspark.sql.types import ArrayType, DataType, MapType, StructField, StructType
from pyspark.util import PythonEvalType, fail_on_stopiteration

PANDAS_KINDS = {
    PythonEvalType.SQL_SCALAR_PANDAS_UDF,
    PythonEvalType.SQL_SCALAR_PANDAS_ITER_UDF,
    PythonEvalType.SQL_GROUPED_AGG_PANDAS_UDF,
}


class Description(TypedDict):
    """One call in a query."""

    evalType: int
    keywords: list[str]  # of the last arguments
    fieldNames: list[str]  # of the structs in the arguments, outermost first, since Arrow's are made unique
    zone: str
    safeCasts: bool
    binaryAsBytes: bool
    intToDecimal: bool


class Call:
    def __init__(self, description: Description, command: bytes, result: bytes) -> None:
        function, returns = pickle.loads(command)
        self.description = description
        self.function: Callable[..., Any] = with_keywords(function, description["keywords"])
        self.returns: DataType = returns
        self.result_schema = pa.ipc.open_stream(result).schema

    def evaluate(self, arguments: bytes) -> bytes:
        raise NotImplementedError

    def finish(self) -> None:
        """End the call after its last batch."""

    def abandon(self) -> None:
        """End the call, if its query has failed."""


def with_keywords(function: Callable[..., Any], keywords: list[str]) -> Callable[..., Any]:
    if not keywords:
        return function
    first = -len(keywords)
    return lambda *values: function(*values[:first], **dict(zip(keywords, values[first:], strict=True)))


def read_batch(stream: bytes) -> pa.RecordBatch:
    return pa.ipc.open_stream(stream).read_next_batch()


def dump(serializer: Any, results: Iterable[tuple[Any, ...]]) -> bytes:
    marker_bytes = 4  # for Spark, before the stream
    stream = io.BytesIO()
    serializer.dump_stream(results, stream)
    return bytes(stream.getbuffer()[marker_bytes:])


def renamed(t: DataType, names: Iterator[str]) -> DataType:
    if isinstance(t, ArrayType):
        return ArrayType(renamed(t.elementType, names))
    if isinstance(t, MapType):
        return MapType(renamed(t.keyType, names), renamed(t.valueType, names))
    if isinstance(t, StructType):
        return StructType([StructField(next(names), renamed(field.dataType, names)) for field in t])
    return t


def with_valid_text(column: pa.Array) -> pa.Array:
    """Replace what is not UTF-8, which a STRING may hold."""
    if pa.types.is_string(column.type):
        try:
            column.validate(full=True)
        except pa.ArrowInvalid:
            texts = column.cast(pa.binary()).to_pylist()
            return pa.array([None if text is None else text.decode(errors="replace") for text in texts], pa.string())
    return column


class RowByRow(Call):
    """The Arrow-optimised plain UDF."""

    serializer: Any = None

    def evaluate(self, arguments: bytes) -> bytes:
        batch = read_batch(arguments)
        if self.serializer is None:
            self.serializer = self.serializer_for(batch.schema)
        if batch.num_columns == 0:
            return self.encode([self.function() for _ in range(batch.num_rows)])
        columns = next(self.serializer.load_stream(self.prepare(arguments)))
        return self.encode([self.function(*row) for row in zip(*columns, strict=True)])

    def serializer_for(self, schema: pa.Schema) -> Any:
        d = self.description
        names = iter(d["fieldNames"])
        inputs = [renamed(from_arrow_type(t, prefer_timestamp_ntz=True), names) for t in schema.types]
        make: Any = serializers.ArrowBatchUDFSerializer
        return make(d["zone"], d["safeCasts"], inputs, d["intToDecimal"], d["binaryAsBytes"])

    def prepare(self, arguments: bytes) -> bytes:
        return arguments

    def encode(self, results: list[Any]) -> bytes:
        return dump(self.serializer, [(results, to_arrow_type(self.returns), self.returns)])


class Plain(RowByRow):
    """The plain UDF, which differs in what becomes of its results."""

    def prepare(self, arguments: bytes) -> bytes:
        batch = read_batch(arguments)
        return write_batch(pa.record_batch([with_valid_text(column) for column in batch.columns], batch.schema))

    def encode(self, results: list[Any]) -> bytes:
        target = self.result_schema.types[0]
        if self.returns.needConversion():
            results = [self.returns.toInternal(result) for result in results]
        values = pa.array(map(converter(target), results), target, size=len(results))
        return write_batch(pa.record_batch([values], self.result_schema))


def write_batch(batch: pa.RecordBatch) -> bytes:
    return bytes(batch.schema.serialize().to_pybytes() + batch.serialize().to_pybytes())


class Vectorized(Call):
    """A UDF that takes pandas' series, or Arrow's arrays."""

    def __init__(self, description: Description, command: bytes, result: bytes) -> None:
        super().__init__(description, command, result)
        self.function = fail_on_stopiteration(self.function)
        self.target = to_arrow_type(self.returns)
        self.is_pandas = description["evalType"] in PANDAS_KINDS
        self.serializer = self.pandas_serializer() if self.is_pandas else self.arrow_serializer()

    def pandas_serializer(self) -> Any:
        make: Any = serializers.ArrowStreamPandasUDFSerializer
        return make(
            timezone=self.description["zone"],
            safecheck=self.description["safeCasts"],
            assign_cols_by_name=True,
            df_for_struct=not isinstance(self, Grouped),
            arrow_cast=True,
            int_to_decimal_coercion_enabled=self.description["intToDecimal"],
        )

    def arrow_serializer(self) -> Any:
        make: Any = serializers.ArrowStreamArrowUDFSerializer
        return make(timezone=self.description["zone"], safecheck=True, assign_cols_by_name=True, arrow_cast=True)

    def columns(self, batch: pa.RecordBatch) -> Sequence[Any]:
        if not self.is_pandas:
            return list(batch.columns)
        named = pa.Table.from_batches([batch]).columns
        return [self.serializer.arrow_to_pandas(column, i) for i, column in enumerate(named)]

    def encode(self, results: Iterable[Any]) -> bytes:
        return dump(self.serializer, [(result, self.target) for result in results])

    def length(self, result: Any) -> int:
        """Return the rows of what must be a series or an array."""
        if self.is_pandas:
            import pandas as pd

            is_frame = isinstance(self.returns, StructType)
            wanted, label = (pd.DataFrame, "pandas.DataFrame") if is_frame else (pd.Series, "pandas.Series")
        else:
            wanted, label = pa.Array, "pyarrow.Array"
        if not isinstance(result, wanted):
            found = {"expected": label, "actual": type(result).__name__}
            raise PySparkTypeError(errorClass="UDF_RETURN_TYPE", messageParameters=found)
        return len(result)


class Scalar(Vectorized):
    def evaluate(self, arguments: bytes) -> bytes:
        batch = read_batch(arguments)
        result = self.function(*self.columns(batch))
        if self.length(result) != batch.num_rows:
            kind = "pandas_udf" if self.is_pandas else "arrow_udf"
            found = {"udf_type": kind, "expected": str(batch.num_rows), "actual": str(len(result))}
            raise PySparkRuntimeError(errorClass="SCHEMA_MISMATCH_FOR_PANDAS_UDF", messageParameters=found)
        return self.encode([result])


class Iterating(Vectorized):
    """A UDF from an iterator of batches to another.

    It is suspended between batches, so what it sets up lasts for the query. A query waits for each batch's results,
    though. So the input of a UDF that reads ahead ends there, and the next batch starts it again.
    """

    results: Iterator[Any] | None = None
    waiting: Any = None  # the batch that it has not yet taken
    has_ended = False

    def batches(self) -> Iterator[Any]:
        while self.waiting is not None:
            batch, self.waiting = self.waiting, None
            yield batch
        self.has_ended = True

    def evaluate(self, arguments: bytes) -> bytes:
        batch = read_batch(arguments)
        columns = self.columns(batch)
        self.waiting = columns[0] if len(columns) == 1 else tuple(columns)
        if self.results is None:
            self.has_ended = False
            self.results = iter(self.function(self.batches()))

        pieces = []
        rows = 0
        for piece in self.results:
            pieces.append(piece)
            rows += self.length(piece)
            if rows >= batch.num_rows:
                break
        self.check_rows(rows, batch.num_rows)
        if self.has_ended:
            self.finish()
        return self.encode(pieces)

    def check_rows(self, given: int, wanted: int) -> None:
        if given > (wanted if self.waiting is None else 0):
            raise PySparkRuntimeError(errorClass="OUTPUT_EXCEEDS_INPUT_ROWS", messageParameters={})
        if self.waiting is not None:
            raise PySparkRuntimeError(errorClass="INPUT_NOT_FULLY_CONSUMED", messageParameters={})
        if given < wanted:
            found = {"output_length": str(given), "input_length": str(wanted)}
            raise PySparkRuntimeError(errorClass="RESULT_ROWS_MISMATCH", messageParameters=found)

    def finish(self) -> None:
        results, self.results, self.waiting = self.results, None, None
        for piece in results or ():
            self.check_rows(self.length(piece), 0)

    def abandon(self) -> None:
        self.results = None  # Python then closes a generator, which runs its `finally` clauses


class Grouped(Vectorized):
    """An aggregate. Its one argument has, for each group, a list of the rows."""

    def evaluate(self, arguments: bytes) -> bytes:
        groups = read_batch(arguments).column(0)
        return self.encode(self.aggregate(pa.RecordBatch.from_struct_array(group.values)) for group in groups)

    def aggregate(self, rows: pa.RecordBatch) -> Any:
        """Return a column of one value. In a longer one, a NULL would turn the other groups' integers into floats."""
        result = self.function(*self.columns(rows))
        if not self.is_pandas:
            return pa.array([result])
        import pandas as pd

        return pd.Series([result])


KINDS: dict[int, type[Call]] = {
    PythonEvalType.SQL_BATCHED_UDF: Plain,
    PythonEvalType.SQL_ARROW_BATCHED_UDF: RowByRow,
    PythonEvalType.SQL_SCALAR_PANDAS_UDF: Scalar,
    PythonEvalType.SQL_SCALAR_ARROW_UDF: Scalar,
    PythonEvalType.SQL_SCALAR_PANDAS_ITER_UDF: Iterating,
    PythonEvalType.SQL_SCALAR_ARROW_ITER_UDF: Iterating,
    PythonEvalType.SQL_GROUPED_AGG_PANDAS_UDF: Grouped,
    PythonEvalType.SQL_GROUPED_AGG_ARROW_UDF: Grouped,
}


def load(description: Description, command: bytes, result: bytes) -> Call:
    return KINDS[description["evalType"]](description, command, result)
