// @ts-check
// The chosen word's senses, any of which can be made its label.
import { bar, button, byId, chance, element, fill } from "../shared/dom.js";
import { postJson } from "../shared/requests.js";
import { explanation } from "./explanation.js";
import { corrections } from "./memory.js";
import { choiceName } from "./text.js";
import { choiceOf, lemmaOf, sensesOf } from "./words.js";

/** @typedef {import("./memory.js").Choice} Choice */
/** @typedef {import("./words.js").Word} Word */
/** @typedef {import("../shared/dom.js").Child} Child */

/**
 * What the panel needs of the page.
 * @typedef {object} Setting
 * @property {{has_atoms: boolean}} model
 * @property {string | null} language
 * @property {Word[]} words
 * @property {(choice: Choice | null) => void} pick null takes a choice back
 * @property {() => void} close
 */

export const panel = byId("detail");
const SHOWN_SENSES = 4;
const LEAST_FIT = 0.5;
// Under this, "only sense" would hide that the word may be another, or lack its sense.
const CERTAIN = 0.95;
let showing = new AbortController();

/**
 * A dictionary may give the senses of different words the same id.
 * @param {Choice} choice
 */
export const identity = ({ word, pos, sense, start }) =>
  JSON.stringify(sense && [word.toLowerCase(), pos, sense, start]);

/** @type {(choice: Choice, setting: Setting, key: Child, figure: Child, meaning?: Child) => Node} */
function choiceRow(choice, { pick }, key, figure, meaning = choice.definition) {
  const node = button(
    "quiet.choice",
    () => pick(choice),
    element("span", key && element("kbd", key)),
    element("span.figure", figure),
    element("span", element("b", element("bdi", choiceName(choice))), " ", element("bdi", meaning)),
  );
  node.value = identity(choice);
  return element("li", node);
}

/** @type {(word: Word, setting: Setting) => Node[]} */
const senseRows = (word, setting) =>
  sensesOf(word).map((sense, i, all) =>
    choiceRow(
      choiceOf(word, sense),
      setting,
      i < 9 && `${i + 1}`,
      all.length > 1 || (sense.confidence ?? 1) < CERTAIN
        ? [chance(sense.confidence), bar(sense.confidence)]
        : "only sense",
      sense.definition ?? sense.synonyms.join(", ").replaceAll("_", " "),
    ),
  );

/**
 * The senses that the model did not weigh: of other parts of speech, or of a word that is typed.
 * @type {(word: Word, setting: Setting) => Node}
 */
function otherSenses(word, setting) {
  const list = element("ol", { id: "other-senses" });
  const typed = element("input", { ariaLabel: "Look up another word", placeholder: "Another word" });
  const form = element("form.actions", typed, element("button", "Look up"));
  const fold = element("details", { id: "others" }, element("summary", "Other senses"), form, list);
  const { signal } = showing;
  async function load() {
    const lemma = typed.value.trim() || null;
    const offered = new Set(sensesOf(word).map((sense) => identity(choiceOf(word, sense))));
    fill(list, element("li.note.working", "Looking up…"));
    try {
      const body = { ...word.place, lemma, language: setting.language };
      /** @type {Choice[]} */
      const found = await postJson("page/senses", body, signal);
      const rows = found
        .filter((choice) => lemma || !offered.has(identity(choice)))
        .map((choice) => choiceRow(choice, setting, "", choice.pos));
      const none = `The inventory has no ${offered.size && !lemma ? "other " : ""}senses for “${
        lemma ?? lemmaOf(word)
      }”. “polyseme annotate” can teach the model new ones.`;
      fill(list, rows.length ? rows : element("li.note", none));
      if (!signal.aborted) showChoice(word);
    } catch (error) {
      fill(list, element("li.error", /** @type {Error} */ (error).message));
    }
  }
  form.onsubmit = (event) => {
    event.preventDefault();
    load();
  };
  fold.ontoggle = () => fold.open && load();
  fold.open = !sensesOf(word).length;
  return fold;
}

/** @param {Word} word */
export function showChoice({ key }) {
  const choice = corrections.get(key)?.choice;
  byId("undo").hidden = !choice;
  for (const node of panel.querySelectorAll("button")) {
    if (!node.matches(".choice")) continue;
    node.ariaPressed = `${choice !== undefined && node.value === identity(choice)}`;
    if (node.ariaPressed === "true") node.closest("details")?.setAttribute("open", "");
  }
}

/** @type {(word: Word, setting: Setting) => void} */
export function showPanel(word, setting) {
  closePanel();
  const { target } = word;
  const rows = senseRows(word, setting);
  const unlikely = rows.splice(SHOWN_SENSES);
  const facts = [
    target?.pos !== "X" && target?.pos,
    target?.supersense,
    target?.guessed && "guessed: in no dictionary",
  ];
  const chosen = corrections.get(word.key)?.choice;
  const isListed = sensesOf(word).some(({ sense }) => sense === chosen?.sense);
  const fitsBadly = (target?.fit ?? 1) < LEAST_FIT;
  fill(
    panel,
    Object.assign(button("quiet", setting.close, "×"), { id: "close", ariaLabel: "Close" }),
    element(
      "h2",
      element("bdi", lemmaOf(word)),
      " ",
      element("small", facts.filter(Boolean).join(" · ")),
    ),
    element(
      "p.note",
      fitsBadly && "None of these seems to fit well. ",
      rows.length ? "Choose a sense to confirm or correct it." : "The model gave it no sense here.",
    ),
    chosen?.sense && !isListed && element("ol", choiceRow(chosen, setting, "", chosen.pos)),
    element("ol", { id: "senses" }, rows),
    unlikely.length > 0 &&
      element(
        "details",
        element("summary", `${unlikely.length} less likely`),
        element("ol", unlikely),
      ),
    otherSenses(word, setting),
    (rows.length > 0 || chosen) && element("ol", choiceRow(choiceOf(word, null), setting, "0", "")),
    Object.assign(button("", () => setting.pick(null), "Take my choice back"), { id: "undo" }),
    sensesOf(word).length > 1 &&
      explanation(word, setting.words, setting.model.has_atoms, showing.signal),
  );
  showChoice(word);
  panel.hidden = false;
  panel.scrollTop = 0;
}

export function closePanel() {
  showing.abort();
  showing = new AbortController();
  panel.hidden = true;
}
