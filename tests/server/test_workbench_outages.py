"""Typing on, in two tabs of a real browser, while the server hangs, stops and refuses."""

import pytest

SENSE_OF_KEY = {"1": 1, "2": 2, "3": 3, "n": "none", "u": "unsure"}


@pytest.fixture
def switch_tabs(page):
    """Goes to the other of two tabs."""
    driver, first = page.driver, page.driver.current_window_handle
    driver.switch_to.new_window("tab")
    second = driver.current_window_handle
    yield lambda: driver.switch_to.window(
        second if driver.current_window_handle == first else first
    )
    driver.switch_to.window(second)
    assert not page.run("return window.errors")
    driver.close()
    driver.switch_to.window(first)


def marked(page):
    script = "return [...document.querySelectorAll('.line:has(.unsaved)')].map(line => line.id)"
    return [int(id_.removeprefix("line-")) for id_ in page.run(script)]


def port_of(address):
    return int(address.rpartition(":")[2])


@pytest.mark.parametrize("page", ["chromium", "firefox"], indirect=True)
def test_every_label_ends_saved_on_its_line_or_marked(page, switch_tabs, unserved, serving, until):
    unserved.fill()
    project, meant = unserved.project, {}

    def type_on(first_line, keys):
        page.find(f"#line-{first_line}.current .kwic")
        page.press(*keys)
        meant.update((first_line + i, SENSE_OF_KEY[key]) for i, key in enumerate(keys))

    def wait_until_saved():
        until(lambda: project.word(1).labels.agreed == meant)

    with serving(unserved.app()) as address:
        for _ in "12":
            switch_tabs()
            page.open(f"{address}/#word=1&view=lines")
            page.find("#line-1.current .chip.suggested")
        # The server hangs for as long as the project is locked.
        with project.store.reading():
            type_on(1, "123nu1")
            until(lambda: marked(page) == [1, 2, 3, 4, 5, 6])
            page.find("#alerts", "Not saved yet: 6 labels")
            assert not page.texts(".chip.confirmed")
        type_on(7, "2")
        wait_until_saved()
        page.gone("#alerts > *")

    # It has stopped, and both tabs label line 8.
    type_on(8, "3")
    page.find("#alerts", "does not answer")
    switch_tabs()
    page.press(*["ARROW_DOWN"] * 7, "u")
    type_on(9, "12")
    with serving(unserved.app(), port_of(address)):
        page.find("#alerts", "changed in another tab")
        type_on(11, "n1")
        wait_until_saved()
        until(lambda: marked(page) == [8])
        page.driver.refresh()
        page.find("#alerts", "Refused: 1 label")
        page.click("#alerts button", "Show")
        page.find("#line-8.current .chip.unsaved", "unsure")
        page.find(".opinions", project.word(1).senses[3].name)
        assert project.word(1).labels.agreed == meant
        page.click(".refusal button", "Save mine")
        meant[8] = "unsure"
        wait_until_saved()

        # Each tab undoes its own last label, even after a reload.
        switch_tabs()
        page.gone("#alerts > *")
        page.press(*["ARROW_DOWN"] * 4)
        type_on(13, "2")
        wait_until_saved()
        switch_tabs()
        page.press("z")
        meant[8] = 3
        wait_until_saved()


def test_labels_outlive_their_tab_and_views_recover(page, unserved, serving, until):
    unserved.fill()
    with serving(unserved.app()) as address:
        page.open(f"{address}/#word=1&view=lines")
        page.find("#line-1.current .chip.suggested")
    page.press("n", "u")
    page.open("about:blank")
    with serving(unserved.app(), port_of(address)):
        page.open(address)
        until(lambda: unserved.project.word(1).labels.agreed == {1: "none", 2: "unsure"})
        page.find(".line.current .kwic")
    for view, *sign in [
        ("Figures", "#report", "Shares of the senses"),
        ("History", "#report", "none of these"),
        ("Map", "#map[data-dots='60']"),
    ]:
        page.click("#views button", view)
        page.find("#alerts", "does not answer")
        with serving(unserved.app(), port_of(address)):
            page.find(*sign)
            page.gone("#alerts > *")
