import threading

from playwright.sync_api import expect

from tests.browser.conftest import send
from tests.support.stand_ins.model import Step
from tests.support.stand_ins.services import SERVICES


def test_a_preset_fills_the_form_and_a_saved_model_shows_at_once(visit):
    page = visit("/settings")
    page.get_by_role("button", name="Gemini", exact=True).click()
    expect(page.get_by_label("Address")).to_have_value("https://generativelanguage.googleapis.com/v1beta/openai")
    page.get_by_role("button", name="Ollama").click()
    expect(page.get_by_label("small model")).to_be_checked()
    expect(page.locator("#model")).to_contain_text("None is set")

    with SERVICES["ollama"]() as ollama:
        page.get_by_label("Address").fill(ollama.base_url)
        page.get_by_role("button", name="Test", exact=True).click()
        expect(page.locator("#model-result")).to_contain_text("called none")
        ollama.pass_the_trial()
        page.get_by_role("button", name="Test", exact=True).click()
        expect(page.locator("#model-result")).to_contain_text("called a tool and took its result")
    page.get_by_role("button", name="Save", exact=True).click()

    expect(page.locator("#model")).to_contain_text(f"In use: {ollama.model}")
    expect(page.locator("#model-result")).to_have_text("Saved.")
    expect(page.get_by_label("Address")).to_have_value(ollama.base_url)


def test_the_chat_shows_that_a_reply_is_on_its_way_also_after_a_reload(visit, model):
    model.on("a story", Step("Here it is.", gate=(gate := threading.Event())))
    page = visit()
    dots = page.locator(".answering")
    expect(dots).to_be_hidden()

    send(page, "Tell a story")
    expect(dots).to_be_visible()
    page.reload()
    expect(dots).to_be_visible()
    gate.set()

    expect(page.locator(".assistant")).to_contain_text("Here it is.")
    expect(dots).to_be_hidden()
