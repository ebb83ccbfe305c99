import re

from django.contrib.auth.models import User

from chat.models import Preferences
from chat.rendering.markdown import render
from routing.actions.model_offer import offer_once


def test_the_offer_is_made_once_and_links_to_the_button_that_takes_it_up(user):
    owner = User.objects.get(username=user.name)

    path, anchor = re.search(r'href="(.+?)#(.+?)"', render(offer_once(owner))).groups()
    assert offer_once(owner) == ""

    from_there = user.http.get(path).text.split(f'id="{anchor}"')[1]
    action, provider = re.search(r'<button[^>]*hx-post="(.+?)" name="provider" value="(.+?)"', from_there).groups()
    user.post(action, provider=provider)
    assert Preferences.of(owner).model_name == f"agent:{provider}"


def test_a_user_who_has_a_model_gets_no_offer(user, model):
    assert offer_once(User.objects.get(username=user.name)) == ""


def test_a_message_can_link_to_no_other_page_of_ours():
    assert "href" not in render("[Settings](/settings) and [out](/settings#talk-through/../sign-out)")
