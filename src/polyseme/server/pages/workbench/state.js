// @ts-check
// All that the page knows, and the painting of it. Modules change the state, then call `paint`.

/** @typedef {number | "none" | "not-word" | "unsure" | null} Label a sense's id, or why there is none */

/**
 * A line as the server sent it. `blind` says that it came with no suggestion, and `settles` that a
 * label for it would hold for everyone. `revision` is the project's when it was read, and `former`
 * is the revision before another tab changed its label, with the time when that came into view.
 * @typedef {{id: number, label: Label, suggestion: number | null, blind: boolean, settles: boolean,
 *   revision: number, former?: {revision: number, until: number}}} Row
 */

/** The word and view that the address names. */
export function addressed() {
  const place = new URLSearchParams(location.hash.slice(1));
  return { word: Number(place.get("word")) || null, view: place.get("view") ?? "queue" };
}

export const state = {
  annotator: "",
  /** Where the browser keeps a name that was given in place of the server's. */
  nameKey: "",
  /** Tells this project from another that is later served at the same address. */
  opened: "",
  /** @type {{revision: number, words: {id: number, word: string}[]} | null} */
  project: null,
  /** The latest revision that the page has heard of, and the one that it shows. */
  revision: 0,
  seen: 0,
  /** Counts the times that the server has come back, so that each view asks again. */
  recoveries: 0,
  ...addressed(),
  /** @type {{senses: {id: number, name: string}[]} | null} of the current word, with its counts */
  about: null,
  search: "",
  /** @type {string | number} */
  filter: "all",
  sort: "corpus",
  /** @type {number | null} the line that the "similar" order starts from */
  like: null,
  /** @type {{like: string[], unlike: string[], definition: string | null} | null} for its order */
  meaning: null,
  settling: false,
  /** @type {number[] | null} the lines that were picked on the map, if any */
  region: null,
  /** @type {number[] | null} the listed lines in order, or null while they are awaited */
  ids: null,
  /** @type {Map<number, Row>} only for the lines in sight */
  rows: new Map(),
  cursor: 0,
  /** @type {Set<number>} */
  selection: new Set(),
  /** The revision that was showing when the selection began. */
  selectedAt: 0,
  isWide: false,
};

export const currentId = () => state.ids?.[state.cursor] ?? 0;
export const currentRow = () => state.rows.get(currentId());
export const currentWord = () => state.project?.words.find(({ id }) => id === state.word);
export const senses = () => state.about?.senses ?? [];
export const isListing = () =>
  Boolean(currentWord()) && !["figures", "history"].includes(state.view);

/** @type {(() => void)[]} */
const painters = [];

/**
 * `draw` runs only when what `inputs` gives has changed, so that focus and scrolling stay.
 * @param {() => unknown} inputs
 * @param {() => unknown} draw
 */
export function painter(inputs, draw) {
  /** @type {string | undefined} */
  let drawn;
  painters.push(() => {
    const now = JSON.stringify(inputs());
    if (now === drawn) return;
    drawn = now;
    draw();
  });
}

/** @param {() => void} draw */
export const alwaysPaint = (draw) => painters.push(draw);

export function paint() {
  for (const run of painters) run();
}

// Each word and view has an address of its own, so that the browser's Back returns to the last.
painter(
  () => [state.word, state.view, Boolean(currentWord())],
  () => {
    const { word, view } = addressed();
    if (!currentWord() || (word === state.word && view === state.view)) return;
    const isKnown = state.project?.words.some(({ id }) => id === word);
    const address = `#word=${state.word}&view=${state.view}`;
    history[isKnown ? "pushState" : "replaceState"](null, "", address);
  },
);
