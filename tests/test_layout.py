"""Rules for the source tree that import-linter cannot hold."""

import ast
from collections import Counter, defaultdict

from tests.support import ROOT

SOURCES = sorted((ROOT / "ashcore").rglob("*.py"))


def test_no_private_class_name_is_defined_twice():
    places = defaultdict(list)
    for path in SOURCES:
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.ClassDef):
                places[node.name].append(path.relative_to(ROOT).as_posix())
    del places["Limits"]  # The manual shows both `analysis.search.Limits` and `story.Limits`.
    assert {name: paths for name, paths in places.items() if paths[1:]} == {}


def test_no_folder_but_the_chapters_has_more_than_fifteen_modules():
    sizes = Counter(path.parent for path in SOURCES if path.stem != "__init__")
    assert [folder.name for folder, size in sizes.items() if size > 15] == ["chapters"]
