"""The model card: what a model is, what it learned from, and how to rebuild it."""

from collections.abc import Iterator, Mapping, Sequence

from polyseme.encoders import EncoderSettings
from polyseme.resources.datasets import catalogue
from polyseme.training.recipe import ALL_WEIGHTS, GLOSSES, PROTOTYPES, PrototypeOptions, Recipe
from polyseme.training.review import Review
from polyseme.training.senses import HeldOutResult
from polyseme.training.sources import Counted


def encoder_line(encoder: EncoderSettings) -> str:
    revision = f" at commit {encoder.revision}" if encoder.revision else ""
    layers = ", ".join(map(str, encoder.layers or ()))
    how = f"{encoder.precision}, mean of layers {layers}" if layers else encoder.precision
    lemmas = (
        f" It reads what the lemmatizer `{encoder.lemmatizer}` gives." if encoder.lemmatizer else ""
    )
    return f"- Encoder: `{encoder.name}`{revision}, {how}.{lemmas}"


def _tuning_lines(options: PrototypeOptions) -> Iterator[str]:
    if options.tune == ALL_WEIGHTS:
        yield "- Fine-tuned whole, and stored in this model. The encoder's licence applies to it."
    elif options.tune:
        yield f"- Fine-tuned by differences of rank {options.tune}, which are stored in this model."
    if options.context:
        yield f"- It reads up to {options.context} words of each neighbouring sentence."
    if options.teacher:
        yield f"- Taught by `{options.teacher}`: it gave the sense vectors and labelled the text."


def sheet_card(
    recipe: Recipe,
    encoder: EncoderSettings,
    method: str,
    review: Review,
    labelled_by: Mapping[str, int],
) -> str:
    """It holds figures alone, and none of the user's sentences."""
    accuracy = "not measured" if review.accuracy is None else f"{review.accuracy:.1%}"
    base = f", on top of `{recipe.base}`, whose data and licences apply" if recipe.base else ""
    lines = [
        "# A polyseme model",
        "",
        f"It tags {len(review.words):,} word(s) with its maker's own senses{base}.",
        "",
        f"- Language: `{review.language}`.",
        f"- Method: `{method}`.",
        encoder_line(encoder),
        f"- Cross-validated accuracy on {review.n:,} examples: {accuracy}.",
        *(
            f"- Model-labelled: {n:,} rows, by `{model.replace('`', '')}`. On those, accuracy "
            "means agreement with that model."
            for model, n in labelled_by.items()
        ),
        "",
        "## Rebuilding",
        "",
        "```",
        recipe.command(),
        "```",
    ]
    return "\n".join(lines) + "\n"


def corpus_card(
    recipe: Recipe,
    encoder: EncoderSettings,
    sources: Sequence[Counted],
    raw_text: str | None,
    held_out: HeldOutResult | None,
) -> str:
    used = [
        None if recipe.column else "wordnet",
        *recipe.corpora,
        recipe.raw_text.treebank,
        recipe.raw_text.multiwords,
    ]
    datasets = [catalogue()[name] for name in dict.fromkeys(used) if name in catalogue()]
    fate = (
        "were never trained on" if recipe.method == PROTOTYPES else "then joined the training data"
    )
    calibration = (
        f"Calibrated on {held_out.n:,} ambiguous words held out from `{sources[0].name}`, which "
        f"{fate}. On them, accuracy was {held_out.accuracy:.1%} (first "
        f"sense: {held_out.first_sense:.1%}) and calibration error "
        f"{held_out.calibration_error:.3f}."
        if held_out
        else "Not calibrated: there were no labelled words to hold out."
    )
    if held_out and held_out.not_first is not None:
        calibration += f" Where the first sense is wrong, accuracy was {held_out.not_first:.1%}."
    lines = [
        "# A polyseme model",
        "",
        f"It gives every token a label from the CoNLL-U column `{recipe.column}`."
        if recipe.column
        else "It tags English words with WordNet 3.0 senses.",
        "",
        f"- Method: `{recipe.method}`.",
        encoder_line(encoder),
        *_tuning_lines(recipe.prototypes),
        f"- Confidence: {calibration}",
        *([f"- Raw text: {raw_text}"] if raw_text else []),
        "",
        "## Training data",
        "",
        "| Corpus | Tokens | Labelled examples |",
        "| --- | ---: | ---: |",
        *(f"| `{s.name}` | {s.n_tokens:,} | {s.n_examples:,} |" for s in sources),
        "",
        *([f"`{GLOSSES}` are WordNet's definitions.", ""] if GLOSSES in recipe.corpora else []),
        *(f"- `{d.name}`: {d.description}. Licence: {d.licence}." for d in datasets),
        "",
        "## Rebuilding",
        "",
        "```",
        *([f"polyseme data fetch {' '.join(d.name for d in datasets)}"] if datasets else []),
        recipe.command(),
        "```",
    ]
    return "\n".join(lines) + "\n"
