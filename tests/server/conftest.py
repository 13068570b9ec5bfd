import os
import re
import shutil
import subprocess
import sys
import threading
import time
from contextlib import closing, contextmanager
from dataclasses import dataclass

import bank_lines
import pytest

from polyseme.annotation.actions import Author
from polyseme.annotation.project import Project
from polyseme.annotation.searching import Searcher
from polyseme.annotation.sources import add_upload, add_words
from polyseme.annotation.store import Store
from polyseme.formats.columns import ReadOptions

PATIENCE = 90


@dataclass
class Running:
    process: subprocess.Popen
    address: str


@contextmanager
def _command(*arguments):
    pytest.importorskip("uvicorn")
    command = [sys.executable, "-m", "polyseme", *map(str, arguments), "--threads", "1"]
    command += [] if "--port" in command else ["--port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            found = (re.search(r"Serving at (\S+)", line) for line in process.stderr)
            yield Running(process, next(filter(None, found))[1])
        finally:
            process.terminate()
            assert "Traceback" not in process.communicate()[1]


@contextmanager
def _in_thread(app, port=0):
    """Quicker than the command, as the model is loaded already."""
    from polyseme.server.running import address_of, listen, server_for

    with listen("127.0.0.1", port) as listener:
        server = server_for(app)
        thread = threading.Thread(target=server.run, args=[[listener]])
        thread.start()
        try:
            yield address_of(listener)
        finally:
            server.should_exit = True
            thread.join()


@pytest.fixture(scope="session")
def command():
    return _command


@pytest.fixture(scope="session")
def serving():
    pytest.importorskip("uvicorn")
    return _in_thread


@pytest.fixture(scope="package")
def server(serving, en_small):
    from polyseme.server.routes import create_app

    with serving(create_app(en_small)) as address:
        yield address


@pytest.fixture(scope="package")
def cramped_server(tiny):
    options = ("--max-queue", 1, "--max-bytes", 60_000, "--allow-host", "proxy.test")
    with _command("serve", "-m", tiny.model, *options) as running:
        yield running.address


@dataclass
class Workbench:
    project: Project
    address: str = ""

    def fill(self):
        """With the 60 lines of "bank", which gets the id 1."""
        store, ann = self.project.store, Author("Ann")
        add_upload(store, ann, "corpus.txt", ReadOptions(), bank_lines.TEXT.encode())
        add_words(store, ann, ["bank"], "inventory")
        Searcher(self.project).search()

    def app(self):
        from polyseme.server.workbench import create_workbench

        return create_workbench(self.project, "Ann", None)


@pytest.fixture
def unserved(tmp_path, en_small):
    with closing(Store.create(tmp_path / "banks.polyseme", {})) as store:
        yield Workbench(Project(store, en_small))


@pytest.fixture
def workbench(serving, unserved):
    """An empty project, served."""
    with serving(unserved.app()) as unserved.address:
        yield unserved


def _until(condition):
    """The first true result."""
    deadline = time.monotonic() + PATIENCE
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never came about"
        time.sleep(0.05)
    return result


@pytest.fixture(scope="session")
def until():
    return _until


def _program(*names):
    return next(filter(None, map(shutil.which, names)), None) or pytest.skip(f"needs {names[0]}")


def _chromium(webdriver, downloads):
    options = webdriver.ChromeOptions()
    options.binary_location = _program("chromium", "chromium-browser")
    options.add_experimental_option("prefs", {"download.default_directory": str(downloads)})
    is_root = hasattr(os, "geteuid") and os.geteuid() == 0
    # The browser must not look up anything of its own accord.
    for flag in (
        *("--headless", "--disable-gpu", "--disable-quic", "--disable-component-update"),
        "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
        *["--no-sandbox"] * is_root,
    ):
        options.add_argument(flag)
    return webdriver.Chrome(options, webdriver.ChromeService(_program("chromedriver")))


def _firefox(webdriver, downloads):
    options = webdriver.FirefoxOptions()
    options.binary_location = _program("firefox-esr", "firefox")
    options.add_argument("-headless")
    for name, value in {
        "network.dns.disabled": True,
        "browser.download.folderList": 2,
        "browser.download.dir": str(downloads),
        "browser.download.alwaysOpenPanel": False,
    }.items():
        options.set_preference(name, value)
    return webdriver.Firefox(options, webdriver.FirefoxService(_program("geckodriver")))


class Page:
    """A browser's tab. Whatever is asked for is waited for."""

    def __init__(self, driver, downloads):
        self.driver, self._downloads = driver, downloads

    def open(self, address, width=1280):
        self.driver.set_window_size(width, 900)
        self.driver.get(address)
        self.run(
            "errors = []; onerror = onunhandledrejection = e => errors.push(`${e.reason ?? e}`)"
        )

    def run(self, script, *arguments):
        return self.driver.execute_script(script, *arguments)

    def texts(self, selector):
        return self.run(
            "return [...document.querySelectorAll(arguments[0])]"
            ".filter(node => node.checkVisibility()).map(node => node.textContent)",
            selector,
        )

    def find(self, selector, text=""):
        script = (
            "return [...document.querySelectorAll(arguments[0])]"
            ".find(node => node.checkVisibility() && node.textContent.includes(arguments[1]))"
        )
        try:
            return _until(lambda: self.run(script, selector, text))
        except AssertionError:
            shown = self.run("return [window.errors, document.body.innerText]")
            pytest.fail(f"no {selector} with {text!r} in {shown}")

    def text(self, selector, part=""):
        self.find(selector, part)
        return next((text for text in self.texts(selector) if part in text), "")

    def click(self, selector, text=""):
        self.find(selector, text).click()

    def fill(self, selector, text):
        script = (
            "arguments[0].value = arguments[1]; arguments[0].dispatchEvent(new Event(arguments[2]))"
        )
        node = self.find(selector)
        self.run(script, node, str(text), "change" if node.tag_name == "select" else "input")

    def press(self, *chords):
        """Each is a character, a name such as ENTER, or keys that are joined by "+"."""
        from selenium.webdriver import ActionChains, Keys

        actions = ActionChains(self.driver)
        for chord in chords:
            keys = [getattr(Keys, key, key) for key in re.split(r"(?<=.)\+", chord)]
            for key in keys:
                actions.key_down(key)
            for key in reversed(keys):
                actions.key_up(key)
        actions.perform()

    def drag(self, selector, *places):
        """Through places that are given as shares of the element's width and height."""
        from selenium.webdriver import ActionChains

        node, actions = self.find(selector), ActionChains(self.driver, duration=0)
        width, height = node.size["width"], node.size["height"]
        for i, (x, y) in enumerate(places):
            actions.move_to_element_with_offset(
                node, int((x - 0.5) * width), int((y - 0.5) * height)
            )
            if not i:
                actions.click_and_hold()
        actions.release().perform()

    def downloaded(self, name):
        path = self._downloads / name
        _until(
            lambda: path.exists() and path.stat().st_size and not [*self._downloads.glob("*.part")]
        )
        return path

    def gone(self, selector):
        _until(lambda: not self.texts(selector))


@pytest.fixture(scope="package")
def _browsers(tmp_path_factory):
    webdriver, started = pytest.importorskip("selenium.webdriver"), {}

    def browser(name):
        if name not in started:
            downloads = tmp_path_factory.mktemp(name)
            start = {"chromium": _chromium, "firefox": _firefox}[name]
            started[name] = start(webdriver, downloads), downloads
        return started[name]

    yield browser
    for driver, _ in started.values():
        driver.quit()


@pytest.fixture
def page(request, _browsers):
    """In Chromium, unless the test asks for others by indirect parameters."""
    driver, downloads = _browsers(getattr(request, "param", "chromium"))
    page = Page(driver, downloads)
    yield page
    errors = page.run("return window.errors")
    addresses = page.run("return performance.getEntriesByType('resource').map(it => it.name)")
    page.run("try { sessionStorage.clear(); localStorage.clear(); } catch {}")
    driver.get("about:blank")
    for file in downloads.iterdir():
        file.unlink()
    assert not errors
    assert all(address.startswith("http://127.0.0.1:") for address in addresses)
