// @ts-check
// Giving labels and taking them back. The cursor never waits for the server, nor goes back for it.
import { moveTo } from "./concordance.js";
import { afterLabels, discard, post, send, unsavedOn } from "./outbox.js";
import { author, failed, say } from "./server.js";
import { currentId, currentRow, paint, state } from "./state.js";
import { seenAt, sync } from "./syncing.js";

/**
 * How the selected lines, or else the current one, are being shown.
 * @returns {{lines: number[], seen: number, blind: boolean, settles: boolean} | undefined}
 */
export function target() {
  const row = currentRow();
  if (state.selection.size) {
    const lines = [...state.selection];
    const shown = [...state.rows.values()].filter(({ id }) => state.selection.has(id));
    const blind = ["sample", "agreement"].includes(state.view);
    return { lines, seen: state.selectedAt, blind, settles: shown.some((it) => it.settles) };
  }
  return row && { lines: [row.id], seen: seenAt(row), blind: row.blind, settles: row.settles };
}

/** @type {(...values: Parameters<typeof send>) => Promise<void>} */
async function save(...values) {
  const sent = send(...values);
  state.selection = new Set();
  paint();
  await sent;
  sync();
}

/** @param {import("./state.js").Label} label */
export function giveLabel(label) {
  const chosen = target();
  if (!chosen)
    return void (currentId() && say("This line has not arrived yet, so it has no label."));
  const { lines, seen, ...how } = chosen;
  const movesOn = !state.selection.size && label !== null;
  save("label", lines, { label, ...how }, seen);
  if (movesOn) moveTo(state.cursor + 1);
}

function acceptSelected() {
  if (["sample", "agreement"].includes(state.view))
    return say("These lines have no suggestions. Pick a sense.");
  /** @param {number} id */
  const isOpen = (id) => (state.rows.get(id)?.label ?? null) === null && !unsavedOn(id);
  const lines = [...state.selection].filter(isOpen);
  if (!lines.length) return say("These lines have labels already.");
  const rows = lines.flatMap((id) => state.rows.get(id) ?? []);
  const shown = Object.fromEntries(rows.map((row) => [row.id, row.suggestion ?? 0]));
  return save("accept", lines, { shown }, state.selectedAt);
}

export function accept() {
  const row = currentRow();
  if (state.selection.size) acceptSelected();
  else if (!row) return;
  else if (row.label !== null || unsavedOn(row.id)) moveTo(state.cursor + 1);
  else if (row.suggestion !== null) giveLabel(row.suggestion);
  else say("This line has no suggestion to accept. Pick a sense.");
}

/**
 * Sends a refused label again, now that the user has seen what stood in its way.
 * @param {import("./outbox.js").Entry} entry
 */
export const insist = ({ route, lines, body }) => save(route, lines, body, state.seen);

/**
 * With no `action`, it is this tab's latest on this word, which may be a label that was refused.
 * @param {boolean} undone
 * @param {number | null} action
 */
export async function setUndone(undone, action = null) {
  const message = { author: author(), undone, action, word: state.word };
  const from = currentId();
  try {
    const { line } = await afterLabels(async (refused) => {
      if (!refused || !undone || action) return post("undo", message);
      discard(refused);
      say("Discarded the label that was not saved.");
      return { line: refused.lines[0] };
    });
    // Someone who has typed on meanwhile must not be pulled back.
    if (from === currentId() && state.ids?.includes(line)) moveTo(state.ids.indexOf(line));
    paint();
    await sync(!line);
  } catch (error) {
    failed(error);
    say(`Nothing has been ${undone ? "undone" : "redone"}.`);
  }
}
