"""All-words disambiguation: Table 1 and Figures 1 to 4."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from polyseme.base.files import write_text
from polyseme.classifiers.linear import LinearClassifier, Rows
from polyseme.experiments.berend2020 import paper
from polyseme.experiments.berend2020.corpora import EvaluationInstance
from polyseme.experiments.berend2020.features import Evidence, Features, VectorsAndCodes
from polyseme.experiments.berend2020.paper import DENSE, EVERYTHING, MIXES, SPARSE
from polyseme.experiments.berend2020.results import Record, outcome
from polyseme.finders.scorer import candidate_scores
from polyseme.formats.keys import key_line

Answers = list[str | None]

ABLATED = (DENSE, "dense-pmi", "sparse-centroid", "pmi", "ppmi", "npmi", SPARSE)


def semcor_alone(features: Features, n_labels: int) -> Record:
    """Figures 1 and 2, at one layer and number of atoms."""
    non_zeros = features.non_zeros()
    evidence = features.evidence("semcor", n_labels)
    questions, asked = _asked(features, "ALL")
    return {"non_zeros": non_zeros} | {
        method: _marked(
            questions, _answers(evidence.classifier(method), asked.read_by(method), questions)
        )
        for method in (DENSE, SPARSE)
    }


def every_mix(features: Features, n_labels: int, keys: Path | None) -> Record:
    """Figures 3 and 4. With a folder for `keys`, also the answers behind Table 1."""
    semcor = features.corpus("semcor")
    held_out = [question.row for question in semcor.questions]
    kept = features.evidence("semcor", n_labels, sorted(set(semcor.labelled) - set(held_out)))
    evidence = {"semcor": [kept, features.evidence("semcor", n_labels, held_out)]}
    evidence |= {name: [features.evidence(name, n_labels)] for name in ("glosses", "wngc")}
    questions, asked = _asked(features, "ALL")
    first_senses = [q.candidates[0].key if q.candidates else None for q in questions]
    record: Record = {"first_sense": _marked(questions, first_senses), "mixes": {}}
    for mix, names in MIXES.items():
        first, *others = (part for name in names for part in evidence[name])
        record["mixes"][mix] = {}
        for method in ABLATED if mix == EVERYTHING else (DENSE, SPARSE):
            answers = _answers(first.classifier(method, *others), asked.read_by(method), questions)
            record["mixes"][mix][method] = _marked(questions, answers)
            if keys and mix in paper.TABLE_1 and method in (DENSE, SPARSE):
                _write_answers(keys / f"ALL.{mix}.{method}.key", questions, answers)
    if keys and held_out:
        record["held_out"] = _held_out(
            features, kept, [*evidence["glosses"], *evidence["wngc"]], keys
        )
    return record


def _held_out(features: Features, kept: Evidence, others: list[Evidence], keys: Path) -> Record:
    """The best model, fitted without every tenth document of SemCor and asked about those."""
    questions, asked = _asked(features, "semcor")
    answers = _answers(kept.classifier(SPARSE, *others), asked.codes, questions)
    _write_answers(keys / f"held-out.{EVERYTHING}.{SPARSE}.key", questions, answers)
    _write_keys(keys / "held-out.gold.key", ((q.id, q.gold) for q in questions))
    return outcome([answer in q.gold for q, answer in zip(questions, answers, strict=True)])


def _asked(features: Features, name: str) -> tuple[list[EvaluationInstance], VectorsAndCodes]:
    questions = features.corpus(name).questions
    return questions, features.of(name, [question.row for question in questions])


def _answers(
    classifier: LinearClassifier, rows: Rows, questions: Sequence[EvaluationInstance]
) -> Answers:
    """Ties go to the earlier sense."""
    scores = candidate_scores(classifier, rows, [question.candidates for question in questions])
    return [
        question.candidates[own.argmax()].key if len(own) else None
        for question, own in zip(questions, scores, strict=True)
    ]


def _marked(questions: Sequence[EvaluationInstance], answers: Answers) -> Record:
    """Every instance of ALL has candidates and gets one answer, so accuracy is F1."""
    right = [answer in q.gold for q, answer in zip(questions, answers, strict=True)]
    by_set = {
        name: [hit for q, hit in zip(questions, right, strict=True) if q.id.startswith(f"{name}.")]
        for name in paper.TEST_SETS
    }
    scores = {name: sum(own) / len(own) for name, own in by_set.items() if own}
    return outcome(right) | {"by_dataset": scores}


def _write_answers(path: Path, questions: Sequence[EvaluationInstance], answers: Answers) -> None:
    _write_keys(path, ((q.id, [key]) for q, key in zip(questions, answers, strict=True) if key))


def _write_keys(path: Path, lines: Iterable[tuple[str, Sequence[str]]]) -> None:
    path.parent.mkdir(exist_ok=True)
    with write_text(path) as file:
        file.writelines(key_line(instance, keys) for instance, keys in lines if keys)
