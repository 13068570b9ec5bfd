// @ts-check
// Why a word got its sense: the words that mattered, the nearest examples, and the atoms on demand.
import { bar, element, fill } from "../shared/dom.js";
import { postJson } from "../shared/requests.js";
import { nameOf } from "./words.js";

/** @typedef {import("./words.js").Word} Word */
/** @typedef {import("../shared/dom.js").Child} Child */
/** @typedef {{text: string, start: number, weight: number}} Cue */

/**
 * @typedef {object} Explanation
 * @property {import("./words.js").Sense[]} senses
 * @property {Cue[]} cues
 * @property {{sense: string, text: string}[]} examples
 * @property {{atom: number, contributions: number[], stands_for: string[]}[]} atoms
 */

// Someone who is stepping along the text has moved on by then.
const PAUSE_MS = 200;
const SHOWN = 5;
// WordNet lists these, but they say little of what a sentence is about.
const LIGHT_WORDS = ["be", "have", "do", "not"];

/** @type {(sense: import("./words.js").Sense, isRival?: boolean) => Node} */
const senseName = (sense, isRival) =>
  element(isRival ? "b.against" : "b", element("bdi", nameOf(sense)));

/** @type {(id: string, items: {weight: number, nodes: Child}[]) => Node} */
function weights(id, items) {
  const largest = Math.max(...items.map(({ weight }) => Math.abs(weight)), 1e-9);
  const rows = items.map(({ weight, nodes }) =>
    element(weight < 0 ? "li.against" : "li", bar(Math.abs(weight) / largest), element("span", nodes)),
  );
  return element("ol.weights", { id }, rows);
}

/**
 * Content words come first: leaving out "the" moves the model, but tells a reader nothing.
 * Each is marked in the text until the signal is aborted.
 * @type {(cues: Cue[], from: number, words: Word[], signal: AbortSignal) => Cue[]}
 */
function shownCues(cues, from, words, signal) {
  /** @param {Cue} cue */
  const wordAt = ({ start }) =>
    words.find(({ spans }) => spans.some(([low, high]) => low <= from + start && from + start < high));
  /** @param {Cue} cue */
  const rank = (cue) => {
    const target = wordAt(cue)?.target;
    return target && !LIGHT_WORDS.includes(target.lemma) ? 0 : 1;
  };
  const shown = cues.toSorted((a, b) => rank(a) - rank(b)).slice(0, SHOWN);
  for (const cue of shown) {
    for (const { classList } of wordAt(cue)?.nodes ?? []) {
      classList.add("cue");
      classList.toggle("against", cue.weight < 0);
      signal.addEventListener("abort", () => classList.remove("cue", "against"));
    }
  }
  return shown;
}

/** @param {Explanation} reply */
function forLinguists({ senses, cues, examples }) {
  const cueRows = cues.map(({ text, weight }) => ({
    weight,
    nodes: [
      element("bdi", text),
      element("small", " speaks for "),
      senseName(senses[+(weight < 0)], weight < 0),
    ],
  }));
  const exampleRows = examples.map(({ sense, text }) => {
    const isRival = sense !== senses[0].sense;
    const name = senseName(senses[+isRival], isRival);
    return element("li", name, " ", element("span", element("bdi", text)));
  });
  return [
    element("h3", "The words that mattered"),
    element(
      "p.note",
      cues.length
        ? "Each was left out in turn, to see how far the choice would move."
        : "No one word of the context moves the choice.",
    ),
    weights("cues", cueRows),
    examples.length > 0 && element("h3", "The nearest examples"),
    element("ul", { id: "examples" }, exampleRows),
  ];
}

/** @param {Explanation} reply */
function atomNodes({ senses: [best, rival], atoms }) {
  const rows = atoms.slice(0, SHOWN).map(({ atom, contributions: [a, b], stands_for }) => ({
    weight: a - b,
    nodes: [element("small", `${atom} `), stands_for.join(", ")],
  }));
  return [
    element(
      "p.note",
      "An atom is a direction of meaning that many senses share. These separate ",
      senseName(best),
      " from ",
      senseName(rival, true),
      " most. Beside each are senses typical of it.",
    ),
    weights("atoms", rows),
  ];
}

/**
 * Aborting the signal drops the work on the server too.
 * @type {(word: Word, words: Word[], hasAtoms: boolean, signal: AbortSignal) => Node}
 */
export function explanation({ place, from }, words, hasAtoms, signal) {
  /** @type {(node: Element, waiting: string, atoms: boolean, nodesOf: (reply: Explanation) => Child) => Promise<void>} */
  async function load(node, waiting, atoms, nodesOf) {
    fill(node, element("p.note.working", waiting));
    await new Promise((resolve) => setTimeout(resolve, PAUSE_MS));
    try {
      const reply = await postJson("v1/explain", { ...place, atoms }, signal);
      if (!signal.aborted) fill(node, reply.senses.length > 0 && nodesOf(reply));
    } catch (error) {
      fill(node, element("p.error", /** @type {Error} */ (error).message));
    }
  }
  const [why, inside] = [element("div", { id: "why" }), element("div")];
  const fold = element("details", element("summary", "For specialists: the model's atoms"), inside);
  const waiting = "Finding the atoms. The first time, this can take a minute.";
  fold.addEventListener("toggle", () => load(inside, waiting, true, atomNodes), { once: true });
  load(why, "Weighing the context…", false, (reply) => [
    forLinguists({ ...reply, cues: shownCues(reply.cues, from, words, signal) }),
    hasAtoms && fold,
  ]);
  return why;
}
