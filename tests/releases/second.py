"""A program that uses what the second release added. It must never be edited to pass."""

import csv
import pickle
from pathlib import Path

import polyseme

RIVER = [
    f"{who} sat on the muddy bank of the river." for who in ["I", "We", "You", "They", "He", "She"]
]
MONEY = [f"{who} asked the bank for a loan." for who in ["I", "We", "You", "They", "He", "She"]]
for name, lines in (("river", RIVER), ("money", MONEY)):
    Path(f"{name}.txt").write_text("\n\n".join(lines), "utf-8")

wsd = polyseme.load(None, language="en", inventory=None, guess=True, threads=1)
assert wsd.language == "en" and pickle.loads(pickle.dumps(wsd)).name == wsd.name
answering = {"min_confidence": 0.1, "min_fit": 0.01, "coarse": "supersenses"}
assert wsd(RIVER[0].split(), words=["bank"], **answering).targets[0].group == "noun.object"
assert [len(d.targets) for d in wsd.stream([RIVER[0], None], words="bank")] == [1, 0]
assert wsd.senses("bank", "NOUN", language="en")[0].definition.startswith("sloping land")
assert wsd.embed(MONEY[0], 12, 16).shape == wsd.embed_many([(MONEY[0], 12, 16)])[0].shape

reading = {"encoding": "utf-8", "input_format": "text"}
found = wsd.stream_files(["river.txt", "money.txt"], words="bank", senses="bank.n.01", **reading)
assert [sentence.metadata["file"] for sentence in found] == ["river.txt"] * 6
wsd.tag_files(paths="river.txt", output="a.csv", format="csv", words=["bank"], min_confidence=0.1)
with Path("a.csv").open(encoding="utf-8-sig", newline="") as sheet:
    assert [row["word"] for row in csv.DictReader(sheet)] == ["bank"] * 6

rows = [
    {"w": "bank", "s": sense, "quote": text}
    for sense, texts in (("river", RIVER), ("money", MONEY))
    for text in texts
]
columns = {"word_column": "w", "sense_column": "s", "text_column": "quote"}
mine = polyseme.train(rows, encoder="en-small", skip_bad_rows=True, seed=1, threads=1, **columns)
assert (mine.review.accuracy, mine.review.unused) == (1, [])
mine.save("mine", overwrite=True)
scores = polyseme.evaluate("mine", rows, raw=False, coarse=None, **columns)
assert isinstance(scores, polyseme.Evaluation) and "by_pos" in scores.to_dict()
assert (scores.f1, scores.precision, scores.recall, scores.n, scores.answered) == (1, 1, 1, 12, 12)

files = ["river.txt", "money.txt"]
lines = polyseme.concordance(files, "bank", model=wsd, sense="bank.n.01", sort="left", sample=4)
assert len(lines) == 4
counts = polyseme.count(files, words="bank", model=wsd, by="file", top=3, seed=1)
assert (counts.groups, counts["bank"].uses) == (["money", "river"], 12)
counts.save("counts.csv")
assert len(polyseme.induce(files, "bank", model=wsd, clusters=2)["bank"].senses) == 2
(word,) = polyseme.compare(*files, words="bank", model=wsd).to_dict()["words"]
assert word.keys() >= {"word", "change", "p_value", "q_value", "differs", "senses"}
