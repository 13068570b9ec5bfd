// @ts-check
// Order a word's lines by how like some examples they are.
import { element } from "../shared/dom.js";
import { dialog, field, input } from "./dialog.js";
import { ask, wordRoute } from "./server.js";
import { state } from "./state.js";
import { show } from "./syncing.js";

/** @type {(name: string, lines?: string[]) => HTMLElement} */
const examples = (name, lines = []) =>
  element("textarea", { name, rows: 3, dir: "auto", value: lines.join("\n") });

/** @param {FormDataEntryValue | null} typed */
const linesOf = (typed) =>
  String(typed)
    .split("\n")
    .map((line) => line.trim())
    .filter(Boolean);

/**
 * The order is asked for here first, so that a mistake is shown beside what was typed.
 * @param {FormData} values
 */
async function search(values) {
  const meaning = {
    like: linesOf(values.get("like")),
    unlike: linesOf(values.get("unlike")),
    definition: String(values.get("definition")).trim() || null,
  };
  if (!meaning.like.length && !meaning.definition)
    throw new Error("Give an example or a definition.");
  const { note } = await ask(wordRoute("order"), { view: "lines", sort: "meaning", meaning });
  await show({ sort: "meaning", meaning });
  return note;
}

export function searchByMeaning() {
  const { meaning } = state;
  const fields = [
    field(
      "Like",
      examples("like", meaning?.like),
      "A sentence on each line. If it has the word twice, or another word, put [brackets] round it.",
    ),
    field("Unlike", examples("unlike", meaning?.unlike), "Uses that you do not want, if any."),
    field("Or a definition", input("definition", { value: meaning?.definition ?? "" })),
  ];
  dialog("Search by meaning", fields, "Search", search);
}
