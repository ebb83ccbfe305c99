import os

import pytest

from tests.support import real_agents
from tests.support.stack import Stack


def missing(what):
    if os.environ.get("CI"):
        pytest.fail(f"{what} is missing, and CI must not skip it")
    pytest.skip(f"{what} is missing")


@pytest.fixture(scope="session")
def stack(tmp_path_factory):
    """Shared. Each test has its own user, who sees nothing of the others'."""
    with Stack(tmp_path_factory.mktemp("stack")) as running:
        yield running
        running.assert_no_crash()


@pytest.fixture
def own_stack(tmp_path):
    """Not yet started, for a test that changes its settings or kills its processes."""
    made = Stack(tmp_path / "stack", speech=False)
    yield made
    made.__exit__()


@pytest.fixture
def user(stack):
    yield (made := stack.user())
    made.leave()


@pytest.fixture
def socket(user):
    return user.socket()


@pytest.fixture
def project(stack):
    return stack.project()


@pytest.fixture
def model(stack, user):
    """The user's orchestrator has the scripted model."""
    user.use_model()
    stack.model.scripts.clear()
    stack.model.requests.clear()
    return stack.model


@pytest.fixture(scope="session")
def npm_packages():
    if not real_agents.install():
        missing("npm, which installs the real agents,")
    return real_agents.MODULES
