import shutil

import pytest

pytestmark = pytest.mark.needs("playwright")

TEXT = (
    "😀👩‍👩‍👧 <img src=x onerror=\"document.title='owned'\"> 𝒜.\nShe sat on the bank of the river."
)


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("needs Chromium")
    # The browser must not look up anything of its own accord.
    flags = ["--disable-quic", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=flags)


@pytest.fixture
def page(browser, server):
    page, addresses, errors = browser.new_page(), [], []
    page.on("request", lambda request: addresses.append(request.url))
    page.on("pageerror", lambda error: errors.append(error))
    page.goto(server)
    yield page
    assert all(address.startswith(server) for address in addresses)
    assert not errors
    page.close()


def test_markup_and_emoji_stay_text_and_keep_the_offsets(page, en_small):
    page.fill("#text", TEXT)
    page.click("#submit")
    page.locator(".word", has_text="bank").click()
    targets = [target for target in en_small(TEXT).targets if target.sense]
    assert page.locator("#result").text_content() == TEXT
    assert page.locator(".word").all_text_contents() == [target.text for target in targets]
    assert (page.locator("img").count(), page.title()) == (0, "polyseme")
    bank = targets[-2]
    assert f"{bank.confidence:.0%}bank.n.01" in page.locator("#senses li").first.text_content()
    atom = en_small.explain(TEXT, bank.start, bank.end).atoms[0]
    assert (
        f"atom {atom.atom} {atom.stands_for[0]}" in page.locator("#atoms li").first.text_content()
    )


def test_the_keyboard_alone_on_a_narrow_screen(page):
    page.set_viewport_size({"width": 320, "height": 640})
    for key in ("Tab", "Tab", "Control+a"):
        page.keyboard.press(key)
    page.keyboard.type("The bank lent money.")
    page.keyboard.press("Control+Enter")
    page.wait_for_selector(".word")
    for key in ("Tab", "Tab", "Enter"):
        page.keyboard.press(key)
    page.wait_for_selector("#atoms")
    assert page.locator("#detail h2").text_content().startswith("bank")
    assert page.evaluate("document.documentElement.scrollWidth") <= 320
    page.keyboard.press("ArrowRight")
    assert page.locator("#detail h2").text_content().startswith("lend")
    page.keyboard.press("Escape")
    assert page.locator("#detail").is_hidden()


def test_a_refusal_is_shown(page):
    page.fill("#text", "é" * 110_000)
    page.click("#submit")
    assert "Send the text in parts" in page.wait_for_selector("#status.error").text_content()


def test_the_html_output_shows_a_sense_on_hover(browser, cli, tiny):
    page = browser.new_page()
    page.set_content(
        cli("tag", "-t", "we see the river mud bank", "-m", tiny.sheet_model, "-f", "html").out
    )
    note = "mark => getComputedStyle(mark, '::after').content"
    assert page.locator("mark").evaluate(note) == "none"
    page.hover("mark")
    assert page.locator("mark").evaluate(note).startswith('"shore (')
