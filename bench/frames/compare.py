"""Runs each task on each engine, in a new Python every time, and prints the best times. The job comes on stdin."""

import json
import pathlib
import subprocess
import sys
import tempfile
from typing import Any

ENGINES = ["matchbook", "serve", "spark", "sail"]
TASKS = ["start", "tests", "tpch", "pandas"]
MEASURE = pathlib.Path(__file__).resolve().with_name("measure.py")


def measure(engine: str, task: str, job: dict[str, Any]) -> dict[str, Any]:
    with tempfile.TemporaryDirectory() as folder:
        report = pathlib.Path(folder, "report.json")
        command = [sys.executable, "-B", str(MEASURE), engine, task, str(report)]
        done = subprocess.run(command, input=json.dumps(job), cwd=folder, text=True, capture_output=True, check=False)
        if not report.exists():
            sys.exit(f"{task} failed on {engine}:\n{done.stderr[-3000:]}")
        measured: dict[str, Any] = json.loads(report.read_text())
        return measured


def main() -> None:
    job = json.load(sys.stdin)
    print("Seconds in all, and then less the client's own")
    print(f"{'':8}" + "".join(f"{engine:>22}" for engine in ENGINES))
    for task in job["only"] or TASKS:
        runs = [{engine: measure(engine, task, job) for engine in ENGINES} for _ in range(job["runs"])]
        best = [min((run[engine] for run in runs), key=lambda measured: measured["seconds"]) for engine in ENGINES]
        print(f"{task:8}" + "".join(f"{one['seconds']:14.3f}{one['waited']:8.3f}" for one in best), flush=True)
        for engine, theirs in zip(ENGINES[1:], best[1:], strict=True):
            differing = [name for name, answer in best[0]["answers"].items() if answer != theirs["answers"][name]]
            if differing:
                print(f"  {engine} answers otherwise: {', '.join(differing)}")


if __name__ == "__main__":
    main()
