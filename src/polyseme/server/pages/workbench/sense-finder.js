// @ts-check
// Giving a sense by typing, for words that have more senses than there are keys.
import { element, fill } from "../shared/dom.js";
import { dialog, field, input } from "./dialog.js";
import { giveLabel } from "./labelling.js";
import { senses } from "./state.js";

const SHOWN = 8;

/**
 * The senses with that number, with that name, or with that text in their name, in this order.
 * @param {string} text
 */
function matching(text) {
  const sought = text.trim().toLowerCase();
  const numbered = senses().map((sense, i) => ({ ...sense, number: `${i + 1}` }));
  const found = new Set([
    ...numbered.filter(({ number }) => number === sought),
    ...numbered.filter(({ name }) => name.toLowerCase() === sought),
    ...numbered.filter(({ name }) => name.toLowerCase().includes(sought)),
  ]);
  return [...found];
}

export function findSense() {
  const [box, list] = [input("sense", { required: true, dir: "auto" }), element("ol.matches")];
  const showMatches = () =>
    fill(
      list,
      matching(box.value)
        .slice(0, SHOWN)
        .map(({ number, name }) =>
          element("li", element("kbd", number), " ", element("bdi", name)),
        ),
    );
  box.oninput = showMatches;
  showMatches();
  const content = [field("Number or name", box, "Enter gives the first in the list."), list];
  dialog("Give a sense", content, "Label", () => {
    const [first] = matching(box.value);
    if (!first) throw new Error("No sense has that number or name.");
    giveLabel(first.id);
  });
}
