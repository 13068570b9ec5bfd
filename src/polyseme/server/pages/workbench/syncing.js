// Keeps the state in step with the project, whoever changes it.
import { request } from "../shared/requests.js";
import { ask, failed, oneAtATime, withdraw, wordRoute } from "./server.js";
import { currentId, currentWord, isListing, paint, state } from "./state.js";

const PULSE_MS = 1000;
// Rows are fetched this far beyond those in sight, so that scrolling finds them there.
const MARGIN = 80;
let sight = [0, 40];
let isOrderStale = false;

const listed = () => ({
  view:
    { queue: "queue", sample: "sample", agreement: state.settling ? "disputed" : "second" }[
      state.view
    ] ?? "lines",
  ...(["lines", "map"].includes(state.view) && { sort: state.sort, like: state.like }),
  ...(state.view === "lines" && { search: state.search, filter: state.filter }),
  ...(state.view === "map" && { among: state.region }),
});
const listingKey = () => JSON.stringify([state.word, state.annotator, listed()]);

/** The queue changes only below the cursor, so that a line never moves while it is being read. */
function merged(fresh) {
  if (!state.ids || state.view !== "queue") return fresh;
  const isLabelled = (id) => (state.rows.get(id)?.label ?? null) !== null;
  const last = Math.max(state.cursor, state.ids.findLastIndex(isLabelled));
  const head = state.ids.slice(0, last + 1);
  const kept = new Set(head);
  return [...head, ...fresh.filter((id) => !kept.has(id))];
}

function adopt(ids) {
  const position = ids.indexOf(currentId());
  state.cursor = position >= 0 ? position : Math.max(Math.min(state.cursor, ids.length - 1), 0);
  state.ids = ids;
  if (!state.selection.size) return;
  state.selection = new Set(ids.filter((id) => state.selection.has(id)));
}

const syncListing = oneAtATime(async () => {
  if (!currentWord()) return;
  const [key, known] = [listingKey(), state.revision];
  const isReordered = isListing() && (isOrderStale || !state.ids);
  isOrderStale = false;
  const order = isReordered ? await ask(wordRoute("order"), listed()) : null;
  if (key !== listingKey()) return;
  const ids = order ? merged(order.ids) : (state.ids ?? []);
  const near = ids.slice(Math.max(state.cursor - 2, 0), state.cursor + 8);
  const wanted = [...ids.slice(Math.max(sight[0] - MARGIN, 0), sight[1] + MARGIN), ...near];
  const reply = await ask(wordRoute("rows"), { ids: wanted, view: listed().view });
  if (key !== listingKey()) return;
  // These rows are older than a label that has been saved since.
  if (known < state.revision && reply.revision < state.revision) return void resync(isReordered);
  if (order) adopt(merged(order.ids));
  state.revision = reply.revision;
  state.about = reply.about;
  state.rows = new Map(reply.rows.map((row) => [row.id, { ...row, revision: reply.revision }]));
  if (order && state.view === "sample" && !state.cursor)
    state.cursor = Math.max(order.first_open, 0);
  paint();
});

function resync(reorders) {
  isOrderStale ||= reorders;
  return syncListing();
}

const syncProject = oneAtATime(async () => {
  state.project = await ask("overview");
  if (!currentWord()) state.revision = state.project.revision;
  if (!currentWord() && (state.word || state.project.words.length))
    show({ word: state.project.words[0]?.id ?? null });
  paint();
});

/** Labelled lines stay where they are until the list is asked for anew, except in the queue. */
export async function sync(reorders = false) {
  await Promise.all([syncProject(), resync(reorders || state.view === "queue")]);
}

/** Changes what is listed, and starts at its top. */
export function show(changes) {
  const isOtherWord = "word" in changes && changes.word !== state.word;
  if (isOtherWord)
    Object.assign(state, { about: null, filter: "all", search: "", like: null, region: null });
  Object.assign(state, { ids: null, rows: new Map(), cursor: 0, selection: new Set() }, changes);
  if (state.sort === "similar" && !state.like) state.sort = "corpus";
  sight = [0, sight[1] - sight[0]];
  paint();
  return syncListing();
}

export function bringIntoSight(first, end) {
  const hasMoved = sight[0] !== first || sight[1] !== end;
  sight = [first, end];
  const soon = state.ids.slice(Math.max(first - MARGIN / 2, 0), end + MARGIN / 2);
  if (hasMoved && soon.some((id) => !state.rows.has(id))) syncListing();
}

export async function watch(last = {}) {
  let pulse = {};
  try {
    pulse = await (await request("project/pulse")).json();
    withdraw("connection");
    state.nameKey ??= `polyseme ${pulse.opened} ${pulse.annotator}`;
    state.annotator ??= localStorage.getItem(state.nameKey) ?? pulse.annotator;
    if ((state.opened ??= pulse.opened) !== pulse.opened)
      return location.replace(location.pathname);
    const isNews = pulse.revision !== state.revision || pulse.lines !== last.lines;
    if (pulse.search !== last.search || pulse.lines !== last.lines)
      await syncProject().then(() => resync(true));
    else if (isNews) await syncProject().then(() => resync(state.view === "queue"));
  } catch (error) {
    failed(error);
  }
  setTimeout(watch, PULSE_MS, pulse);
}
