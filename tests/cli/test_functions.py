"""Each command has a typed Python function with the same options, which writes the same bytes.

A new command is taken to have the function of its name, unless one of these tables says otherwise.
"""

import inspect
import json
from pathlib import Path

import pytest
import typer

import polyseme
from polyseme import Disambiguator
from polyseme.base.escaping import json_text
from polyseme.cli.app import _COMMANDS, _application

# These start a server, list or fetch things, or are groups of recipes that rebuild a model.
WITHOUT_A_FUNCTION = {"serve", "annotate", "languages", "data", "pretrain", "reproduce", "build"}
# A method's other options are those of `load`.
METHODS = {
    "tag": Disambiguator.tag_files,
    "senses": Disambiguator.senses,
    "explain": Disambiguator.explain,
}
# In Python, these are the result's `to_dict` and `save`.
SHOWING = {"json", "format", "output"}
ONLY_FLAGS = {"tag": {"ray", "workers", "shard_tokens"}, "explain": {"word", "text", "atoms"}}
ONLY_KEYWORDS = {"tag": {"senses"}, "train": {"skip_bad_rows"}, "explain": {"atoms"}}
COMPUTING = [name for name in _COMMANDS if name not in WITHOUT_A_FUNCTION]


def flags_of(name):
    """The default of each option, by the keyword that its long flag would be."""
    command = typer.main.get_command(_application([name])).commands[name]
    long = ((next((o for o in p.opts if o.startswith("--")), ""), p) for p in command.params)
    return {flag[2:].replace("-", "_"): p.default for flag, p in long if flag}


def parameters_of(name):
    functions = [polyseme.load, METHODS[name]] if name in METHODS else [getattr(polyseme, name)]
    return {n: p for f in functions for n, p in inspect.signature(f).parameters.items()}


@pytest.mark.parametrize("name", COMPUTING)
def test_a_commands_options_are_its_functions_keywords(name):
    flags, parameters = flags_of(name), parameters_of(name)
    keywords = {n for n, p in parameters.items() if p.kind is p.KEYWORD_ONLY}
    shared = flags.keys() - ONLY_FLAGS.get(name, set())
    assert shared - parameters.keys() - SHOWING == set()
    assert keywords - flags.keys() - ONLY_KEYWORDS.get(name, set()) == set()
    # With --ray the command's device is any GPU, so it has no default of its own.
    for keyword in (keywords & shared) - {"device"}:
        assert (parameters[keyword].default or None) == (flags[keyword] or None), keyword


def test_an_editor_can_show_every_keyword_and_nothing_internal_looks_public(en_small):
    functions = [
        own for name in polyseme.__all__ if inspect.isfunction(own := getattr(polyseme, name))
    ]
    members = [name for name in dir(en_small) if not name.startswith("_")]
    functions += [
        own for name in (*members, "__call__") if inspect.ismethod(own := getattr(en_small, name))
    ]
    for function in functions:
        for parameter in inspect.signature(function).parameters.values():
            assert parameter.kind is not parameter.VAR_KEYWORD, function
            assert parameter.annotation is not parameter.empty, function
    manual = (Path(__file__).parents[2] / "docs" / "python.md").read_text("utf-8")
    assert [name for name in members if f"`{name}" not in manual] == []
    with pytest.raises(TypeError, match=r"^train\(\) got an unexpected keyword argument 'encodr'"):
        polyseme.train([], encodr="en-small")


def typed(keywords):
    flags = ((f"--{name.replace('_', '-')}", value) for name, value in keywords.items())
    return [part for flag, value in flags for part in ([flag] if value is True else [flag, value])]


