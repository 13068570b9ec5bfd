// All that the page knows, and the painting of it. Modules change the state, then call `paint`.
const place = new URLSearchParams(location.hash.slice(1));

export const state = {
  annotator: null,
  /** Where the browser keeps a name that was given in place of the server's. */
  nameKey: null,
  /** Tells this project from another that is later served at the same address. */
  opened: null,
  project: null,
  revision: 0,
  word: Number(place.get("word")) || null,
  view: place.get("view") ?? "queue",
  /** The senses and counts of the current word. */
  about: null,
  search: "",
  filter: "all",
  sort: "corpus",
  /** The line that the "similar" order starts from. */
  like: null,
  settling: false,
  /** The lines that were picked on the map, if any. */
  region: null,
  /** The listed lines in order, or null while they are awaited. Only those in sight have `rows`. */
  ids: null,
  rows: new Map(),
  cursor: 0,
  selection: new Set(),
  /** The revision that was showing when the selection began. */
  selectedAt: 0,
  /** Labels that are on their way to the disk, by line. */
  saving: new Map(),
  isWide: false,
};

export const currentId = () => state.ids?.[state.cursor];
export const currentRow = () => state.rows.get(currentId());
export const currentWord = () => state.project?.words.find(({ id }) => id === state.word);
export const senses = () => state.about?.senses ?? [];
export const isListing = () =>
  Boolean(currentWord()) && !["figures", "history"].includes(state.view);

const painters = [];

/** `draw` runs only when what `inputs` gives has changed, so that focus and scrolling stay. */
export function painter(inputs, draw) {
  let drawn;
  painters.push(() => {
    const now = JSON.stringify(inputs());
    if (now === drawn) return;
    drawn = now;
    draw();
  });
}

export const alwaysPaint = (draw) => painters.push(draw);

export function paint() {
  for (const run of painters) run();
}

painter(
  () => [state.word, state.view],
  () => history.replaceState(null, "", state.word ? `#word=${state.word}&view=${state.view}` : "#"),
);
