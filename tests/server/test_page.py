"""The tagging page of `serve`, and the page that `tag --format html` writes."""

import csv

import pytest

import polyseme

TEXT = (
    "😀👩‍👩‍👧 <img src=x onerror=\"document.title='owned'\"> 𝒜.\nShe sat on the bank of the river."
)
in_both_browsers = pytest.mark.parametrize("page", ["chromium", "firefox"], indirect=True)


def tag(page, address, text, width=1280):
    page.open(address, width)
    page.find("#about", "Model")
    page.fill("#text", text)
    page.click("#submit")


def box(page, node):
    return page.run("return arguments[0].getBoundingClientRect().toJSON()", node)


def test_markup_and_emoji_stay_text_and_keep_the_offsets(page, server, en_small):
    tag(page, server, TEXT)
    page.click(".word", "bank")
    targets = en_small(TEXT).targets
    assert page.text("#result") == TEXT
    assert page.texts(".word") == [target.text for target in targets]
    assert (page.texts("img"), page.driver.title) == ([], "polyseme")
    assert f"{min(targets[-2].confidence, 0.99):.0%}bank.n.01" in page.text("#senses li")
    assert "river speaks for bank.n.01" in page.text("#cues li")
    assert "bank of the river" in page.text("#examples li")
    assert not page.texts("#atoms")
    page.click("summary", "atoms")
    atom = en_small.explain(TEXT, targets[-2].start, targets[-2].end).atoms[0]
    assert f"{atom.atom} {atom.stands_for[0]}" in page.text("#atoms li")


@in_both_browsers
def test_a_correction_survives_a_reload_and_is_downloaded(page, server, en_small):
    text = "=1+1 is a sum. She sat on the bank."
    tag(page, server, text)
    page.click(".word", "bank")
    page.press("2")
    other = en_small(text).targets[-1].alternatives[0]
    page.open(server)
    assert page.find(".word.checked").get_attribute("data-sense") == f"✓ {other.own_name}"
    page.click("#only-checked")
    page.click("#downloads button", "CSV")
    sheet = page.downloaded("senses.csv")
    (row,) = csv.DictReader(sheet.read_text("utf-8-sig").splitlines())
    assert (row["sense"], row["status"]) == (other.sense, "confirmed")
    assert row["text"][int(row["start"]) : int(row["end"])] == "bank"


def test_the_keyboard_alone_on_a_narrow_screen(page, server):
    page.open(server, 400)
    page.find("#about", "Model")
    page.press("TAB", "TAB", "CONTROL+a", *"The bank lent money.", "CONTROL+ENTER")
    page.find(".word")
    page.press("TAB", "TAB", "ENTER")
    page.find("#cues")
    assert page.text("#detail h2").startswith("bank")
    assert page.run("return detail.contains(document.activeElement)")
    assert page.run("return document.documentElement.scrollWidth <= innerWidth")
    assert box(page, page.find("#close"))["width"] >= 44
    assert page.run("detail.scrollTop = 99; return detail.scrollTop")
    page.press("ESCAPE", "ARROW_RIGHT")
    assert page.text("#detail h2").startswith("lend")
    assert page.run("return detail.scrollTop") == 0
    page.press("ESCAPE")
    assert not page.texts("#detail")


def test_only_the_word_that_one_stops_at_is_explained(page, server):
    tag(page, server, "The bank raised rates. " * 6)
    page.click(".word", "bank")
    page.find("#cues")
    page.run(
        "performance.clearResourceTimings(); for (let i = 0; i < 12; i++) document.activeElement"
        ".dispatchEvent(new KeyboardEvent('keydown', {key: 'ArrowRight', bubbles: true}));"
        "window.sign = document.querySelector('#why .working') !== null"
    )
    page.find("#cues")
    assert page.run("return [sign, performance.getEntriesByType('resource').length]") == [True, 1]


def test_every_word_answers_a_click(page, server):
    tag(page, server, "The glorfindex had a photosynthesis.")
    page.click(".word", "glorfindex")
    page.find("#detail", "The inventory has no senses for “glorfindex”")
    page.click(".word", "photosynthesis")
    assert "only sense" in page.text("#senses")


def test_text_keeps_its_order_and_its_punctuation(page, server):
    tag(page, server, "שלום the plant's roots reached the institution, and grew.")
    plant, roots, institution = (page.find(".word", w) for w in ("plant", "roots", "institution"))
    assert box(page, plant)["left"] < box(page, roots)["left"] < box(page, institution)["left"]
    first_letter = "const r = new Range(); r.selectNode(result.firstChild.firstChild); return r"
    top = page.run(f"{first_letter}.getBoundingClientRect().top")
    assert abs(top - box(page, plant)["top"]) < 4
    assert {"plant's", "institution,"} <= set(page.texts(".unit"))


def test_each_refusal_says_what_to_do_and_clears_the_old_result(page, server):
    tag(page, server, "The bank.")
    page.find(".word")
    for text, advice in [("é" * 110_000, "110,000 characters"), (" ", "Type or paste")]:
        page.fill("#text", text)
        page.click("#submit")
        page.find("#status.error", advice)
        assert not page.texts(".word")


def test_an_own_model_is_named_with_its_words(page, serving, tiny):
    from polyseme.server.routes import create_app

    with serving(create_app(polyseme.load(tiny.sheet_model))) as address:
        page.open(address)
        page.find("#about", "sheet-model knows only bank")
        page.click("#submit")
        page.click(".word", "bank")
        page.find("#why h3")
        assert page.text("#detail h2").strip() == "bank"
        assert "atom" not in page.text("#detail")


def test_the_html_output_shows_each_words_own_sense_beside_it(page, cli, tmp_path):
    from selenium.webdriver import ActionChains

    file = tmp_path / "senses.html"
    file.write_text(cli("tag", "-t", "We saw the river\nbank.", "-f", "html").out, "utf-8")
    page.open(file.as_uri())
    river, bank = page.find("mark", "river"), page.find("mark", "bank")
    note = "return getComputedStyle(arguments[0], '::after').content"
    assert page.run(note, river) == "none"
    bank.click()
    ActionChains(page.driver).move_to_element(river).perform()
    assert (page.run(note, river)[:6], page.run(note, bank)) == ('"river', "none")
    assert box(page, bank)["top"] > box(page, river)["top"]
