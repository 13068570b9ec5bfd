"""The workbench as a process and as a server. Its page is in test_workbench_page.py."""

import re
import threading
from contextlib import suppress

import requests

ANN = {"author": {"annotator": "Ann"}}


def ask(address, route, headers=None, **body):
    return requests.post(f"{address}/project/{route}", json=ANN | body, headers=headers, timeout=90)


def upload(address, kind, name, content):
    query = {"name": name, "annotator": "Ann"}
    return requests.post(f"{address}/project/uploads/{kind}", content, params=query, timeout=90)


def test_a_kill_while_labelling_and_searching_loses_nothing(command, until, tiny, tmp_path):
    corpus, path, model = tmp_path / "long.txt", tmp_path / "p", ["-m", tiny.sheet_model]
    corpus.write_text("".join(f"We see {n} in the river bank.\n\n" for n in range(6000)))
    confirmed = []

    def keep_labelling(address):
        with suppress(requests.ConnectionError, requests.exceptions.ChunkedEncodingError):
            for line in range(1, 201):
                if ask(address, "words/1/label", lines=[line], label="unsure").ok:
                    confirmed.append(line)

    with command("annotate", path, corpus, "--words", "bank", *model) as running:
        until(lambda: ask(running.address, "overview").json()["words"][0]["lines"])
        labeller = threading.Thread(target=keep_labelling, args=[running.address])
        labeller.start()
        until(lambda: len(confirmed) > 3)
        running.process.kill()
        labeller.join()
    with command("annotate", path, *model) as running:
        until(lambda: ask(running.address, "overview").json()["words"][0]["lines"] == 6000)
        labelled = ask(running.address, "words/1/order", view="lines", filter="unsure").json()
    assert labelled["ids"] in (confirmed, [*confirmed, confirmed[-1] + 1])


def test_another_site_can_neither_read_nor_change_a_project(workbench):
    port = workbench.address.rpartition(":")[2]
    assert ask(workbench.address, "overview", {"Origin": workbench.address}).ok
    assert ask(workbench.address, "overview", {"Host": f"localhost:{port}"}).ok
    for headers in (
        {"Host": f"other.example:{port}", "Origin": f"http://other.example:{port}"},
        {"Host": "localhost.other.example"},
        {"Origin": "http://other.example"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site"},
    ):
        assert ask(workbench.address, "words", headers, words="bank").status_code == 403
        assert (
            requests.get(f"{workbench.address}/project/pulse", headers=headers).status_code == 403
        )
    assert workbench.project.every_word() == []
    assert (
        "frame-ancestors 'none'"
        in requests.get(workbench.address).headers["content-security-policy"]
    )


def test_any_other_address_demands_the_token(command, tiny, tmp_path):
    with command(
        "annotate", tmp_path / "p", "--host", "0.0.0.0", "-m", tiny.sheet_model
    ) as running:
        port, token = re.fullmatch(r"http://.+:(\d+)/\?token=(.{32})", running.address).groups()
        address, visitor = f"http://127.0.0.1:{port}", requests.Session()
        for path in ("/", "/?token=wrong", "/?token=é", "/health", "/project/pulse"):
            assert visitor.get(address + path).status_code == 401
        assert ask(address, "overview", {"Authorization": f"Bearer {token}"}).ok
        assert visitor.get(f"{address}/?token={token}").url == f"{address}/"
        assert visitor.get(f"{address}/project/pulse").ok
        assert visitor.get(f"{address}/health", headers={"Origin": "null"}).status_code == 403


def test_bad_uploads_and_requests_are_refused_by_name(workbench, until):
    address = workbench.address
    for kind, name, content, phrase in [
        ("file", "empty.txt", b" ", "empty.txt is empty"),
        ("file", "C:\\x\\cut.txt.gz", b"\x1f\x8b\x08\x00", "cut.txt.gz: damaged"),
        ("sheet", "../prose.txt", b"No columns here.", "prose.txt: a sheet with columns"),
    ]:
        assert upload(address, kind, name, content).json()["detail"].startswith(phrase)
    assert upload(address, "file", "a.txt", b"a" * 100_000_001).status_code == 413
    assert "plain name" in ask(address, "model", name="../elsewhere").json()["detail"]
    assert "nothing to save" in ask(address, "model", name="model").json()["detail"]
    assert ask(address, "words/7/rows", view="lines", ids=[1]).status_code == 422
    assert ask(address, "words?opened=another", words="bank").status_code == 409
    assert ask(address, "words", words=" , ").status_code == 422

    rows = b'{"text": "A bank."}\n' * 5000 + b"{broken\n"
    assert upload(address, "file", "late.jsonl", rows).ok
    ask(address, "words", words="cell")
    (unread,) = until(lambda: ask(address, "overview").json()["unread"])
    assert "late.jsonl, line 5001" in unread["message"]
    ask(address, "undo", undone=True, action=unread["action"])
    assert ask(address, "overview").json()["files"] == []


def test_the_readers_warnings_reach_the_page(workbench):
    sheet = "word,sense,text\nbank,a,The bank by the bank.\n"
    assert upload(workbench.address, "sheet", "my sheet.csv", sheet.encode()).ok
    (warning,) = ask(workbench.address, "overview").json()["warnings"]
    assert warning.startswith("my sheet.csv, row 2: 'bank' occurs more than once")


def test_nobody_is_sent_a_colleagues_label_or_a_suggestion_for_the_sample(workbench):
    workbench.fill()
    address, bob = workbench.address, {"author": {"annotator": "Bob"}}
    ask(address, "words/1/label", lines=[1], label="none")
    ask(address, "words/1/sample", size=5)
    sample = ask(address, "words/1/order", view="sample").json()["ids"]
    for view in ("lines", "second", "disputed"):
        first, *rest = ask(address, "words/1/rows", view=view, ids=[1, *sample], **bob).json()[
            "rows"
        ]
        assert (first["label"], bool(first["opinions"])) == (None, False)
        assert not any(row["suggestion"] or row["chances"] for row in rest)
    assert "none of these" not in ask(address, "history", length=9, **bob).text
    assert "none of these" in ask(address, "history", length=9).text


def test_a_second_opinion_is_blind_until_it_is_finished(workbench):
    workbench.fill()
    address, bob = workbench.address, {"author": {"annotator": "Bob"}}

    def shown():
        rows = ask(address, "words/1/rows", view="disputed", ids=[1], **bob).json()
        disputed = ask(address, "words/1/order", view="disputed", **bob).json()["ids"]
        figures = ask(address, "words/1/figures", **bob).json()
        return rows["about"]["counts"]["disputed"], disputed, rows["rows"][0]["opinions"], figures

    ask(address, "words/1/label", lines=[1, 2, 3], label="none")
    ask(address, "words/1/label", lines=[1], label="unsure", **bob)
    assert shown() == (0, [], [["Bob", "unsure"]], {"withheld": 2})
    ask(address, "words/1/finish", **bob)
    assert shown()[:3] == (1, [1], [["Ann", "none"], ["Bob", "unsure"]])
    ask(address, "words/1/label", lines=[2], label="none", **bob)
    assert shown()[3] == {"withheld": 1}
    ask(address, "words/1/label", lines=[3], label="none", **bob)
    assert shown()[3]["pairs"][0]["lines"] == 3
