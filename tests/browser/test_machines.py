from playwright.sync_api import expect

from tests.support.clients.machine import Machine


def test_a_machine_is_revoked_and_removed_and_its_name_is_taken_until_then(visit, user):
    name = Machine(user).name
    page = visit("/machines", viewport={"width": 390, "height": 600})
    page.on("dialog", lambda question: question.accept())
    row, problem = page.locator("#machines li", has_text=name), page.locator(".page [role=alert]")
    page.get_by_label("A name that is easy to say").fill(name)
    page.get_by_role("button", name="Add", exact=True).click()
    expect(problem).to_contain_text("is taken")
    expect(problem).to_be_in_viewport(ratio=0.9)

    row.get_by_role("button", name="Revoke").click()
    row.get_by_role("button", name="Remove").click()
    expect(row).to_have_count(0)

    page.get_by_role("button", name="Add", exact=True).click()
    expect(page.locator("#added")).to_contain_text("VOICEDEV_TOKEN=")
    expect(problem).to_be_empty()
