"""%load_ext matchbook, in a real IPython kernel."""

import re
import subprocess
import sys
import unittest
from pathlib import Path

from jupyter_client.manager import start_new_kernel

SECONDS = 60


class MagicsTest(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.manager, cls.client = start_new_kernel(kernel_name="python3")
        cls.addClassCleanup(cls.manager.shutdown_kernel)
        cls.addClassCleanup(cls.client.stop_channels)
        cls().shown("import pandas as pd, pyarrow as pa\n%load_ext matchbook")

    def execute(self, code, on_output=lambda message: None):
        """Returns the content of the reply, and of the latest output of each type."""
        outputs = {}

        def note(message):
            outputs[message["msg_type"]] = message["content"]
            on_output(message)

        reply = self.client.execute_interactive(code, output_hook=note, timeout=SECONDS, stop_on_error=False)
        return reply["content"], outputs

    def shown(self, code, msg_type=None):
        reply, outputs = self.execute(code)
        self.assertEqual(reply["status"], "ok", reply.get("traceback"))
        return outputs[msg_type] if msg_type else None

    def value(self, code):
        return self.shown(code, "execute_result")["data"]["text/plain"]

    def rows(self, sql):
        self.shown("%%sql\n" + sql)
        return self.value("[tuple(row) for row in _sqldf.collect()]")

    def failure(self, code):
        reply, outputs = self.execute(code)
        self.assertEqual(reply["status"], "error")
        self.assertEqual(outputs["error"]["ename"], reply["ename"])
        return reply["ename"] + "\n" + "\n".join(outputs["error"]["traceback"])

    def test_a_table_is_the_kernels(self):
        result = self.shown("%%sql\nSELECT 41 + 1 AS n, '{x} $y' AS s;", "execute_result")
        self.assertIn(">{x} $y</td>", result["data"]["text/html"])
        self.assertEqual(result["metadata"]["matchbook"]["columns"][0], {"name": "n", "type": "int"})
        self.assertEqual(self.rows(f"SELECT n FROM _{result['execution_count']}"), "[(42,)]")

    def test_results_keep_their_meaning(self):
        self.shown("%%sql\nSELECT rand() AS luck")
        self.shown("first = _sqldf; luck = first.first().luck")
        self.shown("frames = []\nfor n in range(2):\n  frame = %sql SELECT uuid()\n  frames.append(frame)")
        self.assertEqual(self.value("first.first().luck == luck, frames[0].union(frames[1]).distinct().count()"),
                         "(True, 2)")

        self.shown("%%sql\nCREATE TEMP VIEW many AS FROM range(5000000); TABLE many; %plot bar SELECT 'a', 1")
        self.shown("%sql CREATE OR REPLACE TEMP VIEW many AS FROM range(1)")
        self.assertIn("0 rows", self.value("%cache"))
        self.assertEqual(self.value("_sqldf.count()"), "5000000")

    def test_the_session_is_sparks(self):
        self.shown("spark.range(3).createOrReplaceTempView('three')")
        self.shown("%%sql\nCREATE OR REPLACE TEMP VIEW two AS SELECT * FROM three WHERE id > 0")
        self.assertEqual(self.value("spark.table('two').count()"), "2")

    def test_variables_are_tables(self):
        self.shown("P = pd.DataFrame({'k': [1, 2]}); a = pa.table({'k': [2, 3]}); s = spark.range(2, 9)")
        self.assertEqual(self.rows("SELECT k FROM p JOIN a USING (k) JOIN s ON k = s.id"), "[(2,)]")
        self.shown("%%sql\nCREATE TEMP VIEW kept AS TABLE P; %cache pinned TABLE P")
        self.shown("P = pd.DataFrame({'k': [7]})")
        self.assertEqual(self.rows("SELECT (SELECT sum(k) FROM kept), (SELECT sum(k) FROM pinned), k FROM P"),
                         "[(3, 3, 7)]")

        Path("p.sql").write_text("SELECT k FROM IDENTIFIER('P')")
        self.assertEqual(self.rows("%run p.sql"), "[(7,)]")
        self.assertEqual(self.value("def f(local):\n  rows = %sql TABLE local\n  return rows\nf(a).count()"), "2")
        self.assertIn("TABLE_OR_VIEW_NOT_FOUND", self.failure("spark.table('P').count()"))

    def test_results_are_collected_in_the_midst_of_cells(self):
        self.shown("""if True:
            import gc
            numbers = pd.DataFrame({'n': [1]})
            def litter():
                rows = %sql TABLE numbers
                cycle = [rows, rows.checkpoint()]
                cycle.append(cycle)
                return rows._plan._relation_id
            usual = gc.get_threshold()
            gc.set_threshold(5, 2, 1000)
            ids = [litter() for _ in range(30)]
            gc.set_threshold(*usual)
            gc.collect()
            %sql SELECT 1
            stale = spark.range(1)
            stale._plan = type(_sqldf._plan)(ids[0], spark)
        """)
        self.assertIn("has no checkpoint", self.failure("stale.count()"))

    def test_real_tables_win(self):
        self.shown("both = pd.DataFrame({'origin': ['pandas']})")
        self.assertEqual(self.rows("CREATE TEMP VIEW both AS SELECT 'view'; TABLE both"), "[('view',)]")
        self.assertEqual(self.rows("DROP VIEW both; TABLE both"), "[('pandas',)]")
        self.assertIn("TABLE_OR_VIEW_NOT_FOUND", self.failure("%sql DROP TABLE both"))
        self.assertIn("timestamp", str(self.shown("%sql CREATE STREAM both USING rate; %explain both", "display_data")))

    def test_pandas_as_it_comes(self):
        self.shown("sales = pd.DataFrame({'shop': ['n', 'n', 's'], 'amount': [1.0, 2.0, None]})")
        self.shown("totals = sales.groupby('shop').max(); none = sales[:0]; kinds = sales.astype({'shop': 'category'})")
        self.assertEqual(self.rows("TABLE totals"), "[('n', 2.0), ('s', None)]")
        self.assertEqual(self.rows("SELECT count(amount) FROM none"), "[(0,)]")
        self.assertEqual(self.rows("SELECT max(shop) FROM kinds"), "[('s',)]")

    def test_a_variable_that_is_no_table(self):
        self.shown("odd = pd.DataFrame({'x': [object()]}); Twin = TWIN = odd; number = 1")
        self.assertEqual(self.rows("SELECT 1 AS odd"), "[(1,)]")
        self.assertIn("`odd`", self.failure("%sql TABLE odd"))
        self.assertIn("Twin or TWIN", self.failure("%sql TABLE twin"))
        self.assertIn("TABLE_OR_VIEW_NOT_FOUND", self.failure("%sql TABLE number"))
        self.shown("Twin, TWIN = spark.range(1), spark.range(2)")
        self.assertEqual(self.rows("SELECT count(*) FROM TWIN"), "[(2,)]")
        self.assertIn("Rename one", self.failure("%sql TABLE Twin UNION TABLE TWIN"))

    def test_explain_shows_a_dataframes_own_plans(self):
        self.shown("df = spark.range(9).filter('id > 1 + 1')")
        self.assertIn("'Filter ('id > (1 + 1))", self.shown("%explain parsed df", "display_data")["data"]["text/plain"])
        self.assertIn("ConstantFolding", self.shown("%explain trace df", "display_data")["data"]["text/plain"])

    def test_an_error_is_the_kernels(self):
        shown = self.failure("%%sql\nSELECT idd FROM range(1)")
        self.assertTrue(shown.startswith("UNRESOLVED_COLUMN.WITH_SUGGESTION\n"), shown)
        self.assertIn("2 │ SELECT idd FROM range(1)", shown)
        self.assertNotIn("Traceback", shown)
        catch = "try:\n  %sql SELECT 1 / 0\nexcept pyspark.errors.PySparkException as e:\n  name = e.getCondition()"
        self.assertEqual(self.value(f"import pyspark.errors\n{catch}\nname"), "'DIVIDE_BY_ZERO'")

    def test_an_interrupt_ends_the_statement(self):
        def interrupt_at_the_bar(message):
            if message["msg_type"] == "display_data":
                self.manager.interrupt_kernel()

        reply, _ = self.execute("%%sql\nSELECT sum(hash(id)) FROM range(10000000000000)", interrupt_at_the_bar)
        self.assertEqual(reply["ename"], "QUERY_CANCELLED")
        self.assertEqual(self.rows("SELECT 1"), "[(1,)]")

    def test_a_live_output_changes_after_its_cell(self):
        self.shown("%sql CREATE STREAM ticks USING rate OPTIONS (rowsPerSecond 10); "
                   "%stream total SELECT sum(value) + 1000 FROM (SELECT * FROM ticks LIMIT 5)")
        self.assertEqual(self.value("spark.range(2).count()"), "2")
        while "1010" not in str(self.client.get_iopub_msg(timeout=SECONDS)["content"].get("data")):
            pass
        self.assertEqual(self.rows("%stop total; TABLE total"), "[(1010,)]")

    def test_completion(self):
        code = "%%sql\nSELECT 'é', t.qua FROM (SELECT 1 AS quantity) t"
        reply = self.client.complete(code, code.index(" FROM"), reply=True, timeout=SECONDS)["content"]
        completed = [code[: reply["cursor_start"]] + match for match in reply["matches"]]
        self.assertEqual(completed, ["%%sql\nSELECT 'é', t.quantity"])

    def test_the_manual(self):
        page = "".join((Path(__file__).parents[2] / "docs" / name).read_text() for name in ("python.md", "serve.md"))
        examples = re.findall(r"```python\n(.*?)\n```(?:\s*```text\n(.*?)\n```)?", page, re.DOTALL)
        self.assertGreater(len(examples), 3)
        for code, wanted in examples:
            reply, outputs = self.execute(code)
            self.assertEqual(reply["status"], "ok", reply.get("traceback"))
            shown = "".join(output["data"]["text/plain"] for output in outputs.values() if "data" in output)
            shown += "".join(output.get("text", "") for output in outputs.values())
            self.assertIn(wanted.partition(" · ")[0], shown)  # without the time

    def test_a_terminal(self):
        code = "%load_ext matchbook\n%sql SELECT 6 * 7 AS answer"
        printed = subprocess.check_output([sys.executable, "-m", "IPython", "--quick", "-c", code], text=True)
        self.assertRegex(printed, r"answer\s+int\s+─+\s+42\n")


if __name__ == "__main__":
    unittest.main()
