"""On the tagging page, any wrong answer can be corrected, and no correction is lost in silence."""

import csv
import http.client
from contextlib import closing

import pytest

import polyseme

TEXT = "She sat on the bank of the river."
in_both_browsers = pytest.mark.parametrize("page", ["chromium", "firefox"], indirect=True)


def retag(page, text):
    page.fill("#text", text)
    page.click("#submit")


def tag(page, address, text=TEXT):
    page.open(address)
    page.find("#about", "Model")
    retag(page, text)


def correct(page, form):
    """To the word's second sense, whose label is returned."""
    page.click(".word", form)
    page.press("2")
    return page.find(".checked", form).get_attribute("data-sense")


def downloaded(page):
    page.click("#downloads button", "CSV")
    return list(csv.DictReader(page.downloaded("senses.csv").read_text("utf-8-sig").splitlines()))


def confirmed(page):
    rows = [row for row in downloaded(page) if row["status"] == "confirmed"]
    return [(row["text"][int(row["start"]) : int(row["end"])], row["name"]) for row in rows]


def test_a_word_can_get_a_sense_of_any_part_of_speech_or_lemma(page, server):
    tag(page, server, "We saw Mr Baker in a hot dog suit, which he can wear.")
    wanted = {"saw": "saw.n.02", "Baker": "baker.n.02", "hot dog": "dog.n.04", "can": "can.n.01"}
    for form, name in wanted.items():
        page.click("#result [role=button]", form)
        page.run("others.open = true")
        page.click("#detail .choice", name)
    page.click(".word", "wear")
    page.click("#others summary")
    page.find("#others input").send_keys("put on\n")
    page.click("#other-senses .choice", "put_on.v.01")
    assert confirmed(page) == [
        ("saw", "saw.n.02"),
        ("Baker", "baker.n.02"),
        ("dog", "dog.n.04"),
        ("can", "can.n.01"),
        ("wear", "put_on.v.01"),
    ]


@in_both_browsers
def test_a_correction_outlasts_a_double_click_an_edit_and_its_tab(page, server):
    from selenium.webdriver import ActionChains

    tag(page, server)
    page.click(".word", "bank")
    ActionChains(page.driver).double_click(page.find("#senses li:nth-child(2) button")).perform()
    label = page.find(".checked").get_attribute("data-sense")
    page.fill("#text", edited := "The bank fell. He often sat on the bank of the river.")
    page.find("#edited", "has changed")
    page.click("#submit")
    page.find("#status", "1 correction stayed")
    page.driver.switch_to.new_window("tab")
    new = page.driver.current_window_handle
    page.driver.switch_to.window(next(tab for tab in page.driver.window_handles if tab != new))
    page.driver.close()
    page.driver.switch_to.window(new)
    page.open(server)
    assert page.find(".checked").get_attribute("data-sense") == label
    (row,) = [row for row in downloaded(page) if row["status"] == "confirmed"]
    assert (row["text"], row["start"], row["form"]) == (edited[15:], "20", "bank")


def test_a_correction_to_other_text_is_listed_and_downloaded_until_it_is_removed(page, server):
    tag(page, server)
    label = correct(page, "bank")
    retag(page, "Our bank lends money.")
    page.find(".word", "money")
    assert not page.texts(".checked")
    assert confirmed(page) == [("bank", label[2:])]
    page.click("#earlier summary", "1 correction")
    page.click("#earlier button", "Remove")
    assert page.text("#n-checked") == "0"


def test_the_file_agrees_with_the_screen_after_a_restart(page, serving, en_small, tiny):
    from polyseme.server.routes import create_app

    with serving(create_app(en_small)) as address:
        tag(page, address, TEXT + "\n" * 200)
        correct(page, "bank")
    shown = page.run("return [...document.querySelectorAll('.word')].map(it => it.dataset.sense)")
    page.click("#downloads button", "CSV")
    error = page.find("#status.error", "cannot be reached")
    assert page.run("return scrollY > 0 && arguments[0].getBoundingClientRect().top >= 0", error)
    with serving(create_app(polyseme.load(tiny.sheet_model)), int(address.rpartition(":")[2])):
        assert [row["name"] for row in downloaded(page)] == [s.lstrip("✓ ") for s in shown]


def test_storage_that_fails_is_said_and_guards_the_tab(page, server):
    tag(page, server)
    page.run("Storage.prototype.setItem = () => { throw new Error('full'); }")
    correct(page, "bank")
    page.find("#status.error", "Download them")
    assert not page.run("return dispatchEvent(new Event('beforeunload', {cancelable: true}))")
    page.click("#undo")
    assert not page.texts(".checked")


def test_a_vast_paste_and_another_language_are_said_on_the_page(page, server):
    tag(page, server, "Ella se sentó en el banco del parque con sus amigos.")
    page.find("#warning", "looks like Spanish")
    page.run("text.hidden = true; text.value = 'bank\\n'.repeat(1120000); text.oninput()")
    page.find("#status.error", "5,600,000 characters")
    page.run("text.value = ''")


def test_a_sense_that_wordnet_lacks_is_hinted_at(page, server):
    tag(page, server, "She posted a tweet on Twitter to her followers.")
    assert "--inventory modern" in page.text("#hint")


def test_content_words_lead_the_reasons_and_are_marked_in_the_text(page, server, en_small):
    text = "He went to the bank with his money, and she sat on the bank."
    cues = en_small.explain(text, 55, 59, atoms=False).cues
    assert cues[0].text in ("on", "the"), "the case needs a function word to weigh most"
    tag(page, server, text)
    page.find(".word")
    page.run("[...document.querySelectorAll('.word')].at(-1).click()")
    page.find("#cues li")
    listed = page.texts("#cues span > bdi")
    assert listed[0] in ("sat", "money", "bank", "went")
    assert sorted(page.texts(".cue")) == sorted(listed)
    page.click("#close")
    assert not page.texts(".cue")


def test_training_on_the_default_download_says_what_is_only_guessed(page, server, caplog):
    from polyseme.formats.columns import ReadOptions
    from polyseme.uses.labelled import read_sheets

    tag(page, server)
    correct(page, "bank")
    page.click("#downloads button", "CSV")
    read_sheets([page.downloaded("senses.csv")], ReadOptions())
    assert "2 row(s), such as" in caplog.text
    assert "own guesses" in caplog.text


@pytest.mark.parametrize(
    ("host", "status"), [("localhost:1", 200), ("Proxy.test:443", 200), ("other.test", 403)]
)
def test_serve_answers_only_at_its_own_names(cramped_server, host, status):
    with closing(http.client.HTTPConnection(cramped_server.removeprefix("http://"))) as connection:
        connection.request("GET", "/health", headers={"Host": host})
        assert connection.getresponse().status == status
