"""Runs sqlglot on the job in a JSON file, and prints the seconds that the work took."""

import json
import sys
import time
from typing import TypedDict

import sqlglot
from sqlglot.optimizer.qualify import qualify
from sqlglot.schema import MappingSchema


class Job(TypedDict):
    task: str
    dialect: str
    schema: dict[str, dict[str, str]]
    queries: list[str]
    cpu: bool


def run(job: Job) -> float:
    dialect = job["dialect"]
    schema = MappingSchema(job["schema"], dialect=dialect)
    clock = time.process_time if job["cpu"] else time.perf_counter
    start = clock()
    for sql in job["queries"]:
        tree = sqlglot.parse_one(sql, dialect=dialect)
        tree = qualify(tree, schema=schema, dialect=dialect, validate_qualify_columns=False)
        if job["task"] == "lineage":
            trace_columns(tree, dialect)
    return clock() - start


def trace_columns(tree: sqlglot.Expression, dialect: str) -> None:
    from sqlglot.lineage import lineage
    from sqlglot.optimizer.scope import build_scope

    # One scope serves every column, which spares sqlglot from qualifying the query again.
    scope = build_scope(tree)
    for name in tree.named_selects:
        lineage(name, tree, dialect=dialect, scope=scope, trim_selects=False, copy=False)


with open(sys.argv[1], encoding="utf-8") as file:
    print(run(json.load(file)))
