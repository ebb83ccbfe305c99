from playwright.sync_api import expect

from tests.support.client import script


def test_a_result_in_another_conversation_shows_a_sign_that_leads_there(visit, user, socket, project):
    socket.say("What is 2 + 2?")  # an empty conversation would be taken for the new one
    user.await_state(user.spawn(project, script(["wait"], ["say", "Should I also rotate the demo key?"])), "working")
    page = visit(user.post("/conversations/new").headers["Location"])
    sign = page.locator("#elsewhere")
    expect(sign).to_have_count(0)

    (project / "go").touch()

    expect(sign).to_contain_text("Atlas asks you")
    sign.get_by_role("link").first.click()
    expect(page.locator("#timeline")).to_contain_text("rotate the demo key?")
    expect(sign).to_have_count(0)
