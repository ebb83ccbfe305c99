"""public_names.txt lists each module of 2bab6e9 with its public functions, classes and methods.

A parameter with `=` after it had a default.
"""

import inspect
import subprocess
import sys
from functools import reduce
from importlib import import_module
from pathlib import Path

import pytest

from chat.utils.moved import MOVED


def released():
    modules = {}
    for line in Path(__file__).with_name("public_names.txt").read_text().splitlines():
        if line.startswith(" "):
            modules[next(reversed(modules))].append(line.strip())
        else:
            modules[line] = []
    return modules


RELEASED = released()


def calls_of(parameters):
    """The fullest call by position, the fullest by name, and the shortest."""
    positional, _, keywords = f" {parameters}".partition(" *")
    only_by_position, _, either = positional.rpartition("/")
    first, middle, last = (
        [name for name in part.replace(",", " ").split() if not name.startswith("*")]
        for part in (only_by_position, either, keywords.partition(",")[2])
    )

    def by_name(names):
        return {name.rstrip("="): None for name in names}

    def required(names):
        return [name for name in names if not name.endswith("=")]

    yield first + middle, by_name(last)
    yield first, by_name(middle + last)
    yield required(first + middle), by_name(required(last))


def check_callable(found, declaration):
    parameters, _, kind = declaration.partition(")")
    function = inspect.unwrap(getattr(found, "__func__", found))
    signature = inspect.signature(function)
    for arguments, keywords in calls_of(parameters):
        bound = signature.bind(*arguments, **keywords).arguments
        misplaced = [name for name, value in bound.items() if isinstance(value, str) and value.rstrip("=") != name]
        assert not misplaced
    is_async = inspect.iscoroutinefunction(function) or inspect.isasyncgenfunction(function)
    assert is_async == (kind == " async")


@pytest.mark.parametrize("module", RELEASED)
def test_a_released_module_has_its_names_and_takes_the_same_calls(module):
    imported = import_module(module)

    for line in RELEASED[module]:
        name, _, declaration = line.partition("(")
        found = reduce(getattr, name.split("."), imported)
        assert not inspect.ismodule(found), name
        if declaration:
            try:
                check_callable(found, declaration)
            except (TypeError, AssertionError) as error:
                pytest.fail(f"{module}.{line}: {error}")


def test_a_changed_signature_is_noticed():
    check_callable(lambda text, cut=0, *, loud=False: None, "text, cut=)")
    for changed in (lambda text: None, lambda text, cut: None, lambda cut, text=0: None, lambda words, cut=0: None):
        with pytest.raises((TypeError, AssertionError)):
            check_callable(changed, "text, cut=)")


def test_an_old_path_gives_the_same_object_as_the_new_and_no_name_that_never_was():
    from agents.actions import stop_agent
    from agents.actions.lifecycle import stop_agent as moved

    assert stop_agent is moved
    assert set(MOVED) <= set(RELEASED)
    with pytest.raises(ImportError):
        from agents.errands import never_was  # noqa: F401


@pytest.mark.parametrize(
    "program",
    [
        "from agents.runner.clipping import clip",
        "from agents.runner.git import *; git",
        "import agents.runner.spool; agents.runner.spool.Spool",
        "from routing.instant import arithmetic",
        "from voicedev.runner import main",
        "from chat.speech.echo import *",
    ],
)
def test_an_old_path_works_as_a_programs_first_import_and_loads_no_django(program):
    subprocess.run([sys.executable, "-c", f"{program}; import sys; assert 'django' not in sys.modules"], check=True)
