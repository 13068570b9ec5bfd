"""The pages that the questions write, in a browser."""

import bank_lines

import polyseme

KEYWORDS_ARE_IN_VIEW = (
    "return innerWidth <= 390 && document.documentElement.scrollWidth <= innerWidth"
    " && [...document.querySelectorAll('li b, .lines b')].map(b => b.getBoundingClientRect())"
    ".every(box => box.width && box.left >= 0 && box.right <= innerWidth)"
)


def test_keywords_show_on_a_phone_and_dots_are_reached_by_keyboard(page, en_small, tmp_path):
    opening = "As they said at length, and said again on more than one day of that long week: "
    rows = [{"text": opening + text} for text in list(bank_lines.SENSE_OF)[:8]]
    reports = {
        "lines": polyseme.concordance(rows, "bank", model=en_small),
        "search": polyseme.search(rows, "A river [bank].", model=en_small),
        "count": polyseme.count(rows, "bank", model=en_small),
    }
    for name, report in reports.items():
        report.save(path := tmp_path / f"{name}.html")
        page.open(path.as_uri(), 390)
        page.find("li b, .lines b", "bank")
        assert page.run(KEYWORDS_ARE_IN_VIEW), name
    page.press("TAB", "TAB")
    assert "[bank" in page.text(".use:focus text")
