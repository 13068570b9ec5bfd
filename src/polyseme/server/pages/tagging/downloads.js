// @ts-check
// The sheet of what the page shows, and the corrections that belong to other text.
import { button, byId, counted, download, element, fill, slicer } from "../shared/dom.js";
import { post } from "../shared/requests.js";
import { corrections, forget } from "./memory.js";
import { choiceName } from "./text.js";
import { choiceOf } from "./words.js";

/** @typedef {import("./words.js").Word} Word */

const onlyChecked = /** @type {HTMLInputElement} */ (byId("only-checked"));

/** @param {Word[]} words */
function earlier(words) {
  const shown = new Set(words.map(({ key }) => key));
  return [...corrections].filter(([key]) => !shown.has(key));
}

/** @param {Word[]} words */
export function showDownloads(words) {
  const others = earlier(words);
  /** @param {string[]} keys */
  const remove = (keys) => {
    keys.forEach(forget);
    showDownloads(words);
  };
  const rows = others.map(([key, { sentence, choice }]) => {
    const slice = slicer(sentence);
    const marked = element("mark", slice(choice.start, choice.end));
    return element(
      "li",
      element("bdi", slice(0, choice.start), marked, slice(choice.end)),
      " ",
      element("b", element("bdi", choiceName(choice))),
      " ",
      button("", ({ detail }) => detail < 2 && remove([key]), "Remove"),
    );
  });
  const amount = counted(others.length, "correction");
  const removeAll = () => confirm(`Remove ${amount}?`) && remove(others.map(([key]) => key));
  fill(
    byId("earlier"),
    element("summary", `${amount} to other text, kept and downloaded too`),
    element("ul", rows),
    others.length > 1 && button("", removeAll, "Remove all"),
  );
  byId("earlier").hidden = !others.length;
  byId("downloads").hidden = !words.length && !others.length;
  byId("n-checked").textContent = `${corrections.size}`;
}

/**
 * The server only writes the rows, so the file agrees with the page whatever model it has by now.
 * @type {(words: Word[], kind: string) => Promise<void>}
 */
export async function downloadSheet(words, kind) {
  /** @type {{text: string, words: object[]}[]} */
  const sentences = [];
  /** @type {(text: string, row: object) => void} */
  const add = (text, row) => {
    if (sentences.at(-1)?.text !== text) sentences.push({ text, words: [] });
    sentences.at(-1)?.words.push(row);
  };
  for (const word of words) {
    const { target, key, place } = word;
    const choice = corrections.get(key)?.choice;
    if (choice) add(place.text, choice);
    else if (target?.sense && !onlyChecked.checked) {
      const { confidence, basis } = target;
      add(place.text, { ...choiceOf(word, target), confidence, basis });
    }
  }
  for (const [, { sentence, choice }] of earlier(words)) add(sentence, choice);
  download(await (await post("page/sheet", { sentences, kind })).blob(), `senses.${kind}`);
}
