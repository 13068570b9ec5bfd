"""How often `compare` finds p < 0.05: in random halves, and in halves that differ in their senses.

Each corpus is encoded once, and then dealt into halves again and again.
"""

import argparse
import lzma
import random
import re
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import replace

import usages

from polyseme.questions.comparison import compare_senses
from polyseme.questions.settings import Clustering
from polyseme.questions.sizes import Sizes
from polyseme.questions.study import Study
from polyseme.questions.survey import Survey, survey
from polyseme.uses.use import Use

ARTICLES, CHARACTERS, WORDS = 150, 4000, 100
RNG = random.Random(0)

Deal = Callable[[list[Use]], Iterable[tuple[Use, str]]]


def read(rows: list[usages.Use], model: str | None) -> Survey:
    study = Study.of({"model": model})
    return survey(study, study.sources(rows), points=True)


def report(title: str, whole: Survey, dealer: Callable[[], Deal], rounds: int) -> None:
    p_values = []
    for _ in range(rounds):
        deal = dealer()
        halves = replace(
            whole, groups=["A", "B"], sizes=Sizes(), is_ranked=False, words={}, totals=Counter()
        )
        for word, found in whole.words.items():
            halves.words[word] = [replace(u, group=g) for u, g in deal(found)]
            for use in halves.uses(word):
                halves.sizes.add(use.group, use.document, 0, 0, 0)
                halves.totals[word, use.group] += 1
        p_values += [
            w.p_value for w in compare_senses(halves, Clustering()) if w.p_value is not None
        ]
    below = sum(p < 0.05 for p in p_values) / len(p_values)
    print(f"{title}: {below:.1%} of {len(p_values)} tests", flush=True)


def by_document() -> Deal:
    sides: dict[object, str] = {}
    return lambda found: ((f, sides.setdefault(f.document, RNG.choice("AB"))) for f in found)


def by_sense(found: list[Use]) -> Iterable[tuple[Use, str]]:
    """Of equal numbers of the two commonest senses, a half gets 80% of one and 20% of the other."""
    commonest = Counter(use.metadata["gold"] for use in found).most_common(2)
    n = commonest[-1][1]
    for (sense, _), sides in zip(commonest, ("AB", "BA"), strict=False):
        own = [one for one in found if one.metadata["gold"] == sense]
        if len(commonest) == 2 and n >= 25:
            yield from ((f, sides[i < n / 5]) for i, f in enumerate(RNG.sample(own, n)))


def wikipedia(model: str | None) -> None:
    with lzma.open(usages.data("text/enwiki.txt.xz"), "rt", encoding="utf-8") as file:
        articles = re.findall(r"<doc .*?>(.*?)</doc>", file.read(8_000_000), re.DOTALL)
    whole = read([{"text": article[:CHARACTERS]} for article in articles[:ARTICLES]], model)
    commonest = sorted(whole.words, key=whole.total, reverse=True)[:WORDS]
    whole.words = {word: whole.words[word] for word in commonest}
    report("Wikipedia, random halves of its articles", whole, by_document, 8)


def senseval3(model: str | None) -> None:
    whole = read([use | {"doc": n} for n, use in enumerate(usages.senseval3("test.xz"))], model)
    report("Senseval-3's test set, random halves", whole, by_document, 16)
    report("Senseval-3's test set, halves that differ", whole, lambda: by_sense, 24)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", choices=("wikipedia", "senseval3"))
    parser.add_argument("--model")
    arguments = parser.parse_args()
    (wikipedia if arguments.corpus == "wikipedia" else senseval3)(arguments.model)
