from contextlib import ExitStack

import pytest

from tests.support.stand_ins.services import SERVICES


def form_for(service, **more):
    # Away from OpenAI's own address, it is the route in the address that chooses Responses.
    route = "/responses" if type(service) is SERVICES["openai"] else ""
    return {"url": service.base_url + route, "name": service.model, "key": service.key, **more}


@pytest.fixture
def use(user):
    """Starts a service's stand-in, and makes it the user's model."""
    with ExitStack() as services:

        def use(name, form=(), **options):
            service = services.enter_context(SERVICES[name](**options))
            user.post("/settings/model", **form_for(service, **dict(form)))
            return service

        yield use