@pytest.mark.parametrize(
    ("source", "output", "keywords"),
    [
        ("notes.txt", "csv", {"words": "port,driver", "sort": "right", "sample": 3, "seed": 2}),
        ("notes.txt", "txt", {"words": "port", "format": "kwic", "window": 12}),
        ("stored.jsonl", "jsonl", {"words": "port"}),
        ("stored.jsonl", "csv", {"sense": "noun.person", "min_confidence": 0.5}),
    ],
)
def test_tag_writes_the_same_bytes(cli, examples, source, output, keywords):
    wsd = polyseme.load(threads=1)
    Path("notes.txt").write_bytes((examples / "notes.txt").read_bytes())
    wsd.tag_files("notes.txt", "stored.jsonl")
    assert cli("tag", source, "-o", f"a.{output}", *typed(keywords)).code == 0
    wsd.tag_files(source, f"b.{output}", **keywords)
    assert Path(f"a.{output}").read_bytes() == Path(f"b.{output}").read_bytes()
    assert "port" in (text := Path(f"b.{output}").read_text("utf-8")) or "person" in text
    assert "stored.jsonl" not in text


@pytest.mark.parametrize(
    ("name", "source", "output", "keywords"),
    [
        ("count", "notes.txt", "csv", {"words": "port"}),
        ("induce", "senses.csv", "csv", {"words": "port", "clusters": 2}),
        ("compare", "senses.csv", "json", {"words": "port", "by": "sense"}),
        ("lemmatize", "notes.txt", "txt", {"lemmatizer": "en", "words_only": True}),
        ("train", "glossary.csv", "model", {"encoder": "en-small"}),
    ],
)
def test_a_saved_result_has_the_commands_bytes(cli, examples, name, source, output, keywords):
    def content(path):
        return [file.read_bytes() for file in sorted(path.glob("*")) or [path]]

    assert cli(name, examples / source, "-o", f"a.{output}", *typed(keywords)).code == 0
    getattr(polyseme, name)(examples / source, **keywords).save(f"b.{output}")
    assert content(Path(f"a.{output}")) == content(Path(f"b.{output}"))


def test_scores_are_those_that_the_command_prints(cli, examples):
    Path("gold").write_text("a x\nb y\n")
    Path("system").write_text("a x\nb z\n")
    sheet = examples / "senses.csv"
    for result, command in [
        (polyseme.score("gold", "system", against="gold"), "score gold system --against gold"),
        (polyseme.crossval(sheet, method="mfs"), "crossval SHEET --method mfs"),
    ]:
        words = [sheet if word == "SHEET" else word for word in command.split()]
        assert cli(*words, "--json").out == json_text(result.to_dict(), indent=2) + "\n"
    assert polyseme.score("gold", "system").f1 == 0.5
    rows = [{"word": "bank", "sense": n % 2, "text": "A bank."} for n in range(10)]
    assert json.loads(json_text(polyseme.crossval(rows, method="mfs").to_dict()))["accuracy"] == 0.5


def test_lemmas_are_listed_and_never_replace_their_input(tmp_path):
    (path := tmp_path / "a.txt").write_text("The mice ran.")
    lemmas = polyseme.lemmatize(path, lemmatizer="en", words_only=True)
    assert list(lemmas) == [["the", "mouse", "run"]]
    with pytest.raises(polyseme.InputError, match="also an input"):
        lemmas.save(path)
    assert path.read_text() == "The mice ran."


def test_a_loaded_model_takes_no_options_of_loading(en_small, examples):
    with pytest.raises(polyseme.InputError, match=r"language= to polyseme\.load"):
        polyseme.evaluate(en_small, examples / "senses.csv", language="en")
    with pytest.raises(polyseme.InputError, match="read 'en', and not 'es'"):
        en_small("El banco.", language="es")


@pytest.mark.needs("pandas")
def test_a_concordance_can_be_embedded(en_small):
    text = "Nothing is here. We fished from the muddy bank."
    lines = polyseme.concordance([{"text": text}], "bank", model=en_small)
    expected = en_small.embed_many([(text, text.index("bank"), len(text) - 1)])
    assert (en_small.embed_many(lines.to_frame()) == expected).all()
    assert (en_small.embed_many(lines) == expected).all()
