"""Simulated people at a browser, who use Label Studio's screens as the guidelines say."""

import secrets

from playwright.sync_api import expect

PATIENCE_MS = 90_000

_BOX_OF_WORDS = """words => {
    const walker = document.createTreeWalker(document.querySelector('.lsf-htx-richtext'), NodeFilter.SHOW_TEXT);
    while (!walker.nextNode().data.includes(words));
    const range = document.createRange(), start = walker.currentNode.data.indexOf(words);
    range.setStart(walker.currentNode, start);
    range.setEnd(walker.currentNode, start + words.length);
    const boxes = [...range.getClientRects()];
    return [boxes[0], boxes.at(-1)].map(box => box.toJSON());
}"""


class BrowserUser:
    def __init__(self, browser, server, name):
        self._url = server.url
        self._context = browser.new_context(viewport={"width": 1400, "height": 640})
        self._context.set_default_timeout(PATIENCE_MS)
        self.page = self._context.new_page()
        self._context.request.get(server.invitation)
        form = {"email": f"{name}@example.com", "password": secrets.token_urlsafe(), "how_find_us": "Other"}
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
        expect(self.page.locator(".lsf-main-view").get_by_text(text).first).to_be_visible(timeout=PATIENCE_MS)

    def waits_for_span(self):
        self.page.locator(".lsf-htx-richtext .htx-highlight").first.wait_for()

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)

    def drag_over(self, words):
        first, last = self.page.evaluate(_BOX_OF_WORDS, words)
        self.page.mouse.move(first["left"] + 1, first["top"] + first["height"] / 2)
        self.page.mouse.down()
        self.page.mouse.move(last["right"] - 1, last["top"] + last["height"] / 2, steps=5)
        self.page.mouse.up()

    def type_in(self, box, text):
        self.page.locator(f"[name={box}]").fill(text)
        self.press("Enter")

    def submit(self):
        with self.page.expect_response(
            lambda reply: reply.request.method == "POST" and "/annotations" in reply.url
        ) as caught:
            self.press("Control+Enter")
        assert caught.value.ok

    def _csrf(self):
        return next(cookie["value"] for cookie in self._context.cookies() if cookie["name"] == "csrftoken")
