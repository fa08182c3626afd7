"""In the download: imports all that gazelet takes from other packages, and prints what it cannot."""

import ast
import sys
from pathlib import Path

OWN = ("gazelet", "gazelet_firmware")
statements = {
    ast.unparse(node)
    for package in OWN
    for path in Path(sys._MEIPASS, package).rglob("*.py")
    if "boards" not in path.parts
    for node in ast.walk(ast.parse(path.read_bytes()))
    if isinstance(node, ast.Import | ast.ImportFrom) and not getattr(node, "level", 0)
}
for statement in sorted(statements):
    if (package := statement.split()[1].split(".")[0]) not in OWN:
        try:
            exec(statement, {})
        except ImportError:
            print(package)
