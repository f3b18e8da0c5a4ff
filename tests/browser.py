"""Reports in a real browser.

with open_page(folder / "report.html") as page:
    assert "AUC" in page.inner_text(".answer")
"""

import shutil
from contextlib import contextmanager

import pytest

WIDE, NARROW = {"width": 1200, "height": 900}, {"width": 380, "height": 800}


@contextmanager
def open_page(path):
    """Yield a playwright page, then check what every report must satisfy, on a wide and a narrow screen."""
    program = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)
    if program is None:
        pytest.skip("needs chromium on the PATH")
    from playwright.sync_api import sync_playwright

    address, problems = path.resolve().as_uri(), []
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=program) as browser:
        page = browser.new_page(viewport=WIDE, offline=True)
        page.on("pageerror", lambda error: problems.append(error))
        page.on("console", lambda message: message.type == "error" and problems.append(message.text))
        page.on("dialog", lambda dialog: (problems.append(dialog.message), dialog.dismiss()))
        page.on("request", lambda sent: sent.url == address or problems.append(f"requested {sent.url}"))
        page.goto(address)
        yield page

        assert page.evaluate("[...document.images].every(image => image.naturalWidth && image.alt)")
        for viewport in (WIDE, NARROW):
            page.set_viewport_size(viewport)
            assert page.evaluate("document.documentElement.scrollWidth") <= viewport["width"]
    assert not problems
