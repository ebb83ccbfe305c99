import pytest

from tests.support.clients.phone import Phone
from tests.support.stack import Stack


@pytest.fixture(scope="package")
def real_stack(tmp_path_factory):
    """Whisper is told the projects' names, so what it hears must not depend on which other tests ran."""
    made = Stack(tmp_path_factory.mktemp("call"))
    made.project("shop")
    with made:
        yield made
        made.assert_no_crash()


@pytest.fixture
def project(stack):
    for file in (".agent-log", "go"):
        (stack.root / "shop" / file).unlink(missing_ok=True)
    return stack.root / "shop"


@pytest.fixture
def phone(user):
    return Phone(user)
