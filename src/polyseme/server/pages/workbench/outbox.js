// @ts-check
// Changes on their way to the project, in the order that they were made.
//
// A label stays here, and in the browser's storage, until the server has it on the disk or a person
// discards it. Its request has an id, so the server does it only once, whichever tab sends it.
import { postJson } from "../shared/requests.js";
import { address, author, failed, isFinal, randomId, say, warn, withdraw } from "./server.js";
import { paint, state } from "./state.js";

/**
 * One key's worth of labels. `shown` has each line's, if suggestions were accepted. With a
 * `refusal` it waits for a person, and without one it is sent again.
 * @typedef {{request: string, made: number, author: {annotator: string, tab: string, seen: number},
 *   word: number | null, view: string, settling: boolean, route: string, lines: number[],
 *   body: {label?: import("./state.js").Label, shown?: Record<number, number>},
 *   refusal?: string}} Entry
 */

const LATE_MS = 1500;
const LABEL_TIMEOUT_MS = 10_000;
const CHANGE_TIMEOUT_MS = 120_000;

/** @type {Map<string, Entry>} by request */
const entries = new Map();
/** @type {Set<string>} the requests that the browser would not store */
const unstored = new Set();
/** @type {Map<number, Entry> | null} */
let byLine = null;
let indexedFor = "";
let lastMade = 0;
let turns = 0;
/** @type {Promise<unknown>} */
let lastTurn = Promise.resolve();

const prefix = () => `polyseme ${state.opened} unsaved `;
const inOrder = () => [...entries.values()].sort((a, b) => a.made - b.made);
const waiting = () => inOrder().filter(({ refusal }) => !refusal);

export const isEmpty = () => !entries.size;

/** The present annotator's entries, the oldest first. */
export const unsaved = () => inOrder().filter((it) => it.author.annotator === state.annotator);

/** @param {Entry} entry */
export const isLate = (entry) => Date.now() - entry.made >= LATE_MS;

/**
 * The latest of them for a line.
 * @param {number} line
 */
export function unsavedOn(line) {
  if (!byLine || indexedFor !== state.annotator) {
    byLine = new Map(unsaved().flatMap((entry) => entry.lines.map((id) => [id, entry])));
    indexedFor = state.annotator;
  }
  return byLine.get(line);
}

/** @param {Entry} entry */
function keep(entry) {
  entries.set(entry.request, entry);
  byLine = null;
  try {
    localStorage.setItem(prefix() + entry.request, JSON.stringify(entry));
  } catch {
    unstored.add(entry.request);
    warn("storage", "The browser's storage is full, so a reload would lose what is not saved.");
  }
}

/** @param {Entry} entry */
export function discard({ request }) {
  entries.delete(request);
  byLine = null;
  localStorage.removeItem(prefix() + request);
}

/** Takes up what other tabs have left, and drops what they have dealt with. */
function readStored() {
  for (const request of entries.keys()) if (!unstored.has(request)) entries.delete(request);
  for (const key of Object.keys(localStorage).filter((key) => key.startsWith(prefix()))) {
    const entry = JSON.parse(localStorage.getItem(key) ?? "null");
    if (entry) entries.set(entry.request, entry);
  }
  byLine = null;
}

/**
 * @template T
 * @param {() => Promise<T>} work
 */
function inTurn(work) {
  turns += 1;
  const turn = lastTurn.then(work).finally(() => (turns -= 1));
  lastTurn = turn.catch(() => {});
  return turn;
}

/** @param {{revision: number, summary: string}} done */
function confirm(done) {
  state.revision = Math.max(state.revision, done.revision);
  withdraw("failure");
  say(`${done.summary}.`);
}

/**
 * A later label takes the place of a refused one on the same line.
 * @param {Entry} entry
 */
function supersede(entry) {
  const lines = new Set(entry.lines);
  for (const other of inOrder()) {
    if (other.made >= entry.made || other.author.annotator !== entry.author.annotator) continue;
    const rest = other.lines.filter((line) => !lines.has(line));
    if (!rest.length) discard(other);
    else if (rest.length < other.lines.length) keep({ ...other, lines: rest });
  }
}

/** @param {Entry} entry */
async function deliver(entry) {
  const { request, word, route, lines, body } = entry;
  const message = { author: { ...entry.author, request }, lines, ...body };
  try {
    const signal = AbortSignal.timeout(LABEL_TIMEOUT_MS);
    confirm(await postJson(address(`words/${word}/${route}`), message, signal));
    discard(entry);
    const isShown = body.label !== undefined && entry.author.annotator === state.annotator;
    for (const line of isShown ? lines : []) {
      const row = state.rows.get(line);
      if (row) row.label = body.label ?? null;
    }
  } catch (error) {
    if (!isFinal(error)) throw error;
    keep({ ...entry, refusal: /** @type {Error} */ (error).message });
  }
  supersede(entry);
  paint();
}

/**
 * Sends what was made until then. It stops at the first that gets no answer, to keep the order.
 * @param {number} until
 */
async function deliverUntil(until) {
  for (let next; (next = waiting()[0]) && next.made <= until;) await deliver(next);
}

/**
 * Marks the lines at once. The promise is kept when the server has answered, or has failed to.
 * @param {string} route
 * @param {number[]} lines
 * @param {Entry["body"]} body
 * @param {number} seen the revision that the lines were shown at
 */
export function send(route, lines, body, seen) {
  const { word, view, settling } = state;
  const made = (lastMade = Math.max(Date.now(), lastMade + 1));
  const place = { word, view, settling };
  keep({ request: randomId(), made, author: author(seen), ...place, route, lines, body });
  setTimeout(paint, LATE_MS + 50);
  return inTurn(() => deliverUntil(made)).catch(failed);
}

/** Sends again what has had no answer. It says whether there was anything. */
export async function resend() {
  if (turns) return false;
  readStored();
  const late = waiting().findLast(isLate);
  if (late) await inTurn(() => deliverUntil(late.made)).catch(failed);
  return Boolean(late);
}

/**
 * Runs `work` once the labels that were given before it have been answered.
 * @template T
 * @param {(lastLabel: Entry | undefined) => Promise<T>} work gets this tab's last label, if refused
 */
export function afterLabels(work) {
  const made = lastMade;
  return inTurn(async () => {
    await deliverUntil(made);
    return work(unsaved().find((entry) => entry.made === made));
  });
}

/**
 * Any other change. It is not kept if it fails. Call it inside `afterLabels`.
 * @param {string} route
 * @param {object} message
 */
export async function post(route, message) {
  const done = await postJson(address(route), message, AbortSignal.timeout(CHANGE_TIMEOUT_MS));
  confirm(done);
  return done;
}

/** @type {(route: string, body?: object, seen?: number) => Promise<any>} */
export function change(route, body = {}, seen = state.seen) {
  const message = { author: author(seen), ...body };
  return afterLabels(() => post(route, message));
}
