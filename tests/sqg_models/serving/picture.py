"""Takes the README's picture of `sqg serve` with the builtin: `python -m tests.sqg_models.serving.picture`."""

import shutil
from pathlib import Path

from playwright.sync_api import sync_playwright

from tests.sqg_models.serving.running import running_server

ROOT = Path(__file__).parents[3]


def photograph(tab, address):
    tab.goto(address)
    tab.locator("#files").set_input_files(ROOT / "sqg_data/demo/tide-mill.md")
    tab.get_by_label("Questions for each passage").fill("6")
    tab.get_by_role("button", name="Ask questions").click()
    tab.locator(".turn").first.wait_for(timeout=0)
    tab.locator("#stop").wait_for(state="hidden", timeout=0)
    tab.locator(".turn").nth(1).hover()
    card = tab.locator(".passage").first.bounding_box()
    area = {"x": 0, "y": 0, "width": tab.viewport_size["width"], "height": card["y"] + card["height"] + 15}
    tab.screenshot(path=ROOT / "docs/images/serve.png", clip=area, full_page=True)


if __name__ == "__main__":
    with running_server("builtin") as address, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        photograph(browser.new_page(viewport={"width": 1100, "height": 800}, device_scale_factor=1.5), address)
