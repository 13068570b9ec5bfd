import csv
import json
import re
from pathlib import Path
from xml.etree import ElementTree

import pytest

import polyseme
from polyseme.formats.writers.rows import write_rows


def shares(word, name):
    (sense,) = [sense for sense in word["senses"] if sense["name"] == name]
    return {share["group"]: share for share in sense["shares"]}


def test_count_gives_shares_rates_and_spread_by_group(cli, corpus):
    (bank,) = cli("count", corpus, "--words", "bank", "--by", "folder", "--json").json["words"]
    river = shares(bank, "bank.n.01")
    assert [(s["count"], s["uses"], s["documents"]) for s in river.values()] == [
        (6, 18, 6),
        (18, 18, 6),
    ]
    n_words = sum(len(file.read_text().split()) for file in (corpus / "new").iterdir())
    assert river["new"]["per_million"] == pytest.approx(6e6 / n_words)
    assert (
        river["new"]["interval"][0] < river["new"]["share"] == 1 / 3 < river["new"]["interval"][1]
    )
    assert "river" in bank["senses"][0]["collocates"]
    assert "the" not in bank["senses"][0]["collocates"]


@pytest.mark.parametrize(
    "output", ["all.jsonl", pytest.param("all.parquet", marks=pytest.mark.needs("pyarrow"))]
)
def test_count_of_stored_tags_is_that_of_the_texts(cli, corpus, output):
    cli("tag", corpus, "-o", output)
    options = ("--words", "bank,doctor", "--by", "file:decade", "--json")
    direct = cli("count", corpus, *options).json
    assert direct["groups"] == ["1900s", "1910s", "1920s", "2000s", "2010s", "2020s"]
    assert cli("count", output, *options).json == direct


def test_chosen_lines_give_the_rates_of_their_corpus_only_while_they_are_whole(cli, corpus):
    options = ("--by", "folder", "--json")
    direct = cli("count", corpus, "--words", "bank,river", *options).json
    cli("tag", corpus, "--words", "bank,river", "-o", "bank.jsonl")
    assert cli("count", "bank.jsonl", "--words", "bank,river", *options).json == direct
    cli("tag", "bank.jsonl", "--words", "bank", "-o", "bank.csv")
    Path("cut.jsonl").write_text("".join(Path("bank.jsonl").read_text().splitlines(True)[1:]))
    for lines in ("bank.csv", "cut.jsonl"):
        (bank,) = cli("count", lines, "--words", "bank", *options).json["words"]
        river = shares(bank, "bank.n.01")["old"]
        assert (river["count"], river["per_million"]) == (18, None)
    assert "may lack" in cli("count", "bank.jsonl", "--words", "doctor").err
    assert "may lack" not in cli("tag", "bank.jsonl", "--words", "bank.n").err


def test_there_are_no_rates_if_a_text_without_the_word_left_no_trace(cli, corpus):
    Path("other.txt").write_text("Nothing is here.")
    for text, output in ((corpus, "some.jsonl"), ("other.txt", "none.jsonl")):
        cli("tag", text, "--words", "bank", "-o", output)
    for files, has_rate in ((["some.jsonl"], True), (["some.jsonl", "none.jsonl"], False)):
        (bank,) = cli("count", *files, "--words", "bank", "--json").json["words"]
        assert bool(bank["senses"][0]["shares"][0]["per_million"]) == has_rate


def test_metadata_of_conllu_and_vertical_files_can_be_by(cli):
    words = ["The", "bank", "closed"]
    tokens = "".join(f"{n}\t{word}" + "\t_" * 8 + "\n" for n, word in enumerate(words, 1))
    Path("a.conllu").write_text("".join(f"# newdoc id = d{n}\n{tokens}\n" for n in (10, 9)))
    vertical = '<doc genre="{}">\n<s>\nThe\nbank\nclosed\n</s>\n</doc>\n'
    Path("a.vert").write_text(vertical.format("news") + vertical.format("law"))
    for file, by, groups in (
        ("a.conllu", "newdoc", ["d9", "d10"]),
        ("a.vert", "doc.genre", ["law", "news"]),
    ):
        assert cli("count", file, "--words", "bank", "--by", by, "--json").json["groups"] == groups


def test_induce_labels_each_row_in_order_and_its_sheet_trains(cli, uses):
    write_rows([*uses, {"word": "bank", "text": "It is not here."}], Path("uses.csv"))
    result = cli("induce", "uses.csv", "--format", "jsonl")
    *lines, unplaced = result.lines
    assert [line["text"] for line in lines] == [use["text"] for use in uses]
    pairs = {(u["truth"], line["targets"][0]["sense"]) for u, line in zip(uses, lines, strict=True)}
    assert len(pairs) == len(dict(pairs)) == len({sense for _, sense in pairs}) == 2
    assert unplaced["targets"] == []
    assert "row 32" in result.err
    cli("induce", "uses.csv", "-o", "senses.xlsx")
    mine = polyseme.train("senses.xlsx", encoder="en-small", skip_bad_rows=True)
    assert mine("The bank lent us money.").targets[0].sense == dict(pairs)["money"]


