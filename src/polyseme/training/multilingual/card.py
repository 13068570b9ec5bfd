"""The card of a multilingual model."""

from collections.abc import Mapping, Sequence

from polyseme.encoders import EncoderSettings
from polyseme.training.card import encoder_line
from polyseme.training.multilingual.course import Course
from polyseme.training.multilingual.lessons import Lesson
from polyseme.training.senses import HeldOutResult


def multilingual_card(
    course: Course,
    teacher: str,
    encoder: EncoderSettings,
    lessons: Mapping[str, Sequence[Lesson]],
    held_out: HeldOutResult | None,
) -> str:
    confidence = (
        f"Calibrated on {held_out.n:,} ambiguous foreign words put into documents of "
        f"`{course.corpus}` that were never trained on. On them, accuracy was "
        f"{held_out.accuracy:.1%}. It was then made bolder, to suit real text."
        if held_out
        else "Not calibrated: there were no labelled words to hold out."
    )
    command = [
        f"polyseme build multi {course.corpus} -o MODEL --teacher {teacher}",
        f"--encoder {encoder.name}",
        f"--sentences {course.sentences} --translated-sentences {course.translated_sentences} "
        f"--treebank-sentences {course.treebank_sentences}",
        f"--everyday-sentences {course.everyday_sentences} --synsets {course.synsets}",
        *(f"--translations {path}" for path in course.translations),
        *(f"--treebank {path}" for path in course.treebanks),
    ]
    lines = [
        "# A multilingual polyseme model",
        "",
        "It tags the words of any language that has a wordnet.",
        "",
        encoder_line(encoder),
        "- Fine-tuned by differences of low rank, which are stored in this model.",
        f"- Taught by `{teacher}`. Senses are model-labelled, but for those of `{course.corpus}` "
        "and the headwords of WordNet's definitions and examples.",
        "- Left out, for measuring: the first third of each treebank, the last tenth of each text "
        "file, and one in forty everyday sentences.",
        f"- Confidence: {confidence}",
        "",
        "## Training data",
        "",
        "| Source | Sentences | Tokens | Words with a sense |",
        "| --- | ---: | ---: | ---: |",
        *(
            f"| {name} | {len(own):,} | {sum(len(it.words) for it in own):,} "
            f"| {sum(len(it.meanings) for it in own):,} |"
            for name, own in lessons.items()
        ),
        "",
        "## Rebuilding",
        "",
        "```",
        " \\\n  ".join(command),
        "```",
    ]
    return "\n".join(lines) + "\n"
