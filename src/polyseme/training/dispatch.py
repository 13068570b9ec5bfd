"""One training run, from a recipe to a model."""

from pathlib import Path

from polyseme.base.errors import InputError
from polyseme.corpora.given import GivenRows
from polyseme.corpora.reading import corpus_format, corpus_path, format_of, labelled_files
from polyseme.disambiguator.settings import Running
from polyseme.formats.recognition import WORDNET_CORPORA, Format
from polyseme.languages import language_named
from polyseme.saved.parts import Parts
from polyseme.training.recipe import GLOSSES, PROTOTYPES, Recipe
from polyseme.training.review import Review
from polyseme.training.senses import CodeShards, code_here
from polyseme.training.sheets import train_on_sheets
from polyseme.training.token_labels import train_on_columns
from polyseme.training.wordnet import train_on_corpora
from polyseme.uses.labelled import read_sheets

_SHEET_OPTIONS = "--word-column --sense-column --text-column --encoding"


def train(
    recipe: Recipe,
    running: Running,
    *,
    rows: GivenRows | None = None,
    is_strict: bool = False,
    code_shards: CodeShards = code_here,
) -> tuple[Parts, Review | None]:
    """Train a model, with a review if it is of a user's examples. `rows` is a sheet in memory."""
    threads, device = running.threads, running.device or "cpu"
    if not (recipe.corpora or recipe.inventory or rows):
        raise InputError("Name a corpus or a sheet to learn from: polyseme train FILE -o DIR")
    if recipe.language:
        language_named(recipe.language)
    paths = {name: corpus_path(name) for name in recipe.corpora if name != GLOSSES}
    formats = {path: corpus_format(path, recipe.reading) for path in paths.values()}
    if Format.CONLLU in formats.values():
        if rows or len(paths) < len(recipe.corpora) or set(formats.values()) != {Format.CONLLU}:
            raise InputError(
                "CoNLL-U cannot be trained on together with other corpora. To learn parts of "
                "speech beside senses, give it as --treebank."
            )
        for unused in (f"--inventory --base {_SHEET_OPTIONS}", recipe.raw_text, recipe.prototypes):
            recipe.refuse(unused, "with CoNLL-U")
        return train_on_columns(recipe, paths, threads, device, code_shards), None
    recipe.refuse("--column", "without CoNLL-U")
    sheets = [path for path, found in formats.items() if found not in WORDNET_CORPORA]
    n_corpora = len(recipe.corpora) - len(sheets)
    inventory = recipe.inventory or ""
    is_wordnet = inventory == "wordnet" or (inventory != "" and Path(inventory).is_dir())
    if inventory and not is_wordnet:
        format_of(Path(inventory), recipe.reading)
        sheets.append(Path(inventory))
    sources: list[Path | GivenRows] = [file for path in sheets for file in labelled_files(path)]
    sources += [rows] if rows else []
    if sources and (n_corpora or is_wordnet):
        raise InputError(
            f"{sources[0]}: a sheet cannot be trained on together with WordNet or its corpora. "
            "To add its senses to WordNet's, give the sheet alone, with --base en-base."
        )
    if sources and recipe.method == PROTOTYPES:
        raise InputError(f"--method {PROTOTYPES} is for WordNet's senses, and not for a sheet.")
    if sources or (recipe.method != PROTOTYPES and (recipe.method or not recipe.prototypes.tune)):
        recipe.refuse(recipe.prototypes, f"without --method {PROTOTYPES}")
    if not sources:
        recipe.refuse(f"--base --language {_SHEET_OPTIONS}", "with WordNet's corpora")
        return train_on_corpora(recipe, paths, threads, device, code_shards), None
    recipe.refuse("--treebank --multiwords --max-weights --atoms-from", "with a sheet")
    if code_shards is not code_here:
        raise InputError("--ray cannot be used with a sheet, which one machine learns in seconds.")
    if recipe.base:
        settled = "--encoder --layers --precision --lemmatizer --method --atoms --penalty"
        recipe.refuse(settled, "with --base, which settles it")
    read = read_sheets(sources, recipe.reading, recipe.language, is_strict=is_strict)
    return train_on_sheets(recipe, read, threads, device)
