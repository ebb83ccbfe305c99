"""Takes the README's picture, with real agents on the scripted model: `python -m bench.screenshot`."""

from playwright.sync_api import sync_playwright

from bench.measuring import scratch_stack
from tests.support.install import CHECKOUT
from tests.support.programs import chromium, real_agents
from tests.support.samples import shop
from tests.support.stand_ins.model import Step


def main():
    real_agents.install()
    with scratch_stack() as stack, sync_playwright() as playwright:
        shop.teach(stack.model, project := stack.project("shop", shop.FILES, commit=True))
        stack.model.on("the feed", Step("Looking at the feed. " * 200, pace=1))
        blog = stack.project("blog")
        stack.start().await_speech()
        user = stack.user("owner")
        user.post(f"/conversations/{user.socket().conversation}/rename", title="Friday's release")
        atlas = user.spawn(project, "Fix the login bug", provider="opencode")
        user.answer(user.request_of(atlas))
        user.request_of(atlas)
        user.spawn(blog, "Speed up the feed", provider="claude")
        user.wait(user.spawn(blog, provider="gemini"))
        page = chromium.launch(playwright).new_page(viewport={"width": 900, "height": 900}, device_scale_factor=1.5)
        page.goto(user.link())
        page.goto(f"{stack.url}/agents/{atlas}")
        page.get_by_role("button", name="Realtime voice").click()
        page.get_by_text("Speaking", exact=True).wait_for()
        page.wait_for_timeout(700)
        page.screenshot(path=CHECKOUT / "docs/screenshot.png")


if __name__ == "__main__":
    main()
