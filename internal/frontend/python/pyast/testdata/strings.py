"""Print the strings that CPython's parser finds in each source of a JSON list on standard input."""

import ast
import json
import sys
import sysconfig
from pathlib import Path

LIBRARY = """argparse ast asyncio/tasks.py csv dataclasses difflib json/decoder.py logging/__init__.py pprint
shlex sqlite3/dump.py string.py subprocess textwrap tokenize traceback"""


def encode(value: str | bytes) -> bytes:
    return value if isinstance(value, bytes) else value.encode()


class Strings(ast.NodeVisitor):
    def __init__(self) -> None:
        self.found: list[str] = []

    def visit_Constant(self, node: ast.Constant) -> None:
        if isinstance(node.value, (str, bytes)):
            self.found.append(encode(node.value).hex())

    def visit_JoinedStr(self, node: ast.JoinedStr) -> None:
        text = b""
        for part in node.values:
            if isinstance(part, ast.FormattedValue):
                text += b"\0"
                self.visit(part.value)
            elif isinstance(part, ast.Constant):
                text += encode(part.value)
        self.found.append(text.hex())

    def visit_match_case(self, node: ast.match_case) -> None:
        """Patterns give no value to a variable that is followed."""
        for statement in node.body:
            self.visit(statement)


def read(source: str) -> dict[str, str | bool | list[str]]:
    try:
        tree = ast.parse(source)
    except (SyntaxError, ValueError):
        return {"Source": source, "Valid": False}
    strings = Strings()
    strings.visit(tree)
    return {"Source": source, "Valid": True, "Strings": sorted(strings.found)}


def library() -> list[str]:
    root = Path(sysconfig.get_path("stdlib"))
    paths = [root / Path(name).with_suffix(".py") for name in LIBRARY.split()]
    return [path.read_text(encoding="utf-8") for path in paths if path.exists()]


json.dump([read(source) for source in json.load(sys.stdin) or library()], sys.stdout)
