import pytest

from tests.support.clients.remote import Remote
from tests.support.repository import Repository


@pytest.fixture
def here(stack, user):
    return Repository(user, stack, "")


@pytest.fixture(params=["local", pytest.param("dialled in", marks=pytest.mark.real)])
def repo(request, stack, user):
    if request.param == "local":
        yield Repository(user, stack, "")
    else:
        with Remote(user) as remote:
            yield Repository(user, remote, remote.name)
