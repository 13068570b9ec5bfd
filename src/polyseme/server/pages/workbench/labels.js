// How a label and a line look, wherever they are shown.
import { chance, direction, element } from "../shared/dom.js";
import { isLate } from "./outbox.js";
import { senses } from "./state.js";

export const VERDICTS = { none: "none of these", "not-word": "not this word", unsure: "unsure" };
// The letters that no command has taken.
const KEYS = [..."1234567890abdefghilmopqrstvwy"];
// More characters would not fit beside the word, and would only have to be laid out.
const SIDE = 130;
// The first few, which most lines get, are the furthest apart.
const HUES = [258, 35, 148, 312, 85, 205, 355, 120, 285, 60, 178];

/** Past the last key, a sense is given by its number, after a semicolon. */
export const keyOf = (position) => KEYS[position] ?? `;${position + 1}`;
export const senseWithKey = (key) => senses()[KEYS.indexOf(key)];
export const nameOf = (label) =>
  VERDICTS[label] ?? senses().find(({ id }) => id === label)?.name ?? "no label";

export const hueOf = (sense) => HUES.at(senses().findIndex(({ id }) => id === sense) % HUES.length);

export function toned(node, label) {
  node.classList.add("toned");
  if (typeof label === "number") node.style.setProperty("--hue", hueOf(label));
  else node.classList.add("verdict");
  return node;
}

export function chip(kind, label, note) {
  const name = element("bdi.clipped", nameOf(label));
  const [before, after] = {
    confirmed: ["✓"],
    suggested: [null, note],
    saving: ["…"],
    unsaved: ["!"],
  }[kind];
  const parts = [before, name, after].filter(Boolean);
  const title = `${nameOf(label)}: ${kind}`;
  const node = element(
    `span.chip.${kind}`,
    { title },
    parts.map((part) => (part.nodeType ? part : element("span", part))),
  );
  return toned(node, label);
}

export function unsavedChip(entry, line) {
  const label = entry.body.shown ? entry.body.shown[line] : entry.body.label;
  return chip(entry.refusal || isLate(entry) ? "unsaved" : "saving", label);
}

export function chipOf(row) {
  if (row.label !== null) return chip("confirmed", row.label);
  return (
    row.suggestion !== null &&
    chip(
      "suggested",
      row.suggestion,
      `${row.suggestion in row.chances ? chance(row.chances[row.suggestion]) : ""}?`,
    )
  );
}

export const kwic = ({ left, form, right }) =>
  element(
    "span.kwic",
    { dir: direction(left + form + right) },
    element("span.left", element("span", left.slice(-SIDE))),
    element("span.right", element("b", form), right.slice(0, SIDE)),
  );
