import ast
from pathlib import Path

import gui_importer

SOURCE = Path(gui_importer.__file__).parent


def test_every_public_class_says_what_it_is():
    silent = [
        f"{path.relative_to(SOURCE)}: {node.name}"
        for path in SOURCE.rglob("*.py")
        if not path.is_relative_to(SOURCE / "sources")
        for node in ast.walk(ast.parse(path.read_text("utf-8")))
        if isinstance(node, ast.ClassDef) and not node.name.startswith("_") and not ast.get_docstring(node)
    ]
    assert silent == []
