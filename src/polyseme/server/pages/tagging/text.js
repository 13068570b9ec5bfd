// The tagged text, as it was typed, with each word's sense beneath it.
import { direction, element, fill, slicer } from "../shared/dom.js";
import { memory } from "./memory.js";

// In a script with no spaces, a box must end somewhere.
const LONGEST_UNIT = 30;

export const nameOf = (sense) => sense.own_name ?? sense.name ?? sense.sense;
export const sensesOf = (target) => [...(target.sense ? [target] : []), ...target.alternatives];

/** Each target with its sentence, and a key that outlasts edits to other sentences. */
export function wordsOf({ text, sentences, targets }) {
  const slice = slicer(text);
  const repeats = new Map();
  const spans = sentences.map(({ start, end }) => {
    const sentence = slice(start, end);
    repeats.set(sentence, (repeats.get(sentence) ?? 0) + 1);
    return { from: start, to: end, sentence, repeat: repeats.get(sentence) };
  });
  return targets.map((target) => {
    const { from, sentence, repeat } = spans.find(({ to }) => to >= target.end);
    const [start, end] = [target.start - from, target.end - from];
    const key = `${start} ${repeat} ${sentence}`;
    return { target, key, place: { text: sentence, start, end }, nodes: [] };
  });
}

function labelOf({ target, key }) {
  const choice = memory.choices[key];
  if (choice === undefined) return target.sense ? nameOf(target) : "";
  const sense = sensesOf(target).find((own) => own.sense === choice);
  return `✓ ${sense ? nameOf(sense) : choice || "none of these"}`;
}

export function showLabels(word) {
  for (const node of word.nodes) {
    node.classList.toggle("checked", word.key in memory.choices);
    node.dataset.sense = labelOf(word);
    const unit = node.closest(".unit");
    const labels = [...unit.querySelectorAll(".word")].map((own) => own.dataset.sense);
    unit.dataset.senses = labels.filter(Boolean).join("\n");
  }
}

function wordNode(word, text, choose) {
  const { sense, confidence } = word.target;
  const kind = !sense ? "unknown" : confidence < 0.5 ? "unsure" : "";
  const properties = { role: "button", tabIndex: -1, ariaPressed: "false" };
  word.nodes.push(
    element(`span.word.${kind}`, { ...properties, onclick: () => choose(word) }, text),
  );
  return word.nodes.at(-1);
}

/** A word shares its box with the punctuation that touches it, so that no label can part them. */
export function showText(container, text, words, choose) {
  const slice = slicer(text);
  const pieces = words.flatMap((word) => word.target.spans.map((span) => ({ span, word })));
  const paragraphs = [[[]]];
  const add = (piece) => {
    const paragraph = paragraphs.at(-1);
    const size = paragraph.at(-1).reduce((sum, own) => sum + (own.textContent ?? own).length, 0);
    if (typeof piece === "string" && /^\s/.test(piece)) {
      paragraph.push([piece], []);
      if (piece === "\n") paragraphs.push([[]]);
    } else if (size > LONGEST_UNIT) paragraph.push([piece]);
    else paragraph.at(-1).push(piece);
  };
  const addPlain = (plain) => plain.match(/\n|[^\S\n]+|\S{1,30}/gu)?.forEach(add);
  let position = 0;
  for (const { span, word } of pieces.sort((a, b) => a.span[0] - b.span[0])) {
    if (span[0] < position) continue;
    addPlain(slice(position, span[0]));
    add(wordNode(word, slice(...span), choose));
    position = span[1];
  }
  addPlain(slice(position));
  const boxed = (run) => {
    if (run.every((piece) => typeof piece === "string")) return run.join("");
    const unit = element("span.unit", run);
    return element(`span.${direction(unit.textContent)}`, unit);
  };
  fill(
    container,
    paragraphs.map((runs) => element("p", runs.map(boxed))),
  );
  for (const paragraph of container.children) paragraph.dir = direction(paragraph.textContent);
  words.forEach(showLabels);
}
