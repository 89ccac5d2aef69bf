"""Ibis's PySpark back end on matchbook.spark()."""

import unittest
from datetime import date

import ibis
import matchbook
import pandas
from ibis import _


class IbisTest(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.backend = ibis.pyspark.connect(matchbook.spark())
        orders = pandas.DataFrame({
            "shop": ["north", "south", "north", "east"],
            "day": [date(2025, 1, 30), date(2025, 1, 31), date(2025, 2, 1), date(2025, 2, 2)],
            "amount": [10, 25, 30, None],
        })
        cls.orders = cls.backend.create_table("ibis_orders", orders, overwrite=True)

    def check(self, table, *rows):
        self.assertEqual([tuple(row.values()) for row in table.to_pyarrow().to_pylist()], list(rows))

    def test_the_catalog(self):
        self.assertIn("ibis_orders", self.backend.list_tables())
        self.assertEqual(self.orders.schema(), ibis.schema({"shop": "string", "day": "date", "amount": "float64"}))

    def test_grouping(self):
        totals = self.orders.filter(_.amount.notnull()).group_by("shop").agg(total=_.amount.sum())
        self.check(totals.order_by(_.total.desc()), ("north", 40), ("south", 25))

    def test_a_join_with_a_table_in_memory(self):
        cities = ibis.memtable({"shop": ["north", "east"], "city": ["Oslo", "Turin"]})
        joined = self.orders.join(cities, "shop").order_by("day").select(_.city.upper(), _.day.month())
        self.check(joined, ("OSLO", 1), ("OSLO", 2), ("TURIN", 2))

    def test_a_window(self):
        running = self.orders.mutate(running=_.amount.cumsum(order_by="day")).order_by("day")
        self.assertEqual(running.execute()["running"].tolist(), [10, 35, 65, 65])


if __name__ == "__main__":
    unittest.main()
