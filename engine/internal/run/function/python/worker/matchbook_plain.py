"""What Spark makes of the result of a plain UDF.

There the result is pickled, and the JVM keeps it only if it unpickles to the declared type. Otherwise it is NULL.
"""

import array
import datetime
import decimal
import math
from collections.abc import Callable
from functools import partial
from typing import Any

import pyarrow as pa
from pyspark.sql.pandas.types import is_variant

Converter = Callable[[Any], Any]

SEQUENCES = (list, tuple, array.array, bytes, bytearray)
# Spark fails for a value of any other class.
KNOWN = {
    *SEQUENCES,
    *(type(None), bool, int, float, complex, str, decimal.Decimal, dict, set, frozenset),
    *(datetime.date, datetime.datetime, datetime.time, datetime.timedelta),
}
HALF_UP = decimal.Context(prec=decimal.MAX_PREC, rounding=decimal.ROUND_HALF_UP)


def converter(target: pa.DataType) -> Converter:
    """Return a function from what DataType.toInternal gives to what pyarrow takes for the target."""
    convert = exact_converter(target)

    def converting(value: Any) -> Any:
        if type(value) not in KNOWN:
            value = builtin(value, target)
        return None if value is None else convert(value)

    return converting


def builtin(value: Any, target: pa.DataType) -> Any:
    """Unwrap NumPy's values, and those of a subclass of a collection, where Spark would fail."""
    if type(value).__module__ == "numpy":
        return value.tolist()
    if isinstance(value, dict):
        return dict(value)
    if isinstance(value, (list, tuple)) and pa.types.is_nested(target):
        return tuple(value)
    raise TypeError(f"The UDF returned a value of the class {type(value).__name__}, where its type is {target}.")


def exact_converter(target: pa.DataType) -> Converter:
    if pa.types.is_boolean(target):
        return partial(only, bool)
    if pa.types.is_integer(target) or pa.types.is_temporal(target):
        return partial(to_integer, 1 << target.bit_width - 1)
    if pa.types.is_floating(target):
        return partial(only, float)
    if pa.types.is_decimal(target):
        return partial(to_decimal, target.precision, target.scale)
    if pa.types.is_string(target):
        return to_string
    if pa.types.is_binary(target):
        return to_binary
    if pa.types.is_map(target):
        return partial(to_map, converter(target.key_type), converter(target.item_type))
    if pa.types.is_list(target):
        return partial(to_list, converter(target.value_type))
    if pa.types.is_struct(target) and is_variant(target):
        return partial(only, dict)
    if pa.types.is_struct(target):
        return partial(to_struct, [converter(field.type) for field in target])
    return lambda _: None


def only(wanted: type, value: Any) -> Any:
    return value if type(value) is wanted else None


def to_integer(bound: int, value: Any) -> int | None:
    """Wrap around as Java does. A number past 64 bits is of another class there."""
    if type(value) is not int or not -(1 << 63) <= value < 1 << 63:
        return None
    return (value + bound) % (2 * bound) - bound


def to_decimal(precision: int, scale: int, value: Any) -> decimal.Decimal | None:
    if not isinstance(value, decimal.Decimal) or value.is_nan():
        return None
    if value.is_finite() and (value.is_zero() or value.adjusted() <= precision):
        rounded = value.quantize(decimal.Decimal(1).scaleb(-scale), context=HALF_UP)
        if len(rounded.as_tuple().digits) <= precision:
            return rounded
    raise ValueError(f"The UDF returned {value}, which does not fit DECIMAL({precision}, {scale}).")


def to_string(value: Any) -> str:
    """Spell a value as Java does, unless that would be the address of an object."""
    if type(value) is str:
        return value
    if value is None or isinstance(value, bool):
        return {None: "null", True: "true", False: "false"}[value]
    if isinstance(value, float):
        return java_double(value)
    if isinstance(value, (list, set, frozenset)):
        return "[" + ", ".join(map(to_string, value)) + "]"
    if isinstance(value, dict):
        return "{" + ", ".join(f"{to_string(key)}={to_string(item)}" for key, item in value.items()) + "}"
    return str(value)


def java_double(x: float) -> str:
    if not math.isfinite(x):
        return {"nan": "NaN", "inf": "Infinity", "-inf": "-Infinity"}[str(x)]
    if x == 0 or 1e-3 <= abs(x) < 1e7:
        return str(x)
    digits, exponent = f"{decimal.Decimal(str(x)).normalize(HALF_UP):E}".split("E")
    return f"{digits if '.' in digits else digits + '.0'}E{int(exponent)}"


def to_binary(value: Any) -> bytes | None:
    if isinstance(value, str):
        return value.encode()
    return bytes(value) if isinstance(value, (bytes, bytearray)) else None


def to_list(element: Converter, value: Any) -> list[Any] | None:
    return [element(x) for x in value] if isinstance(value, SEQUENCES) else None


def to_map(key: Converter, item: Converter, value: Any) -> list[tuple[Any, Any]] | None:
    return [(key(k), item(x)) for k, x in value.items()] if isinstance(value, dict) else None


def to_struct(fields: list[Converter], value: Any) -> tuple[Any, ...] | None:
    if not isinstance(value, tuple):
        return None
    if len(value) != len(fields):
        raise ValueError(f"The UDF returned {len(value)} values for a struct of {len(fields)} fields.")
    return tuple(convert(x) for convert, x in zip(fields, value, strict=True))
