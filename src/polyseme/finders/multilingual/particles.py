"""Join a German or Dutch verb to the particle that ends its clause: "Er fängt morgen an"."""

from collections.abc import Iterator

from polyseme.base.text import Target
from polyseme.finders import Mention
from polyseme.finders.multilingual.lookup import Lookup
from polyseme.finders.multilingual.readings import TaggedTokens
from polyseme.languages import Language

_CLAUSE_ENDS = ("PUNCT", "CCONJ", "SCONJ")
_LONGEST_CLAUSE = 40
# The tagger often misses a verb that stands far from its particle.
_POSSIBLE_VERB = 0.01


def separable_verbs(text: TaggedTokens, language: Language, lookup: Lookup) -> Iterator[Mention]:
    """A verb that only the lemmatiser knows is joined too, and then has no candidates."""
    earliest = 0
    for at, word in enumerate(text.words):
        if word not in language.particles or not _may_be_particle(text, at):
            continue
        if _is_paired(text, at, language):
            continue
        for verb in _verbs_before(text, at, earliest):
            if mention := _joined(text, verb, at, lookup):
                yield mention
                earliest = at + 1
                break


def _may_be_particle(text: TaggedTokens, at: int) -> bool:
    if at + 1 == len(text.words) or text.tags[at].is_particle:
        return True
    following = text.words[at + 1]
    # In "an „Bord“" and "Ein- und Ausgang", the mark ends no clause.
    is_attached = text.tokens[at + 1].start == text.tokens[at].end
    if not following[:1].isalnum():
        return is_attached and following != "-"
    return text.tags[at + 1].pos in _CLAUSE_ENDS


def _is_paired(text: TaggedTokens, at: int, language: Language) -> bool:
    """Two particles round a conjunction are an adverb: "hin und her", "af en toe"."""
    return any(
        0 <= at + 2 * step < len(text.words)
        and text.tags[at + step].pos == "CCONJ"
        and text.words[at + 2 * step] in language.particles
        for step in (1, -1)
    )


def _verbs_before(text: TaggedTokens, particle: int, earliest: int) -> Iterator[int]:
    """The nearest first, as far as the verb of the particle's own clause."""
    for at in reversed(range(max(particle - _LONGEST_CLAUSE, earliest), particle)):
        tag = text.tags[at]
        # A verb before a comma ends a clause that is set into this one.
        if text.words[at + 1] == "," or (
            at and text.tokens[at].form.istitle() and tag.pos != "VERB"
        ):
            continue
        if tag.chances.get("VERB", 0) + tag.chances.get("AUX", 0) >= _POSSIBLE_VERB:
            yield at
        if tag.pos == "VERB":
            return


def _joined(text: TaggedTokens, verb: int, particle: int, lookup: Lookup) -> Mention | None:
    given, inflections = text.tokens[verb].lemma, lookup.inflections
    analyses = lookup.analyses(text.words[verb], "VERB")
    stems = [given] if given else [it.lemma for it in analyses if it.route != "learned ending"]
    lemmas = [text.words[particle] + stem for stem in dict.fromkeys(stems)]
    # That the two make a word is half of the evidence, and their tags are the rest.
    chances, tag = text.tags[verb].chances, text.tags[particle]
    as_particle = tag.particle + tag.chances.get("ADV", 0) + tag.chances.get("ADP", 0)
    chance = (1 + (chances.get("VERB", 0) + chances.get("AUX", 0)) * min(as_particle, 1)) / 2
    for lemma in (*lemmas, *(framed for own in lemmas for framed in inflections.framed(own))):
        if senses := lookup.senses(lemma, "VERB"):
            listed = tuple(sense for sense in senses if not sense.guessed)
            return Mention(Target((verb, particle), senses[0].lemma, "VERB"), listed, chance=chance)
    known = (it for it in lemmas if inflections.is_known(it) and not inflections.by_lemmatiser(it))
    if text.tags[verb].pos == "VERB" and (unlisted := next(known, None)):
        return Mention(Target((verb, particle), unlisted, "VERB"), (), chance=chance)
    return None
