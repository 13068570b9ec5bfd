"""`--ask` in each command, against a loopback server that chooses the last sense."""

import csv
import json
import re
import subprocess
import sys
import threading
from pathlib import Path

import pytest

import polyseme
from benchmarks.chat_server import choosing, failing
from polyseme.second_opinion.revising import certainty

pytestmark = pytest.mark.needs("openai")

TEXTS = [
    "He drew the line and held the point.",
    "The river flooded.",
    "They run the place, and take a cut.",
    "She made a case for the change.",
]
BANKS = [f"Bank number {n} raised its rates." for n in range(12)]


def targets_of(documents):
    return [target for document in documents for target in document.targets]


@pytest.fixture(scope="module")
def ours(en_small):
    return targets_of(en_small.stream(TEXTS))


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "in").mkdir()
    for n, text in enumerate(TEXTS):
        (tmp_path / "in" / f"{n}.txt").write_text(text)
    return tmp_path / "in"


def written(folder):
    lines = (
        line for f in sorted(folder.glob("*.txt.jsonl")) for line in f.read_text().splitlines()
    )
    return [target for line in lines for target in json.loads(line)["targets"]]


def test_only_the_doubtful_words_are_sent_and_changed(en_small, ours, server, ask):
    revised = targets_of(en_small.stream(TEXTS, **ask))
    doubtful = [target.confidence < 0.7 and bool(target.alternatives) for target in ours]
    assert 0 < sum(doubtful) == len(server.requests) < len(ours)
    assert not any("flooded" in r.text and "⟦river⟧" in r.text for r in server.requests)
    for old, new, is_doubtful in zip(ours, revised, doubtful, strict=True):
        if not is_doubtful:
            assert new == old
            continue
        last = en_small.senses(old.lemma, old.pos)[-1]
        assert (new.sense, new.ili, new.decided_by) == (last.sense, last.ili, ask["ask"])
        assert old.sense in (new.sense, new.alternatives[0].sense)
    assert targets_of(en_small.stream(TEXTS, **ask)) == revised
    assert len(server.requests) == sum(doubtful)


def test_requests_run_side_by_side_within_the_limit_and_the_order_holds(en_small, server, ask):
    # The first goes alone, and the rest can only pass in threes.
    three, running, most = threading.Barrier(3, timeout=60), [], []

    def reply(request):
        running.append(request)
        most.append(len(running))
        if len(server.requests) > 1:
            three.wait()
        running.pop()
        return choosing(int(re.search(r"number (\d+)", request.text)[1]) + 1)

    server.reply = reply
    documents = en_small.stream(BANKS[:10] * 2, words="bank", ask_below=1, ask_parallel=3, **ask)
    senses = [listed.sense for listed in en_small.senses("bank", "NOUN")]
    assert [target.sense for target in targets_of(documents)] == senses * 2
    assert (len(server.requests), max(most)) == (10, 3)


@pytest.mark.parametrize("limit", [0, 3])
def test_a_limit_is_spent_on_the_most_doubtful_of_all_files(
    cli, en_small, ours, server, ask, flags, folder, limit
):
    wanted = sorted(sorted(range(len(ours)), key=lambda i: certainty(ours[i]))[:limit])
    in_python = [t.to_dict() for t in targets_of(en_small.stream(TEXTS, ask_limit=limit, **ask))]
    assert [i for i, target in enumerate(in_python) if target["decided_by"]] == wanted
    assert cli("tag", folder, "-f", "jsonl", "--ask-limit", limit, *flags).targets == in_python
    assert cli("tag", folder, "-o", "out/", "--ask-limit", limit, *flags).code == 0
    assert written(Path("out")) == json.loads(json.dumps(in_python))
    assert len(server.requests) == limit


