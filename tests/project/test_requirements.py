"""What the source imports is declared, and no later release can arrive untested."""

import ast
import sys
import tomllib
from importlib.metadata import packages_distributions

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from bin.check_python import NEWEST, OLDEST, dotted
from tests.support.install import CHECKOUT

OURS = {"voicedev", "routing", "agents", "chat"}
PROJECT = tomllib.loads((CHECKOUT / "pyproject.toml").read_text())["project"]
LINES = (CHECKOUT / "requirements.txt").read_text().splitlines()
REQUIRED = [Requirement(line) for line in LINES if line and not line.startswith("#")]


def imports_of(file):
    for node in ast.walk(ast.parse(file.read_text())):
        if isinstance(node, ast.Import):
            yield from (alias.name.partition(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and not node.level:
            yield node.module.partition(".")[0]


def is_declared(module, providers):
    names = {canonicalize_name(name) for name in providers.get(module, [])}
    # Others put plugins into twisted's folder, which does not make them twisted.
    if canonicalize_name(module) in names:
        names = {canonicalize_name(module)}
    return any(canonicalize_name(requirement.name) in names for requirement in REQUIRED)


def test_every_package_that_the_source_imports_is_declared():
    files = [file for package in OURS for file in (CHECKOUT / package).rglob("*.py")]
    imported = {module for file in files for module in imports_of(file)} - OURS - sys.stdlib_module_names
    providers = packages_distributions()

    assert {module for module in imported if not is_declared(module, providers)} == set()
    assert "django" in imported and not is_declared("ruff", providers)


def test_every_requirement_has_a_lower_and_an_upper_bound():
    for requirement in [*REQUIRED, *map(Requirement, PROJECT["optional-dependencies"]["postgres"])]:
        operators = {specifier.operator for specifier in requirement.specifier}
        assert operators >= {">=", "<"} or operators == {"=="}, requirement


def test_the_readme_and_the_wheel_name_the_pythons_that_setup_takes():
    assert f"Python {dotted(OLDEST)} to {dotted(NEWEST)}" in (CHECKOUT / "README.md").read_text()
    assert PROJECT["requires-python"] == f">={dotted(OLDEST)}"
