"""Measure a model against gold senses, or its tagger against a treebank."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass
from functools import cache
from itertools import groupby, tee
from pathlib import Path
from typing import Any

from polyseme.base.errors import InputError
from polyseme.base.metrics import calibration_error, credit, score
from polyseme.base.progress import stage
from polyseme.base.results import Prediction, Revision, Tagged
from polyseme.base.text import UNTAGGED, Sentence, Target
from polyseme.base.words import word_key
from polyseme.corpora.given import GivenRows
from polyseme.corpora.gold import GoldSenses, synset_in
from polyseme.corpora.reading import (
    corpus_format,
    labelled_files,
    read_token_labels,
    read_treebank,
    read_with_senses,
)
from polyseme.disambiguator.coarse import ClassOf, classes
from polyseme.disambiguator.pipeline import Pipeline
from polyseme.disambiguator.predictions import spans_of
from polyseme.disambiguator.settings import Answering
from polyseme.encoders.pooling import in_batches, token_vectors
from polyseme.evaluation.signatures import signature
from polyseme.formats.columns import ReadOptions
from polyseme.formats.conllu import column_labels
from polyseme.formats.conllu_columns import ConlluColumn
from polyseme.formats.raganato import corpus_name
from polyseme.formats.recognition import WORDNET_CORPORA, Format
from polyseme.inventories import Sense
from polyseme.inventories.sense_keys import LETTER_OF_POS
from polyseme.languages.detection import detect_language
from polyseme.languages.neighbours import with_neighbours
from polyseme.languages.sentences import split_sentences
from polyseme.model import Disambiguator, pipeline_of
from polyseme.second_opinion import asking
from polyseme.second_opinion.settings import NO_ASKING, AskOptions
from polyseme.uses.labelled import labelled_uses, language_of, read_sheets
from polyseme.word_search.selection import EVERYTHING, Selection

Report = dict[str, Any]

LOSSES = ("span", "pos", "lemma", "sense")
_DATASET_PREFIX = re.compile(r"(.+?)\.d\d+\.")


@dataclass(frozen=True, slots=True)
class _Outcome:
    """`confidence` is given for ambiguous words alone; `loss` for wrong or missing answers."""

    dataset: str
    pos: str
    earned: float | None
    baseline: float | None
    confidence: float | None = None
    loss: str | None = None


def judge(
    wsd: Disambiguator,
    source: Path | GivenRows,
    options: ReadOptions,
    *,
    raw: bool = False,
    coarse: str | None = None,
    ask: AskOptions = NO_ASKING,
) -> Report:
    pipeline, path = pipeline_of(wsd), Path(str(source))
    found = corpus_format(source, options) if isinstance(source, Path) else Format.JSONL
    is_treebank = found is Format.CONLLU
    column, opinion = pipeline.parts.inventory.column, None
    if is_treebank and (raw or coarse or ask.ask):
        flag = "--raw" if raw else "--coarse" if coarse else "--ask"
        raise InputError(f"{path}: {flag} needs gold senses, and a treebank has none.")
    if column:
        outcomes = list(_judge_labels(wsd, path, ConlluColumn.named(column)))
    elif is_treebank:
        outcomes = list(_judge_tags(pipeline, _counted(lambda: read_treebank(path)), path))
    else:
        if found in WORDNET_CORPORA:
            corpus = _counted(lambda: read_with_senses(path))
        else:
            files = labelled_files(path) if source == path else [source]
            sheets = read_sheets(files, options, wsd.language)
            uses = labelled_uses(sheets, language_of(sheets, wsd.language))
            corpus = _counted(lambda: (use.sentence for use in uses if use.sentence))
        with asking(ask, pipeline.lexicons, coarse) as opinion:
            revise = opinion.revise if opinion else iter
            outcomes = list(_judge_senses(wsd, corpus, path, raw, coarse, revise))
    if not outcomes:
        raise InputError(f"{path}: it has no labelled words to evaluate on.")
    report = _summary(outcomes) | {
        "task": column or ("upos" if is_treebank else "senses"),
        "by_dataset": _breakdown(outcomes, lambda outcome: outcome.dataset),
        "by_pos": _breakdown(sorted(outcomes, key=lambda o: o.pos), lambda outcome: outcome.pos),
    }
    if rated := [(o.confidence, bool(o.earned)) for o in outcomes if o.confidence is not None]:
        report["calibration_error"] = calibration_error(*zip(*rated, strict=True))
    if raw:
        losses = Counter(outcome.loss for outcome in outcomes)
        report["loss"] = {kind: losses[kind] / len(outcomes) for kind in LOSSES}
    encoder = pipeline.encoder.settings
    settings: dict[str, object] = {
        "model": pipeline.name,
        "method": pipeline.parts.method,
        "encoder": Path(encoder.name).name,
        "layers": ",".join(map(str, encoder.layers or ())),
        "precision": encoder.precision,
        "lemmatizer": Path(encoder.lemmatizer).name if encoder.lemmatizer else None,
        "language": pipeline.loading.language,
        "inventory": pipeline.loading.inventory and Path(pipeline.loading.inventory).name,
        "guesses": None if pipeline.loading.guess else "none",
        "corpus": corpus_name(path),
        "coarse": coarse,
        "input": "raw" if raw else "gold",
    }
    if opinion:
        report["ask"] = opinion.tally.to_dict()
    if opinion and not ask.ask_dry_run:
        settings |= {"ask": ask.ask, "ask-below": ask.ask_below, "ask-limit": ask.ask_limit}
        settings["ask-failed"] = opinion.tally.failures.total() or None
    return report | {"signature": signature(settings)}


def _counted(read: Callable[[], Iterable[Sentence]]) -> Iterator[Sentence]:
    """Reads once to check the corpus and size the progress bar, then again to give it out."""
    with stage("Evaluating", sum(len(sentence.tokens) for sentence in read())) as advance:
        for batch in in_batches(read()):
            yield from batch
            advance(sum(len(sentence.tokens) for sentence in batch))


def _summary(outcomes: Sequence[_Outcome]) -> Report:
    summary = asdict(score([outcome.earned for outcome in outcomes]))
    baseline = score([outcome.baseline for outcome in outcomes])
    return summary | ({"first_sense": asdict(baseline)} if baseline.answered else {})


def _breakdown(outcomes: Iterable[_Outcome], group_of: Callable[[_Outcome], str]) -> Report:
    groups = defaultdict(list)
    for outcome in outcomes:
        groups[group_of(outcome)].append(outcome)
    return {name: _summary(members) for name, members in groups.items()}


def _judge_tags(
    pipeline: Pipeline, sentences: Iterable[Sentence], path: Path
) -> Iterator[_Outcome]:
    tagger = pipeline.lexicons.of().required_finder_factory().tagger
    for batch in in_batches(with_neighbours(sentences, pipeline.parts.context)):
        for sentence, vectors in zip(batch, token_vectors(pipeline.encoder, batch), strict=True):
            tags = tagger.tag(vectors, sentence.forms)
            for token, tag in zip(sentence.tokens, tags, strict=True):
                yield _Outcome(corpus_name(path), str(token.pos), float(tag.pos == token.pos), None)


def _judge_labels(wsd: Disambiguator, path: Path, column: ConlluColumn) -> Iterator[_Outcome]:
    sentences = _counted(lambda: (sentence for sentence, _ in read_token_labels(path, column)))
    for sentence, predictions in EVERYTHING.tag(pipeline_of(wsd), sentences):
        for label, found in zip(column_labels(sentence, column), predictions, strict=True):
            yield _Outcome(
                corpus_name(path), label, float(found.sense == label), None, found.confidence
            )


def _judge_senses(
    wsd: Disambiguator,
    corpus: Iterable[Sentence],
    path: Path,
    raw: bool,
    coarse: str | None,
    revise: Revision,
) -> Iterator[_Outcome]:
    @cache
    def marker(language: str | None) -> tuple[GoldSenses, ClassOf]:
        lexicon = pipeline_of(wsd).lexicons.of(language)
        class_of = classes(coarse, lexicon) if coarse else lambda sense: sense.key
        return GoldSenses(lexicon.inventory), class_of

    languages = set()
    selection = Selection.of(None, Answering(coarse=coarse))
    sentences, ahead = tee(sentence for sentence in corpus if sentence.tokens)
    if raw:
        tagged = _tag_as_raw(wsd, ahead, selection, revise)
    else:
        tagged = revise(selection.tag(pipeline_of(wsd), ahead))
    for sentence, (read, predictions) in zip(sentences, tagged, strict=True):
        shift, (gold, class_of) = sentence.start if raw else 0, marker(read.language)
        languages.add(read.language)
        for number, target in enumerate(sentence.targets or ()):
            senses = gold.of(target)
            start, end = (at - shift for at in spans_of(sentence, target.tokens)[0])
            if raw:
                near = [p for p in predictions if any(a < end and b > start for a, b in p.spans)]
                found = next((p for p in near if (p.start, p.end) == (start, end)), None)
            else:
                near, found = [], predictions[number]
            # Where the gold is a synset, a sense that was guessed or has another lemma may be it.
            right = {*map(class_of, senses), *filter(None, map(synset_in, target.gold))}
            earned = None
            if found and found.sense:
                earned = float(bool(right & {found.group or found.sense, synset_in(found.synset)}))
            pos = found.pos if found and target.pos == UNTAGGED else target.pos
            first = [class_of(sense) for sense in gold.inventory.senses(target.lemma, pos)[:1]]
            prefix = _DATASET_PREFIX.match(target.id or "")
            yield _Outcome(
                prefix[1] if prefix else corpus_name(path),
                pos,
                earned,
                credit(right, first),
                found.confidence if found and found.alternatives and not found.decided_by else None,
                None if earned else _loss(target, senses, found, bool(near)),
            )
    for language in languages:
        marker(language)[0].report(path, "so never right, unless guessed")


def _tag_as_raw(
    wsd: Disambiguator, sentences: Iterable[Sentence], selection: Selection, revise: Revision
) -> Iterator[Tagged]:
    """Each sentence's text is tagged by itself, and may be split further.

    Unless the model has a language, that is detected from the whole of its document.
    """

    def texts() -> Iterator[Sentence]:
        for _, group in groupby(sentences, lambda sentence: sentence.source):
            own = [sentence.text.replace("_", " ") for sentence in group]
            language = wsd.language or detect_language(" ".join(own))
            yield from (Sentence(text, (), language=language) for text in own)

    def split(whole: Sentence) -> Iterator[Sentence]:
        return split_sentences([whole.text], language=whole.language)

    for whole, tagged in selection.tag_documents(pipeline_of(wsd), texts(), split, revise):
        yield whole, [prediction for _, own in tagged for prediction in own]


def _loss(target: Target, gold: list[Sense], found: Prediction | None, is_overlapped: bool) -> str:
    """The first step that went wrong. A word that was taken for a function word is a POS error."""
    if found is None:
        return "span" if is_overlapped or "_" in target.lemma else "pos"
    if target.pos != UNTAGGED and LETTER_OF_POS.get(found.pos) != LETTER_OF_POS.get(target.pos):
        return "pos"
    if word_key(found.lemma) not in map(word_key, [target.lemma, *(sense.lemma for sense in gold)]):
        return "lemma"
    return "sense"
