"""Cut a run of letters into a wordnet's words, where no segmenter has."""

from unicodedata import category

from polyseme.finders.multilingual.entries import Headwords


def word_edges(text: str, wordnet: Headwords) -> list[int]:
    """Of the fewest words that cover the most. Nearly any one character is a word, so none is."""
    # For the text from each position on: characters left over, words, and its first word's end.
    best: list[tuple[int, int, int | None]] = [(0, 0, None)] * (len(text) + 1)
    for start in reversed(range(len(text))):
        best[start] = (best[start + 1][0] + 1, best[start + 1][1], None)
        for end in range(start + 2, len(text) + 1):
            if not wordnet.begins_a_lemma(text[start:end]):
                break
            is_whole = end == len(text) or not category(text[end]).startswith("M")
            cost = (best[end][0], best[end][1] + 1)
            if is_whole and cost <= best[start][:2] and wordnet.has(text[start:end]):
                best[start] = (*cost, end)
    edges, start = [], 0
    while start < len(text):
        if word_end := best[start][2]:
            edges += [start, word_end]
        start = word_end or start + 1
    return edges
