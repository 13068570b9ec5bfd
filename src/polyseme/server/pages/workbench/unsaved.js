// @ts-check
// What the page says of labels that are not on the disk. It stays for as long as they do.
import { button, counted, element } from "../shared/dom.js";
import { focusList, moveTo } from "./concordance.js";
import { insist } from "./labelling.js";
import { discard, isEmpty, isLate, unsaved, unsavedOn } from "./outbox.js";
import { warn, withdraw } from "./server.js";
import { paint, painter, state } from "./state.js";
import { show } from "./syncing.js";

/** @typedef {import("./outbox.js").Entry} Entry */

const refused = () => unsaved().filter(({ refusal }) => refusal);
const late = () => unsaved().filter((entry) => !entry.refusal && isLate(entry));

/** @param {Entry[]} entries */
const labelsIn = (entries) => counted(new Set(entries.flatMap(({ lines }) => lines)).size, "label");

/** @param {Entry[]} entries */
function drop(entries) {
  entries.forEach(discard);
  focusList();
  paint();
}

async function showRefused() {
  const [{ word, view, settling, lines }] = refused();
  if (word !== state.word || !state.ids?.includes(lines[0])) await show({ word, view, settling });
  moveTo(state.ids?.indexOf(lines[0]) ?? 0);
  focusList();
}

/**
 * Why the line's label was refused, if it was, and what can be done about it.
 * @param {number} line
 */
export function refusalNode(line) {
  const entry = unsavedOn(line);
  if (!entry?.refusal) return null;
  const all = entry.lines.length > 1 ? ` on ${counted(entry.lines.length, "line")}` : "";
  return element(
    "div.row-of.refusal",
    element("span.error", entry.refusal),
    button("", () => (focusList(), insist(entry)), `Save mine${all}`),
    button("", () => drop([entry]), "Discard mine"),
  );
}

/** @param {Entry[]} entries */
const marks = (entries) => entries.map(({ request, lines }) => [request, lines.length]);

painter(
  () => marks(late()),
  () => {
    if (!late().length) return withdraw("late");
    warn(
      "late",
      `Not saved yet: ${labelsIn(late())}, marked in the list. Trying again.`,
      button("", () => drop(late()), "Discard"),
    );
  },
);

painter(
  () => marks(refused()),
  () => {
    const [first] = refused();
    if (!first) return withdraw("refused");
    warn("refused", `Refused: ${labelsIn(refused())}, marked in the list. ${first.refusal}`, [
      button("", showRefused, "Show"),
      button("", () => drop(refused()), "Discard"),
    ]);
  },
);

addEventListener("beforeunload", (event) => isEmpty() || event.preventDefault());