@pytest.mark.parametrize(
    ("name", "content", "kind"),
    [
        ("a.csv", f'id,text\n1,"{TEXTS[0]} {TEXTS[2]}"\n2,{TEXTS[3]}\n', "jsonl"),
        ("a.vrt", "<s>\nHe\ndrew\nthe\nline\n</s>\n", "vertical"),
        ("a.conllu", "1\tRun\trun\tVERB\t_\t_\t0\troot\t_\t_\n\n", "conllu"),
        ("a.html", f"<title>T</title><p>{TEXTS[0]}", "csv"),
        ("a.txt", TEXTS[0], "kwic"),
        ("a.txt", TEXTS[0], "table"),
        ("a.txt", TEXTS[0], "html"),
    ],
)
def test_each_format_says_who_decided_with_a_limit_or_without(cli, flags, name, content, kind):
    Path(name).write_text(content)
    command = ["tag", name, "-f", kind, "--ask-below", 1, *flags]
    unlimited = cli(*command).out
    assert flags[1] in unlimited
    assert cli(*command, "--ask-limit", 1000).out == unlimited


@pytest.mark.parametrize("output", ["out.csv", "out/"])
def test_a_dry_run_sends_and_writes_nothing_and_foretells_the_run(
    cli, server, flags, folder, output
):
    (folder / "again.txt").write_text(TEXTS[0])
    said = cli("tag", folder, "-o", output, "--ask-dry-run", *flags).err
    assert not (server.requests or Path(output).exists())
    requests, tokens = re.search(r"get (\d+) requests, of about ([\d,]+) tokens", said).groups()
    assert cli("tag", folder, "-o", output, *flags).code == 0
    assert int(requests) == len(server.requests)
    words = sum(len(m["content"].split()) for r in server.requests for m in r.body["messages"])
    assert words < int(tokens.replace(",", "")) < 2.5 * words
    assert "get 0 requests" in cli("tag", folder, "--ask-dry-run", *flags).err


def test_a_folders_next_run_asks_what_failed(cli, server, flags, folder):
    answer = server.reply
    server.reply = lambda request: (
        failing(400) if "cut" in request.question["sentence"] else answer(request)
    )
    assert "0 failed" not in cli("tag", folder, "-o", "out/", *flags).err
    server.reply = answer
    assert "3 of 4 files are in out already" in cli("tag", folder, "-o", "out/", *flags).err
    assert all(t["decided_by"] or t["confidence"] >= 0.7 for t in written(Path("out")))
    assert cli("tag", folder, "-o", "out/").refused("other --ask")


def test_none_of_these_and_a_choice_outlast_min_confidence(en_small, server, ask):
    options = {"words": "line", "min_confidence": 1, "ask_below": 1, **ask}
    assert en_small(TEXTS[0], **options).targets[0].sense
    server.reply = lambda _: choosing("none")
    (none,) = en_small("He drew a line.", **options | {"min_confidence": 0}).targets
    assert (none.sense, none.decided_by) == (None, ask["ask"])
    assert len(none.alternatives) == len(en_small.senses("line", "NOUN"))


def test_a_sense_is_chosen_after_asking_and_a_sample_before(cli, server, flags):
    Path("banks.txt").write_text("\n\n".join(BANKS))
    command = ["tag", "banks.txt", "--words", "bank", "--ask-below", 1, "-f", "jsonl", *flags]
    assert len(cli(*command, "--sample", 3).targets) == len(server.requests) == 3
    assert len(cli(*command, "--sense", "bank.n.10").targets) == 12
    assert cli(*command, "--coarse", "supersenses").targets[0]["group"] != "noun.group"


def test_a_dictionary_whose_ids_repeat(server, ask, tmp_path):
    (dictionary := tmp_path / "dictionary.csv").write_text(
        "word,pos,sense,definition,examples\n"
        "seal,verb,1,to close tightly,\nseal,verb,2,to make final,\n"
        "seal,noun,1,a sea mammal,\nseal,noun,2,a stamp on wax,The king's seal hung from it.\n"
    )
    wsd = polyseme.load(inventory=dictionary, language="en")
    (target,) = wsd("The seal swam after the fish.", ask_below=1, **ask).targets
    assert (target.sense, target.definition) == ("2", "a stamp on wax")
    assert "king's seal" in server.requests[0].question["senses"]["2"]


