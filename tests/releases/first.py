"""A program that uses all that the first release documented. It must never be edited to pass."""

import json
import subprocess
import sys

import polyseme

TEXT = "The bank raised its rates."
FIELDS = {
    *("start", "end", "text", "spans", "lemma", "pos", "sense", "synset", "name", "supersense"),
    *("synonyms", "definition", "confidence", "alternatives", "basis", "id"),
}

wsd = polyseme.load("en-small", threads=1, device="cpu")
assert isinstance(wsd, polyseme.Disambiguator) and wsd.name.startswith("en-small@")
document = wsd(text="She sat on the bank of the river.")
assert "bank.n.01" in [target.name for target in document.targets]
assert document.sentences[0].to_dict().keys() >= {"source", "text", "start", "targets"}
assert [d.text for d in wsd.stream(texts=[TEXT, "A plant."])] == [TEXT, "A plant."]

target = wsd.disambiguate(TEXT, 4, 8, lemma="bank", pos="NOUN")
assert target.sense == "bank%1:14:00::" and target.to_dict().keys() >= FIELDS
assert isinstance(target.alternatives[0], polyseme.Alternative)
why = wsd.explain(TEXT, 4, 8)
best, of_atoms = why.senses[0], sum(atom.contributions[0] for atom in why.atoms)
assert abs(of_atoms + best.prior + best.remainder - best.score) < 1e-4

wsd.save("copy")
assert polyseme.Disambiguator.load("copy", threads=1).disambiguate(TEXT, 4, 8).sense == target.sense
try:
    wsd.disambiguate(TEXT, 40, 44)
except polyseme.InputError as error:
    assert isinstance(error, polyseme.PolysemeError)
else:
    raise AssertionError("A span outside the text was taken.")

command = ["tag", "--text", TEXT, "--format", "jsonl", "--words", "bank", "--threads", "1"]
printed = subprocess.run(
    [sys.executable, "-m", "polyseme", *command], capture_output=True, check=True
)
assert json.loads(printed.stdout)["targets"][0]["sense"] == target.sense
