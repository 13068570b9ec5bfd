"""A small corpus in which each line's sense of "bank" is known, and projects made of it."""

from itertools import product

RIVER, MONEY = "bank%1:17:01::", "bank%1:14:00::"

_PEOPLE = ["The children", "Two anglers", "Our neighbours", "The students", "My parents"]
_ENDINGS = {
    RIVER: [
        "sat on the grassy bank of the river",
        "pulled the canoe up the muddy bank",
        "walked along the bank of the stream",
        "fished from the steep banks of the creek",
        "camped on the far bank of the Thames",
        "watched otters slide down the bank into the water",
    ],
    MONEY: [
        "asked the bank for a larger loan",
        "opened a savings account with the bank",
        "complained that the bank had raised its fees",
        "heard that several banks had cut interest rates",
        "owed the bank a great deal of money",
        "sued the bank over its mortgage charges",
    ],
}
SENSE_OF = {
    f"{who} {ending}.": sense
    for who, i, sense in product(_PEOPLE, range(6), _ENDINGS)
    for ending in [_ENDINGS[sense][i]]
}
OTHER = "The prisoner went back to his cell. Each cell has a nucleus. A red blood cell lacks one."
TEXT = "\n\n".join([*SENSE_OF, OTHER]) + "\n"


def write_corpus(path):
    path.write_text(TEXT, "utf-8")
    return path


def write_project(path, words="bank", origin="inventory", inventory=None):
    """With its corpus beside it."""
    from polyseme.annotation.actions import Author
    from polyseme.annotation.opening import open_project
    from polyseme.annotation.searching import Searcher
    from polyseme.annotation.sources import add_paths, add_words
    from polyseme.disambiguator.settings import Loading
    from polyseme.formats.columns import ReadOptions
    from polyseme.uses.sources import sources_of

    corpus = write_corpus(path.with_name("corpus.txt"))
    with open_project(path, Loading(threads=1, inventory=inventory)) as project:
        add_paths(project.store, Author("Ann"), sources_of([corpus], ReadOptions()))
        add_words(project.store, Author("Ann"), [words], origin)
        Searcher(project).search()
    return path


def truth(word):
    """The id of each line's right sense."""
    ids = {sense.key: id_ for id_, sense in word.senses.current.items()}
    return {id_: ids[SENSE_OF[word.lines[id_].text]] for id_ in word.lines.rows}
