"""pyproject.toml against the imports. A package that only comes along with another one may vanish at any upgrade."""

import ast
import re
import sys
import tomllib
from importlib.metadata import packages_distributions
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
OURS = {"crawler", "tests", "benchmarks"}
# `compression` is in the standard library from Python 3.14.
STANDARD = {*sys.stdlib_module_names, "compression"}
NEVER_IMPORTED = {"asyncpg", "tzdata"}


def names(requirements):
    return {re.sub(r"[-_.]+", "-", re.match(r"[\w.-]+", requirement)[0]).lower() for requirement in requirements}


def declared(*extras):
    return names(PROJECT["dependencies"]).union(*(names(PROJECT["optional-dependencies"][extra]) for extra in extras))


def imported(*folders):
    """Each third-party module, with the packages that provide it."""
    modules = set()
    for file in (file for folder in folders for file in (ROOT / folder).rglob("*.py")):
        for node in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(node, ast.Import):
                modules |= {alias.name.partition(".")[0] for alias in node.names}
            elif isinstance(node, ast.ImportFrom) and not node.level:
                modules.add(node.module.partition(".")[0])
    # apache-airflow holds no module itself: it installs the packages that do.
    providers = packages_distributions() | {"airflow": ["apache-airflow"]}
    return {module: names(providers.get(module, [module])) for module in modules - STANDARD - OURS}


@pytest.fixture(scope="module")
def shipped():
    return imported("crawler", "dags", "deploy", "plugins")


def test_the_product_imports_only_declared_packages(shipped):
    allowed = declared("webharvest", "render")
    assert [module for module, packages in shipped.items() if not packages & allowed] == []


def test_tests_and_benchmarks_import_only_declared_packages():
    allowed = declared(*PROJECT["optional-dependencies"])
    assert [module for module, packages in imported("tests", "benchmarks").items() if not packages & allowed] == []


def test_every_required_package_is_used(shipped):
    assert declared().difference(*shipped.values()) == NEVER_IMPORTED