def test_evaluate_scores_the_choices_and_signs_them(cli, en_small, ask, flags):
    rows = [{"word": "bank", "sense": "bank.n.10", "sentence": text} for text in BANKS[:4]]
    assert polyseme.evaluate(en_small, rows).f1 == 0
    for raw in (False, True):
        result = polyseme.evaluate(en_small, rows, raw=raw, ask_below=1, **ask)
        assert result.f1 == 1
        assert f"ask:{ask['ask']}|ask-below:1" in result.signature
    half = polyseme.evaluate(en_small, rows, ask_below=1, ask_limit=2, **ask)
    assert (half.f1, half.to_dict()["ask"]["changed"]) == (0.5, 2)


def test_count_and_a_scheme_follow_the_choices(cli, en_small, server, ask, flags):
    Path("banks.txt").write_text("It rained. " + " ".join(BANKS))
    Path("scheme.csv").write_text("sense,category\nbank.n.02,money\nbank.n.10,flight\n")
    sheet = [{"word": "bank", "sentence": f"It rained. {text}"} for text in BANKS[:2]]

    def counts(data, **options):
        table = polyseme.count(data, "bank", model=en_small, ask_below=1, **ask, **options)
        return {row["sense"]: row["count"] for row in table.rows() if row["count"]}

    assert counts("banks.txt", scheme="scheme.csv", ask_limit=5) == {"flight": 5, "money": 7}
    assert counts(sheet) == {"bank%1:04:00::": 2}
    assert all(r.question["sentence"].startswith("⟦Bank⟧ number") for r in server.requests)
    command = ["tag", "banks.txt", "--words", "bank", "--scheme", "scheme.csv", "-f", "jsonl"]
    assert {t["sense"] for t in cli(*command, "--ask-below", 1, *flags).targets} == {"flight"}


def test_a_model_that_learns_from_the_choices_says_so_and_asks_no_more(cli, server, flags):
    Path("banks.txt").write_text("\n\n".join(BANKS))
    cli("tag", "banks.txt", "--words", "bank", "--ask-below", 1, "-o", "lines.csv", *flags)
    with open("lines.csv", encoding="utf-8-sig") as stream:
        assert {row["decided_by"] for row in csv.DictReader(stream)} == {flags[1]}
    assert (
        "12 rows are model-labelled"
        in cli("train", "lines.csv", "--base", "en-small", "-o", "m").err
    )
    assert f"Model-labelled: 12 rows, by `{flags[1]}`" in Path("m/README.md").read_text()
    text = "Bank number 99 raised its rates."
    before, after = (
        cli("tag", "--text", text, "--words", "bank", "-m", model, "-f", "jsonl").targets[0]
        for model in ("en-small", "m")
    )
    assert after["decided_by"] is None
    chances = [
        {a["own_name"]: a["confidence"] for a in [t, *t["alternatives"]]} for t in (before, after)
    ]
    assert chances[1]["bank.n.10"] > 10 * chances[0]["bank.n.10"]
    assert len(server.requests) == 12


def test_without_ask_no_client_is_imported():
    program = (
        "import sys, polyseme; polyseme.load()('A bank.'); "
        "sys.exit(bool({'openai', 'polyseme.second_opinion.opinion'} & set(sys.modules)))"
    )
    assert subprocess.run([sys.executable, "-c", program]).returncode == 0


def test_stored_tags_that_are_withheld_still_offer_our_best_sense(en_small, server, ask, tmp_path):
    text, stored = tmp_path / "a.txt", tmp_path / "a.jsonl"
    text.write_text("She sat on the bank.")
    en_small.tag_files(text, stored)
    others = json.loads(stored.read_text())["targets"][-1]["alternatives"]
    polyseme.count(stored, "bank", model=en_small, min_confidence=1, ask_below=1, **ask)
    (request,) = server.requests
    assert len(request.question["senses"]) == len(others) + 1


def test_a_limit_leaves_each_row_of_a_table_on_one_line(en_small, ask, tmp_path, monkeypatch):
    monkeypatch.setattr("polyseme.second_opinion.opinion._TARGETS_SPOOLED_AT_ONCE", 2)
    table, output = tmp_path / "a.csv", tmp_path / "a.jsonl"
    table.write_text("text\n" + f"{TEXTS[0]} {TEXTS[3]}\n" * 2)
    en_small.tag_files(table, output, text_column="text", ask_limit=1, **ask)
    assert len(output.read_text().splitlines()) == 2
