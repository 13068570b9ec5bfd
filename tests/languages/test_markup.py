import pytest

from polyseme.base.text import plain_forms
from polyseme.languages.markup import is_language
from polyseme.languages.tokens import tokenize


@pytest.mark.parametrize(
    "form",
    [
        "example.org/bank/help", "news.example.co.uk", "ftp://host/bank", "bank@river.org", "@bank",
        "C:\\Program Files\\Temp\\log.txt", "\\\\server\\share", "/usr/bin/env", "~/bank",
        "../bank", "src/main.py", "minutes.doc", "REPORT.PDF", "max_pool_size", "os.path.join",
        "close()", "std::list", "`git pull`", "--force", "$HOME", "\\section", "&amp;", "&#160;",
        '<span class="a note">', "</p>", "<br/>", "<!-- a note -->", "<code>list all</code>", "[b]",
    ],
)  # fmt: skip
def test_what_is_no_language_is_one_token(form):
    assert [token.form for token in tokenize(f"See {form}, then go.")][1] == form
    assert not is_language(form)


@pytest.mark.parametrize(
    "text",
    [
        "and/or, he/she/they, 30 km/h, 12/05/2020",
        "It rained.The end came.it was wet",
        "<see the river> if a<b and c>d",
        "word(s) [sic] _stressed_ wait--what",
        "``quoted'' and `quoted' but don`t, isn`t",
        "U.S./U.K. e.g. R&D; $5.50 at 3:30",
    ],
)
def test_prose_that_looks_like_it_stays_prose(text):
    assert all(is_language(token.form) for token in tokenize(text))


@pytest.mark.parametrize(
    "joint", ["-\n", "-\r\n   ", "\u00ad\n", "\u200b", "\ufffe", "\x02", "\u200e", "\u200d"]
)
@pytest.mark.parametrize("halves", [("inter", "est"), ("за", "мок")])
def test_a_broken_word_is_one_token(halves, joint):
    assert plain_forms([token.form for token in tokenize(joint.join(halves))]) == ["".join(halves)]


def test_a_footnote_mark_is_no_part_of_its_word():
    forms = [token.form for token in tokenize("river¹ CO₂ studiesᵃ")]
    assert forms == ["river", "¹", "CO₂", "studies", "ᵃ"]
