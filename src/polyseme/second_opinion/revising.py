"""Which answers are doubtful, and what one looks like once a language model has chosen."""

from dataclasses import asdict, dataclass, fields, replace

from polyseme.base.results import Alternative, Prediction
from polyseme.disambiguator.coarse import ClassOf
from polyseme.inventories import Description, Inventory, Sense

# So that --ask-below 1 takes every ambiguous word, even if its confidence was rounded up.
_NEARLY_SURE = 1 - 1e-9
_SHARED_FIELDS = [own.name for own in fields(Alternative)]


@dataclass(frozen=True)
class Candidate:
    """One of a target's senses. `listed` is None if the target was tagged by another inventory."""

    answer: Alternative
    listed: Sense | None


def certainty(target: Prediction) -> float:
    """The confidence, or the fit if that is poor and lower; 1 if there is nothing to ask."""
    n_candidates = len(target.alternatives) + bool(target.sense)
    if target.decided_by or not n_candidates:
        return 1
    among_senses = min(target.confidence or 0, _NEARLY_SURE) if n_candidates > 1 else 1
    return among_senses if target.fits else min(among_senses, target.fit or 0)


def candidates_of(target: Prediction, inventory: Inventory) -> list[Candidate]:
    """The senses to offer, in the inventory's order, so as not to give our own answer away."""
    rank = {sense.label: n for n, sense in enumerate(inventory.every_sense(target.lemma))}

    def place(it: Candidate) -> tuple[int, str, str]:
        position = rank.get(it.listed.label if it.listed else -1, len(rank))
        return position, it.answer.sense, it.answer.definition or ""

    found = (Candidate(own, _listed(own, target.lemma, inventory)) for own in _ranked(target))
    return sorted(found, key=place)


def decided(
    target: Prediction,
    chosen: Candidate | None,
    model: str,
    inventory: Inventory,
    class_of: ClassOf | None,
) -> Prediction:
    """The target with the chosen sense. An overruled answer becomes the first alternative.

    Every confidence stays that of our own model.
    """
    ranked = _ranked(target)
    if chosen and target.sense and chosen.answer == ranked[0]:
        return replace(target, decided_by=model)
    sense = chosen.listed if chosen else None
    about = inventory.describe(sense) if sense else Description()
    new = asdict(about)
    new["sense"] = None
    if chosen:
        ranked.remove(chosen.answer)
        new |= {name: getattr(chosen.answer, name) for name in _SHARED_FIELDS}
    return replace(
        target,
        **new,
        lemma=sense.lemma if sense else target.lemma,
        alternatives=tuple(ranked),
        group=class_of(sense) if class_of and sense else None,
        guessed=bool(sense and sense.guessed),
        decided_by=model,
    )


def _ranked(target: Prediction) -> list[Alternative]:
    """Our answer, if there is one, and then the others."""
    own = {name: getattr(target, name) for name in _SHARED_FIELDS}
    return [*([Alternative(**own)] if target.sense else []), *target.alternatives]


def _listed(answer: Alternative, lemma: str, inventory: Inventory) -> Sense | None:
    """A dictionary may number the senses of a noun and of its verb alike."""
    labels = filter(None, (answer.sense, answer.own_name))
    senses = filter(None, (inventory.sense_of_key(lemma, label) for label in labels))
    return next((s for s in senses if inventory.describe(s).definition == answer.definition), None)
