// Giving labels and taking them back. A label is ticked only once the server has it on the disk.
import { counted } from "../shared/dom.js";
import { Unreachable } from "../shared/requests.js";
import { moveTo } from "./concordance.js";
import { change, failed, say, warn, wordRoute } from "./server.js";
import { currentRow, paint, state } from "./state.js";
import { sync } from "./syncing.js";

async function save(route, body, labelOf) {
  const isBulk = state.selection.size > 0;
  if (!isBulk && !currentRow()) return;
  const lines = isBulk ? [...state.selection] : [currentRow().id];
  const seen = isBulk ? state.selectedAt : currentRow().revision;
  const { annotator, view } = state;
  const shown = lines
    .filter((id) => state.rows.has(id))
    .map((id) => [id, labelOf(state.rows.get(id))]);
  for (const [id, label] of shown) state.saving.set(id, label);
  state.selection = new Set();
  if (!isBulk && body.label !== null) moveTo(state.cursor + 1);
  paint();
  try {
    await change(wordRoute(route), { lines, ...body }, seen);
    for (const [id, label] of annotator === state.annotator && route === "label" ? shown : []) {
      if (state.rows.has(id)) state.rows.get(id).label = label;
    }
  } catch (error) {
    failed(error);
    if (error instanceof Unreachable)
      warn(
        "failure",
        `The label of ${counted(lines.length, "line")} was not confirmed. Give it again.`,
      );
    if (view === state.view && state.ids?.includes(lines[0]))
      moveTo(Math.min(state.cursor, state.ids.indexOf(lines[0])));
  }
  for (const [id, label] of shown) if (state.saving.get(id) === label) state.saving.delete(id);
  paint();
  sync();
}

export const giveLabel = (label) =>
  save("label", { label, settles: state.view === "agreement" && state.settling }, () => label);

export function accept() {
  const row = currentRow();
  if (state.selection.size) {
    if (["sample", "agreement"].includes(state.view))
      return say("These lines have no suggestions. Pick a sense.");
    return save("accept", {}, (own) => own.label ?? own.suggestion);
  }
  if (!row) return;
  if (row.label !== null || state.saving.has(row.id)) moveTo(state.cursor + 1);
  else if (row.suggestion !== null) giveLabel(row.suggestion);
  else say("This line has no suggestion to accept. Pick a sense.");
}

/** With no `action`, it is this person's latest on this word. */
export async function setUndone(undone, action = null) {
  try {
    const { line } = await change("undo", { undone, action, word: state.word });
    if (state.ids?.includes(line)) moveTo(state.ids.indexOf(line));
    await sync(!line);
  } catch (error) {
    failed(error);
  }
}
