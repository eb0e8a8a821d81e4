"""Simulated people at a browser, who use Label Studio's screens as the guidelines say."""

import secrets
from contextlib import contextmanager

from playwright.sync_api import expect

PATIENCE_MS = 90_000
LAPTOP = {"width": 1366, "height": 650}

_ENDS_OF_WORDS = """async words => {
    const passage = document.querySelector('.passage');
    await Promise.all(passage.getAnimations().map(animation => animation.finished));
    const boxAt = offset => {
        const walker = document.createTreeWalker(passage.querySelector('.lsf-htx-richtext'), NodeFilter.SHOW_TEXT);
        while (offset >= walker.nextNode().length) offset -= walker.currentNode.length;
        const range = document.createRange();
        range.setStart(walker.currentNode, offset);
        range.setEnd(walker.currentNode, offset + 1);
        return range.getBoundingClientRect().toJSON();
    };
    const start = passage.querySelector('.lsf-htx-richtext').textContent.indexOf(words);
    return [boxAt(start), boxAt(start + words.length - 1)];
}"""
_TINTED_WORDS_ARE = """words => words === [...document.querySelectorAll('.htx-highlight')]
    .filter(piece => !getComputedStyle(piece).backgroundColor.endsWith(', 0)'))
    .map(piece => piece.textContent).join('')"""


class BrowserUser:
    def __init__(self, browser, server, email):
        self._url = server.url
        self._context = browser.new_context(viewport=LAPTOP, ignore_https_errors=True)
        self._context.set_default_timeout(PATIENCE_MS)
        self.page = self._context.new_page()
        self._context.request.get(server.invitation)
        form = {"email": email, "password": secrets.token_urlsafe(), "how_find_us": "Other"}
        reply = self._context.request.post(
            server.invitation, form=form | {"csrfmiddlewaretoken": self._csrf()}, max_redirects=0
        )
        assert reply.status == 302

    def api(self, method, path, body=None):
        reply = self._context.request.fetch(
            self._url + path, method=method, data=body, headers={"X-CSRFToken": self._csrf()}
        )
        assert reply.ok, reply.text()
        return reply.json()

    def open(self, link):
        self.page.goto(link)
        instructions = self.page.get_by_text("Labeling Instructions")
        instructions.wait_for()
        self.page.get_by_label("Close modal").click()
        instructions.wait_for(state="detached")

    def sees(self, text):
        """Without scrolling."""
        expect(self.page.locator(".screen").get_by_text(text).first).to_be_in_viewport(timeout=PATIENCE_MS)

    def sees_marked(self, words):
        """These words are tinted and in view, and no others are tinted."""
        self.page.wait_for_function(_TINTED_WORDS_ARE, arg=words)
        if words:
            expect(self.page.locator(".htx-highlight").last).to_be_in_viewport(timeout=PATIENCE_MS)

    def can_click_submit(self):
        button = self.page.locator(".lsf-controls button").first
        expect(button).to_be_in_viewport(timeout=PATIENCE_MS)
        return button.is_enabled() and button.evaluate("button => getComputedStyle(button).pointerEvents") != "none"

    def go_back(self):
        self.page.get_by_role("button", name="Previous task").click()

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)

    def drag_over(self, words):
        first, last = self.page.evaluate(_ENDS_OF_WORDS, words)
        self.page.mouse.move(first["left"] + 1, first["top"] + first["height"] / 2)
        self.page.mouse.down()
        self.page.mouse.move(last["right"] - 1, last["top"] + last["height"] / 2, steps=5)
        self.page.mouse.up()

    def type_in(self, box, text):
        self.page.locator(f"[name={box}]").fill(text)
        self.press("Enter")

    def submit(self):
        """Submit or update, and wait for the screen that follows."""
        screen = self.page.locator(".screen").element_handle()
        with self.saving("/annotations"):
            self.press("Control+Enter")
        screen.wait_for_element_state("hidden")

    @contextmanager
    def saving(self, path):
        with self.page.expect_response(lambda reply: reply.request.method != "GET" and path in reply.url) as caught:
            yield
        assert caught.value.ok

    def _csrf(self):
        return next(cookie["value"] for cookie in self._context.cookies() if cookie["name"] == "csrftoken")
