"""The rules of the layout that import-linter cannot check."""

import ast
import re
from pathlib import Path

import pytest

import crawler
from crawler.config.bundled import bundled
from crawler.steps.order import STEPS

PACKAGE = Path(crawler.__file__).parent
NODES = {
    file.relative_to(PACKAGE).as_posix(): list(ast.walk(ast.parse(file.read_bytes()))) for file in PACKAGE.rglob("*.py")
}
QUERIES = {
    f"{file.stem}.{name}"
    for file in (bundled("sql") / "queries").glob("*.sql")
    for name in re.findall(r"^-- (\w+) --$", file.read_text(encoding="utf-8"), re.MULTILINE)
}


def test_steps_holds_the_tasks_and_nothing_else():
    found = {file.stem for file in (PACKAGE / "steps").glob("*.py")}
    assert found == {step.name for step in STEPS} | {"__init__", "order", "runner"}


def test_each_query_is_named_by_its_own_module_in_storage_and_by_no_other():
    named = {
        (node.value, file)
        for file, nodes in NODES.items()
        for node in nodes
        if isinstance(node, ast.Constant) and node.value in QUERIES
    }
    assert {query for query, _ in named} == QUERIES
    strays = {(query, file) for query, file in named if file != f"storage/{query.partition('.')[0]}.py"}
    assert {file for _, file in strays} == {"storage/db.py", "storage/locks.py"}
    assert all(query.startswith("session.") for query, _ in strays)


@pytest.mark.parametrize(
    ("attributes", "module"),
    [({"state", "cause", "closed_at"}, "lifecycle/transitions.py"), ({"due"}, "lifecycle/schedule.py")],
)
def test_one_module_writes(attributes, module):
    writers = {
        file
        for file, nodes in NODES.items()
        for node in nodes
        if isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store) and node.attr in attributes
        if not (isinstance(node.value, ast.Name) and node.value.id == "self")
    }
    assert writers == {module}


def test_no_step_asks_which_kind_of_source_a_site_has():
    askers = {
        file.partition("/")[0]
        for file, nodes in NODES.items()
        for node in nodes
        if isinstance(node, ast.Attribute) and node.attr in ("frontpage", "harvest")
    }
    assert askers <= {"config", "extraction", "sources", "authoring", "repair", "nutch"}
