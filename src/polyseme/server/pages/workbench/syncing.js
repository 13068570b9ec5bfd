// @ts-check
// Keeps the state in step with the project, whoever changes it.
import { request } from "../shared/requests.js";
import { resend, unsaved, unsavedOn } from "./outbox.js";
import { ask, failed, oneAtATime, reconnected, wordRoute } from "./server.js";
import { currentId, currentWord, isListing, paint, state } from "./state.js";

/** @typedef {import("./state.js").Row} Row */

const PULSE_MS = 1000;
const PULSE_TIMEOUT_MS = 8000;
// Someone who is typing has not read a label that came into view less long ago than this.
const READING_MS = 1000;
// Rows are fetched this far beyond those in sight, so that scrolling finds them there.
const MARGIN = 80;
let sight = [0, 40];
let isOrderStale = false;

function listed() {
  const { view, settling, sort, like, search, filter, region } = state;
  const meaning = sort === "meaning" ? state.meaning : null;
  if (view === "agreement") return { view: settling ? "disputed" : "second" };
  if (view === "lines") return { view, sort, like, meaning, search, filter };
  if (view === "map") return { view: "lines", sort, like, meaning, among: region };
  return { view: ["queue", "sample"].includes(view) ? view : "lines" };
}

const listingKey = () => JSON.stringify([state.word, state.annotator, listed()]);

/**
 * The server's order, changed so that the line under the cursor stays there, and no unsaved line
 * of this view goes out of reach. The queue changes only below the lines that have been dealt with.
 * @param {number[]} fresh
 */
function steadied(fresh) {
  const { ids, cursor, word, view } = state;
  /** @param {number} id */
  const isDone = (id) => (state.rows.get(id)?.label ?? null) !== null || Boolean(unsavedOn(id));
  const last = ids && view === "queue" ? Math.max(cursor, ids.findLastIndex(isDone)) : -1;
  const head = ids?.slice(0, last + 1) ?? [];
  const order = new Set([...head, ...fresh]);
  const own = unsaved().filter((it) => it.word === word && it.view === view);
  const strays = new Set(own.flatMap(({ lines }) => lines).filter((id) => !order.has(id)));
  const all = [...strays, ...order];
  const current = currentId();
  if (current && !order.has(current) && !strays.has(current)) all.splice(cursor, 0, current);
  return all;
}

/** @param {number[]} ids */
function adopt(ids) {
  const position = ids.indexOf(currentId());
  state.cursor = position >= 0 ? position : Math.max(Math.min(state.cursor, ids.length - 1), 0);
  state.ids = ids;
  if (state.selection.size) state.selection = new Set(ids.filter((id) => state.selection.has(id)));
}

/** @type {(row: Row, revision: number) => [number, Row]} */
function refreshed(row, revision) {
  const old = state.rows.get(row.id);
  const isChanged = old && old.label !== row.label;
  const former = isChanged
    ? { revision: seenAt(old), until: Date.now() + READING_MS }
    : old?.former;
  return [row.id, { ...row, revision, former }];
}

/**
 * The revision at which the user can be taken to have seen the row.
 * @param {Row} row
 */
export const seenAt = ({ revision, former }) =>
  former && Date.now() < former.until ? former.revision : revision;

const syncListing = oneAtATime(async () => {
  if (!currentWord()) return;
  const [key, known] = [listingKey(), state.revision];
  const isReordered = isListing() && (isOrderStale || !state.ids);
  isOrderStale = false;
  const order = isReordered ? await ask(wordRoute("order"), listed()) : null;
  if (key !== listingKey()) return;
  const ids = order ? steadied(order.ids) : (state.ids ?? []);
  const near = ids.slice(Math.max(state.cursor - 2, 0), state.cursor + 8);
  const wanted = [...ids.slice(Math.max(sight[0] - MARGIN, 0), sight[1] + MARGIN), ...near];
  const reply = await ask(wordRoute("rows"), { ids: wanted, view: listed().view });
  if (key !== listingKey()) return;
  // These rows are older than a label that has been saved since.
  if (known < state.revision && reply.revision < state.revision) return void resync(isReordered);
  const rows = new Map(
    /** @type {Row[]} */ (reply.rows).map((row) => refreshed(row, reply.revision)),
  );
  const gone = new Set(wanted.filter((id) => !rows.has(id) && !unsavedOn(id)));
  const isFirst = !state.ids;
  if (order) adopt(steadied(order.ids).filter((id) => !gone.has(id)));
  // A list that is to be labelled in order opens at its first open line.
  if (order && isFirst && ["sample", "queue"].includes(state.view))
    state.cursor = Math.max(state.ids?.indexOf(order.ids[order.first_open]) ?? 0, 0);
  Object.assign(state, {
    revision: reply.revision,
    seen: reply.revision,
    about: reply.about,
    rows,
  });
  paint();
});

/** @param {boolean} reorders */
function resync(reorders) {
  isOrderStale ||= reorders;
  return syncListing();
}

const syncProject = oneAtATime(async () => {
  const project = (state.project = await ask("overview"));
  if (!currentWord()) state.seen = state.revision = project.revision;
  if (!currentWord() && (state.word || project.words.length))
    show({ word: project.words[0]?.id ?? null });
  paint();
});

/** Labelled lines stay where they are until the list is asked for anew, except in the queue. */
export async function sync(reorders = false) {
  await Promise.all([syncProject(), resync(reorders || state.view === "queue")]);
}

/**
 * Changes what is listed, and starts at its top.
 * @param {Partial<typeof state>} changes
 */
export function show(changes) {
  const isOtherWord = "word" in changes && changes.word !== state.word;
  if (isOtherWord) {
    Object.assign(state, { about: null, filter: "all", search: "", like: null, region: null });
    state.meaning = null;
  }
  Object.assign(state, { ids: null, rows: new Map(), cursor: 0, selection: new Set() }, changes);
  if (state.sort === "similar" && !state.like) state.sort = "corpus";
  if (state.sort === "meaning" && !state.meaning) state.sort = "corpus";
  sight = [0, sight[1] - sight[0]];
  paint();
  return syncListing();
}

/** @type {(first: number, end: number) => void} */
export function bringIntoSight(first, end) {
  const hasMoved = sight[0] !== first || sight[1] !== end;
  sight = [first, end];
  const soon = state.ids?.slice(Math.max(first - MARGIN / 2, 0), end + MARGIN / 2) ?? [];
  if (hasMoved && soon.some((id) => !state.rows.has(id))) syncListing();
}

/**
 * Asks every second whether anything has changed, and catches up after any failure.
 * @param {{search?: number, lines?: number}} last
 */
export async function watch(last = {}) {
  try {
    const signal = AbortSignal.timeout(PULSE_TIMEOUT_MS);
    const pulse = await (await request("project/pulse", { signal })).json();
    state.nameKey ||= `polyseme ${pulse.opened} ${pulse.annotator}`;
    state.annotator ||= localStorage.getItem(state.nameKey) ?? pulse.annotator;
    if ((state.opened ||= pulse.opened) !== pulse.opened)
      return location.replace(location.pathname);
    const isBack = reconnected();
    if (isBack) state.recoveries += 1;
    const hasResent = await resend();
    const reorders = pulse.search !== last.search || pulse.lines !== last.lines;
    // Not awaited: if these hang, the next pulse is what finds it out.
    if (reorders || isBack || hasResent || pulse.revision > state.seen)
      syncProject().then(() => resync(reorders || state.view === "queue"));
    last = pulse;
  } catch (error) {
    failed(error);
  }
  paint();
  setTimeout(watch, PULSE_MS, last);
}
