"""The page in Chromium, behind a proxy and in another site's frame.

Their names are not loopback's and they have no TLS, so Chromium sends them no Sec-Fetch-Site.
"""

import contextlib
import http.server
import threading

from browser import Page
from harness import STATS_ONLY, free_port, sets, wait_for
from website import SMALL_PATTERN, EditableWebsite, Website

CAMERA = (*SMALL_PATTERN, *STATS_ONLY, *sets("source.fps=10"))

ASK = """
const [done] = arguments;
import(new URL("api.js", location.origin))
  .then((api) => api.ask("relearn"))
  .then(() => done(200), (error) => done(error.status));
"""


@contextlib.contextmanager
def serving(answer):
    """Gives its port. `answer(request, body)` gives a status, headers and a body."""

    class Handler(http.server.BaseHTTPRequestHandler):
        def reply(self):
            sent = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            status, headers, body = answer(self, sent or None)
            with contextlib.suppress(ConnectionError):
                self.send_response_only(status)
                for name, value in headers.items():
                    self.send_header(name, value)
                self.end_headers()
                self.wfile.write(body)

        do_GET = do_POST = reply  # noqa: N815

        def log_message(self, *_):
            pass

    with http.server.ThreadingHTTPServer(("127.0.0.1", free_port()), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server.server_port
        server.shutdown()


def test_the_page_edits_through_a_plain_proxy(browser, tmp_path):
    posted = []

    def forward(request, body):
        headers = dict(request.headers) | {"Host": "localhost"}
        if body:
            posted.append(headers)
        answer = site.get(request.path, request.command, body, **headers)
        return answer.status, answer.headers, answer.body

    with EditableWebsite(tmp_path, *CAMERA) as site, serving(forward) as port:
        Page(browser, f"http://porch.test:{port}/")
        assert browser.execute_async_script(ASK) == 200
        browser.get("about:blank")

        headers = posted[-1]
        assert "Sec-Fetch-Site" not in headers
        same_origin = {"Origin": headers["Origin"], "Host": "localhost"}
        assert site.ask("relearn", same_origin).status == 403
        assert site.ask("relearn", same_origin | {"Camstat-Token": "0" * 32}).status == 403
        assert site.get("/token", Authorization="").status == 401


def shows_the_page(browser, url):
    browser.get(url)  # this waits for the frame too
    browser.switch_to.frame(0)
    return bool(browser.find_elements("css selector", "#picture"))


def test_only_a_site_that_is_named_may_frame_the_page(browser, tmp_path):
    def card(*_):
        return 200, {"Content-Type": "text/html"}, f'<iframe src="{site.url}"></iframe>'.encode()

    with serving(card) as port:
        named = sets(f'http.frame_ancestors=["https://a.test", "http://hass.test:{port}"]')
        with Website(tmp_path, *CAMERA, *named) as site:
            site.wait_healthy()
            assert not shows_the_page(browser, f"http://other.test:{port}/")
            assert shows_the_page(browser, f"http://hass.test:{port}/")
            status = browser.find_element("css selector", "#status")
            wait_for(lambda: "Live" in status.get_attribute("textContent"), "the live page")
            browser.get("about:blank")