def test_a_cluster_has_its_nearest_listed_sense_or_is_flagged(en_small, uses, lines):
    senses = polyseme.induce(uses, model=en_small)["bank"].senses
    assert "bank.n.01" in [sense.nearest.name for sense in senses]
    assert not any(sense.is_new for sense in senses)
    assert all(sense.typical and sense.doubtful for sense in senses)
    for word in ("tweet", "flurble"):
        swapped = [{"word": word, "text": t.replace("tweet", word)} for t in lines["tweet"][:10]]
        answer = polyseme.induce(swapped, model=en_small)
        new = answer[word].senses[0]
        assert (new.is_new, new.nearest) == (True, None)
        assert {row["nearest"] for row in answer.rows() if row["sense"] == new.sense} == {None}


def test_with_no_words_induce_ranks_the_vocabulary_by_its_misfit(en_small, lines):
    texts = lines["tweet"][:12] + lines["doctor"][:24]
    answer = polyseme.induce([{"text": text} for text in texts], model=en_small)
    assert answer.words[0].word == "tweet"
    assert answer["tweet"].outside > answer["doctor"].outside


def test_compare_flags_the_word_that_changed_and_names_the_sense_gained(cli, corpus):
    words = ("--words", "doctor,walrus,bank", "--json")
    bank, doctor, walrus = cli("compare", corpus / "old", corpus / "new", *words).json["words"]
    assert (bank["word"], bank["uses"], bank["differs"], doctor["differs"]) == (
        "bank",
        36,
        True,
        False,
    )
    assert bank["change"] > doctor["change"]
    assert bank["q_value"] == pytest.approx(2 * bank["p_value"])
    (gained,) = [sense for sense in bank["senses"] if sense["trend"] == "gained"]
    assert (gained["count"], gained["typical"][0]["group"]) == (12, "new")
    assert (walrus["change"], walrus["p_value"], walrus["notes"]) == (
        None,
        None,
        ["It does not occur."],
    )


def test_with_no_words_compare_ranks_the_shared_vocabulary(en_small, corpus):
    answer = polyseme.compare(corpus, by="folder", groups="old,new", model=en_small)
    assert [word.word for word in answer] == ["bank", "doctor"]
    assert answer.groups == ["old", "new"]


def test_a_sheets_documents_are_shuffled_whole(en_small, uses):
    def chance(rows):
        return polyseme.compare(rows, by="truth", model=en_small).words[0].p_value

    assert chance(uses) < 0.001
    others = [
        {"word": "other", "text": "The other.", "truth": truth, "doc": f"{truth}{n}"}
        for truth in ("river", "money")
        for n in range(5)
    ]
    assert chance([use | {"doc": use["truth"]} for use in uses] + others) == 1


def test_a_group_of_three_or_of_one_repeated_line_gets_no_figure(en_small, uses):
    for few in (uses[:3], uses[:1] * 40):
        word = polyseme.compare(uses, few, model=en_small)["bank"]
        assert (word.change, word.p_value) == (None, None)
        assert "Too few uses" in " ".join(word.notes)
        assert [share.share for share in word.senses[0].shares][1] is None
    assert "Duplicate lines: 39" in word.notes[0]


def test_bad_questions_are_refused_by_name(cli, corpus):
    bank = (corpus, "--words", "bank")
    assert cli("count", *bank, "--by", "genre").refused("genre", "folder")
    assert cli("count", corpus).refused("--words")
    assert cli("count", *bank, "-o", "out.docx").refused("out.docx", ".html")
    assert cli("count", "-", "--words", "bank").refused("save it")
    assert cli("compare", *bank).refused("--by")
    assert cli("compare", *bank, "--by", "folder", "--groups", "old,mid").refused("mid")
    assert cli("compare", corpus / "old", "--words", "bank", "--by", "folder").refused("only 'old'")
    Path("bad.jsonl").write_text(
        json.dumps({"source": "a", "text": "bank", "start": 0, "targets": 1})
    )
    assert cli("count", "bad.jsonl").refused("bad.jsonl", "row 1")


def test_the_same_seed_gives_the_same_result(cli, corpus):
    first, again, other = (
        cli("compare", corpus, "--by", "folder", "--words", "doctor", "--json", "--seed", seed).json
        for seed in (1, 1, 2)
    )
    assert first == again
    assert first["words"][0]["p_value"] != other["words"][0]["p_value"]


@pytest.mark.parametrize("question", ["count", "induce", "compare"])
def test_a_page_is_self_contained_and_text_stays_text(cli, uses, question):
    hostile = "=1+1 <script>alert(1)</script> \x1b[2J $x$ "
    rows = [
        {"word": "bank", "text": hostile + use["text"], "year": 1990 + n % 3}
        for n, use in enumerate(uses)
    ]
    write_rows(rows, Path("uses.jsonl"))
    command = (question, "uses.jsonl", "--by", "year")
    assert cli(*command, "-o", "a.html", "-o", "a.svg", "-o", "a.csv").code == 0
    page = Path("a.html").read_text("utf-8")
    assert "over time" in page
    assert re.search(r"Corpus: uses\.jsonl.*Tagged by .*en-small", page)
    assert page.count('<g class="use" tabindex="0">') == len(uses)
    assert not re.search(r"<script|\x1b|\bsrc=|href=.[^#]", page)
    assert "bank" in "".join(ElementTree.parse("a.svg").getroot().itertext())
    with Path("a.csv").open(encoding="utf-8-sig", newline="") as table:
        assert not any(cell.startswith("=") for row in csv.reader(table) for cell in row)
    assert "█" in (shown := cli(*command).out)
    assert "\x1b" not in shown


