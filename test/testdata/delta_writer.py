"""Appends to a Delta table and counts in it with deltalake, as the kernels of a test do at the same time."""

import sys

import pyarrow
from deltalake import DeltaTable, write_deltalake
from deltalake.exceptions import CommitFailedError

folder, turns = sys.argv[1], int(sys.argv[2])


def row(key):
    return pyarrow.table({"key": [key], "n": pyarrow.array([1], pyarrow.int32())})


def append(key):
    write_deltalake(folder, row(key), mode="append")


def count():
    merge = DeltaTable(folder).merge(row("counter"), "t.key = s.key", source_alias="s", target_alias="t")
    merge.when_matched_update({"n": "t.n + 1"}).when_not_matched_insert_all().execute()


def until_committed(write, *arguments):
    while True:
        try:
            return write(*arguments)
        except CommitFailedError:
            continue


for turn in range(turns):
    until_committed(append, f"deltalake {turn}")
    until_committed(count)
