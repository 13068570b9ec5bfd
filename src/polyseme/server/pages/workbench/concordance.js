// The list of lines. Only the rows in sight exist, so it scrolls alike with 50 lines or 50,000.
import { byId, element } from "../shared/dom.js";
import { chipOf, kwic, unsavedChip } from "./labels.js";
import { isLate, unsavedOn } from "./outbox.js";
import { alwaysPaint, currentId, isListing, paint, painter, senses, state } from "./state.js";
import { bringIntoSight } from "./syncing.js";

export const list = byId("lines");
const body = byId("rows");
const OVERSCAN = 8;
const LOOK_AHEAD = 3;
let drawn = new Map();
let anchor = 0;

const rowHeight = () => parseFloat(getComputedStyle(list).getPropertyValue("--row"));
export const pageSize = () => Math.max(Math.floor(list.clientHeight / rowHeight()), 1);
export const focusList = () => (isListing() ? list : byId("report")).focus({ preventScroll: true });

function rowNode(id, position, height) {
  const row = state.rows.get(id);
  const isSelected = state.selection.has(id);
  const entry = unsavedOn(id);
  const looks = JSON.stringify([
    position,
    height,
    position === state.cursor,
    isSelected,
    entry && [entry.request, entry.refusal, isLate(entry)],
    row && [row.label, row.suggestion, row.chances[row.suggestion]],
    senses().map(({ name }) => name),
  ]);
  if (drawn.get(id)?.looks === looks) return drawn.get(id);
  const properties = {
    id: `line-${id}`,
    role: "option",
    ariaSelected: `${isSelected}`,
    ariaPosInSet: position + 1,
    ariaSetSize: state.ids.length,
  };
  const node = element(
    position === state.cursor ? "div.line.current" : "div.line",
    properties,
    element("span.tick"),
    row && kwic(row),
    entry ? unsavedChip(entry, id) : row && chipOf(row),
  );
  node.style.top = `${position * height}px`;
  return Object.assign(node, { looks, position });
}

function draw() {
  if (!isListing()) return;
  const [ids, height] = [state.ids ?? [], rowHeight()];
  body.style.height = `${ids.length * height}px`;
  const first = Math.max(Math.floor(list.scrollTop / height) - OVERSCAN, 0);
  const end = first + pageSize() + 2 * OVERSCAN;
  drawn = new Map(ids.slice(first, end).map((id, i) => [id, rowNode(id, first + i, height)]));
  const nodes = [...drawn.values()];
  for (const node of [...body.children]) if (!nodes.includes(node)) node.remove();
  nodes.forEach((node, i) => node.isConnected || body.insertBefore(node, body.children[i] ?? null));
  list.setAttribute("aria-activedescendant", drawn.get(currentId())?.id ?? "");
  if (state.ids) bringIntoSight(first, end);
}

function scrollToCursor() {
  const height = rowHeight();
  const ahead = Math.min(LOOK_AHEAD, Math.floor((pageSize() - 1) / 2));
  body.style.height = `${(state.ids?.length ?? 0) * height}px`;
  const [top, bottom] = [(state.cursor - ahead) * height, (state.cursor + ahead + 1) * height];
  list.scrollTop = Math.min(Math.max(list.scrollTop, bottom - list.clientHeight), top);
}

export function select(ids) {
  if (!state.selection.size) state.selectedAt = state.seen;
  state.selection = new Set(ids);
  paint();
}

export function toggleSelected() {
  const selection = new Set(state.selection);
  if (currentId() && !selection.delete(currentId())) selection.add(currentId());
  select(selection);
}

export function moveTo(position, extendsSelection = false) {
  if (!state.ids?.length) return;
  if (extendsSelection && !state.selection.size) anchor = state.cursor;
  state.cursor = Math.min(Math.max(position, 0), state.ids.length - 1);
  if (!extendsSelection) anchor = state.cursor;
  else select(state.ids.slice(Math.min(anchor, state.cursor), Math.max(anchor, state.cursor) + 1));
  paint();
}

body.onclick = (event) => {
  const line = event.target.closest(".line");
  if (!line) return;
  const toggles = event.target.matches(".tick") || event.ctrlKey || event.metaKey;
  moveTo(line.position, event.shiftKey);
  if (toggles && !event.shiftKey) toggleSelected();
};

list.addEventListener("scroll", draw, { passive: true });
new ResizeObserver(draw).observe(list);
painter(() => [state.cursor, Boolean(state.ids), state.isWide], scrollToCursor);
// Each row knows whether it has changed, which is cheaper than comparing all that rows depend on.
alwaysPaint(draw);
