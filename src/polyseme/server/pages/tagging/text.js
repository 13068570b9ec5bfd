// @ts-check
// The tagged text, as it was typed, with each word's sense beneath it.
import { direction, element, fill, slicer } from "../shared/dom.js";
import { corrections } from "./memory.js";
import { nameOf } from "./words.js";

/** @typedef {import("./words.js").Word} Word */
/** @typedef {string | HTMLElement} Piece */

// In a script with no spaces, a box must end somewhere.
const LONGEST_UNIT = 30;

/** @param {import("./memory.js").Choice} choice */
export const choiceName = ({ name, sense }) => name ?? sense ?? "none of these";

/** @param {Word} word */
export function showLabels({ target, key, nodes }) {
  const choice = corrections.get(key)?.choice;
  for (const node of nodes) {
    node.classList.toggle("checked", Boolean(choice));
    node.dataset.sense = choice ? `✓ ${choiceName(choice)}` : target?.sense ? nameOf(target) : "";
    const unit = /** @type {HTMLElement} */ (node.parentElement);
    const labels = Array.from(unit.children, (own) => own.getAttribute("data-sense"));
    unit.dataset.senses = labels.filter(Boolean).join("\n");
  }
}

/** @type {(word: Word, text: string, choose: (word: Word) => void) => HTMLElement} */
function wordNode(word, text, choose) {
  const { target } = word;
  const doubt = !target?.sense ? "unknown" : target.confidence < 0.5 ? "unsure" : "";
  const properties = { role: "button", tabIndex: -1, ariaPressed: "false" };
  const kind = target ? `word.${doubt}` : "other";
  const node = element(`span.${kind}`, { ...properties, onclick: () => choose(word) }, text);
  word.nodes.push(node);
  return node;
}

/** @param {Piece} piece */
const lengthOf = (piece) => (typeof piece === "string" ? piece : (piece.textContent ?? "")).length;

/** @param {Piece[]} run */
function boxed(run) {
  if (run.every((piece) => typeof piece === "string")) return run.join("");
  const unit = element("span.unit", run);
  return element(`span.${direction(unit.textContent ?? "")}`, unit);
}

/**
 * A word shares its box with the punctuation that touches it, so that no label can part them.
 * @type {(container: HTMLElement, text: string, words: Word[], choose: (word: Word) => void) => void}
 */
export function showText(container, text, words, choose) {
  const slice = slicer(text);
  const pieces = words.flatMap((word) => word.spans.map((span) => ({ span, word })));
  /** @type {Piece[][][]} each paragraph's runs */
  const paragraphs = [[[]]];
  /** @param {Piece} piece */
  const add = (piece) => {
    const runs = paragraphs[paragraphs.length - 1];
    const run = runs[runs.length - 1];
    if (typeof piece === "string" && /^\s/.test(piece)) {
      runs.push([piece], []);
      if (piece === "\n") paragraphs.push([[]]);
    } else if (run.reduce((sum, own) => sum + lengthOf(own), 0) > LONGEST_UNIT) runs.push([piece]);
    else run.push(piece);
  };
  /** @param {string} plain */
  const addPlain = (plain) => plain.match(/\n|[^\S\n]+|\S{1,30}/gu)?.forEach(add);
  let position = 0;
  for (const { span, word } of pieces.sort((a, b) => a.span[0] - b.span[0])) {
    if (span[0] < position) continue;
    addPlain(slice(position, span[0]));
    add(wordNode(word, slice(...span), choose));
    position = span[1];
  }
  addPlain(slice(position));
  const nodes = paragraphs.map((runs) => element("p", runs.map(boxed)));
  for (const node of nodes) node.dir = direction(node.textContent ?? "");
  fill(container, nodes);
  words.forEach(showLabels);
}