@pytest.mark.needs("matplotlib", "pandas")
def test_results_become_frames_and_pictures(en_small, lines, tmp_path):
    import pandas
    from matplotlib.image import imread

    frame = pandas.DataFrame(
        {"text": lines["river"][:30], "part": [f"${n % 5}^$" for n in range(30)]}
    )
    counts = polyseme.count(frame, "bank", by="part", model=en_small)
    assert counts.to_frame().groupby("group")["count"].sum().tolist() == [6] * 5
    assert polyseme.count(frame["text"], "bank", model=en_small)["bank"].uses == 30
    counts.save(tmp_path / "a.png")
    assert len({*map(tuple, imread(tmp_path / "a.png")[::7, ::7].reshape(-1, 4))}) > 3
    with pytest.raises(TypeError, match="colour"):
        polyseme.count(frame, "bank", model=en_small, colour="red")


@pytest.mark.parametrize("typed", ["BANK", "bank.", "\uff42\uff41\uff4e\uff4b"])
@pytest.mark.parametrize("odd_row", [0, -1])
@pytest.mark.parametrize("question", [polyseme.count, polyseme.induce])
def test_a_headword_that_is_typed_another_way_is_the_same_word(
    en_small, uses, typed, odd_row, question
):
    rows = list(uses)
    rows[odd_row] = rows[odd_row] | {"word": typed}
    found = question(rows, model=en_small)
    assert [(word.word, word.uses) for word in found] == [("bank", len(uses))]
    assert found.to_dict() == question(uses, model=en_small).to_dict()


@pytest.mark.parametrize("question", [polyseme.count, polyseme.induce])
def test_a_sheet_with_only_its_header_is_said_to_have_no_rows(en_small, tmp_path, question):
    (tmp_path / "uses.csv").write_text("word,text,start,end\n")
    with pytest.raises(polyseme.InputError, match=r"uses\.csv: it has no rows"):
        question(tmp_path / "uses.csv", model=en_small)


@pytest.mark.usefixtures("encoder_of_multi")
def test_induce_needs_no_wordnet(tmp_path):
    lines = ["Mto huu una maji mengi.", "Tulivuka mto kwa mashua.", "Samaki wanaishi katika mto."]
    lines += ["Mto wa kitanda ni mweupe.", "Alinunua mto na blanketi."]
    (tmp_path / "a.txt").write_text(" ".join(lines), "utf-8")
    (word,) = polyseme.induce(tmp_path / "a.txt", "mto", model="multi", language="sw")
    assert sum(sense.count for sense in word.senses) == 5
    assert all(sense.is_new and sense.nearest is None for sense in word.senses)


@pytest.mark.usefixtures("encoder_of_multi")
def test_multi_induces_by_sense_and_not_by_case(tmp_path):
    food = ["Она мелко порезала лук для супа.", "Мы купили килограмм лука и моркови на рынке."]
    food += ["Повар пожарил мясо с луком.", "В жареном луке много масла."]
    arms = ["Охотник натянул лук и выпустил стрелу.", "Воин стрелял из лука во врага."]
    arms += ["Всадник был вооружён луком и стрелами.", "Тетива на луке стрелка лопнула."]
    (tmp_path / "a.txt").write_text(" ".join(food + arms), "utf-8")
    answer = polyseme.induce(tmp_path / "a.txt", "лук", model="multi", clusters=2)
    assert [row["form"] for row in answer.rows()] == ["лук", "лука", "луком", "луке"] * 2
    assert list(answer["лук"].labels) in ([0] * 4 + [1] * 4, [1] * 4 + [0] * 4)


def test_groups_with_no_order_get_no_direction(en_small, uses):
    word = polyseme.compare(uses, by="truth", model=en_small)["bank"]
    assert {(sense.trend, sense.more_in) for sense in word.senses} == {
        (None, ("money",)),
        (None, ("river",)),
    }
    ordered = polyseme.compare(uses, by="truth", groups="river,money", model=en_small)["bank"]
    assert {(s.trend, *s.more_in) for s in ordered.senses} == {
        ("gained", "money"),
        ("lost", "river"),
    }


def test_python_takes_the_commands_options_or_says_what_to_write(en_small, corpus, tmp_path):
    (path := tmp_path / "a.txt").write_text("the bank\nthe bank")
    counts = polyseme.count(path, "bank", input_format="lines", model=en_small)
    assert "2 documents" in counts.method
    with pytest.raises(polyseme.InputError, match="also an input"):
        counts.save(path)
    with pytest.raises(polyseme.InputError, match="words='port'"):
        polyseme.compare(corpus / "old", corpus / "new", "port")
