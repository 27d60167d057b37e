"""The built site in Chromium, served from a sub-path."""

import re
import shutil
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest
from bs4 import BeautifulSoup
from playwright.sync_api import sync_playwright

from fairnb.publish import site
from support import REPOSITORY, fairnb_command

pytestmark = pytest.mark.slow
BOOK = REPOSITORY / "book"
PAGES = sorted(
    path.relative_to(REPOSITORY).with_suffix(".html").as_posix()
    for path in [*BOOK.rglob("*.md"), *site.notebooks().values()]
)
RAW = re.compile(r"\\[a-z]{2,}|\\\(|\*\*|\]\(|\{(?:term|cite|download)|`|\|--|\bnan\b")
PROSE = """() => {
    const copy = document.querySelector("article").cloneNode(true);
    const notProse = copy.querySelectorAll("pre, code, .sig, mjx-container, script, style");
    notProse.forEach(node => node.remove());
    return copy.textContent;
}"""


class Quiet(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    out = tmp_path_factory.mktemp("site")
    result = fairnb_command("build", "--out", out)
    assert result.returncode == 0, result.stderr
    assert "Fitting" not in result.stderr
    return out


@pytest.fixture(scope="module")
def address(built):
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Quiet, directory=built)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/html/"
        server.shutdown()


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("Chromium is not installed")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.mark.parametrize("name", PAGES)
def test_a_page_is_clean_on_a_phone(browser, address, name):
    page, problems = browser.new_page(viewport={"width": 390, "height": 800}), []
    page.on("pageerror", lambda error: problems.append(error))
    page.on("console", lambda message: message.type == "error" and problems.append(message.text))
    page.route(
        lambda url: not url.startswith(address),
        lambda route: (problems.append(route.request.url), route.abort()),
    )
    page.goto(address + name)
    page.evaluate("window.MathJax?.startup?.promise.then(() => null)")
    page.evaluate("document.querySelectorAll('article details').forEach(d => d.open = true)")

    assert problems == []
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    for alt, width in page.evaluate("[...document.images].map(i => [i.alt, i.naturalWidth])"):
        assert width > 0
        assert " " in alt
        assert not alt.endswith(".png")
    assert RAW.findall(page.evaluate(PROSE)) == []
    outputs = " ".join(page.locator(".cell_output").all_text_contents())
    assert re.findall(r"Warning|Traceback|/tmp/|/home/|site-packages", outputs) == []
    assert str(REPOSITORY) not in outputs
    page.close()


def test_no_link_or_anchor_is_broken(built):
    pages = {
        path: BeautifulSoup(path.read_bytes(), "html.parser")
        for path in (built / "html" / name for name in PAGES)
    }
    ids = {path: {tag["id"] for tag in soup.select("[id]")} for path, soup in pages.items()}
    broken = []
    for path, soup in pages.items():
        for link in soup.select("a[href]"):
            url = urlsplit(link["href"])
            target = (path.parent / unquote(url.path)).resolve() if url.path else path
            lacks_anchor = url.fragment and unquote(url.fragment) not in ids.get(target, ())
            if not url.scheme and (not target.is_file() or lacks_anchor):
                broken.append((path.name, link["href"]))
    assert broken == []


def test_search_finds_dart(browser, address):
    page = browser.new_page()
    page.goto(f"{address}search.html?q=DART")
    assert "dropout" in page.locator("#search-results a[href*='chapters/dart']").first.inner_text()
    page.close()


def test_the_downloads_are_this_builds_and_equal_the_committed_ones(built):
    for name in ("scoreboard.csv", "runs.csv"):
        (offered,) = (built / "html" / "_downloads").rglob(name)
        assert offered.read_bytes() == (BOOK / "downloads" / name).read_bytes()
    offered = {path.name for path in (built / "html" / "_sources").rglob("*.ipynb")}
    assert offered == {Path(path).name for path in site.notebooks().values()}
