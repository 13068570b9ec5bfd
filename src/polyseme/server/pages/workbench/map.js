// The map of uses: a dot for each line, near the lines that mean the same. A region can be selected.
import { byId, fill } from "../shared/dom.js";
import { focusList, select } from "./concordance.js";
import { hueOf, kwic } from "./labels.js";
import { ask, oneAtATime, wordRoute } from "./server.js";
import { currentWord, painter, senses, state } from "./state.js";
import { show } from "./syncing.js";

const frame = byId("map");
const caption = byId("map-line");
export const canvas = frame.querySelector("canvas");
const dots = document.createElement("canvas");
const isDark = matchMedia("(prefers-color-scheme: dark)");
const [PADDING, REACH, STEP] = [16, 10, 12];
let map = null;
let lasso = [];
let ring = null;
let pointedAt = null;
// Kept, as asking the canvas for each of many dots is slow.
let size = [0, 0];

const at = (i) =>
  [map.x[i], map.y[i]].map((share, axis) => PADDING + share * (size[axis] - 2 * PADDING));

function colour(label) {
  const [lightness, chroma] = isDark.matches ? [0.78, 0.12] : [0.55, 0.15];
  return typeof label === "number"
    ? `oklch(${lightness} ${chroma} ${hueOf(label)})`
    : `oklch(${lightness} 0 0)`;
}

function scaled(surface) {
  surface.width = Math.max(canvas.clientWidth * devicePixelRatio, 1);
  surface.height = Math.max(canvas.clientHeight * devicePixelRatio, 1);
  const pen = surface.getContext("2d");
  pen.scale(devicePixelRatio, devicePixelRatio);
  return pen;
}

/** As in the list, a confirmed label is solid and a suggestion is hollow. */
function drawDots() {
  size = [canvas.clientWidth, canvas.clientHeight];
  if (frame.hidden) return;
  const pen = scaled(dots);
  const radius = Math.min(Math.max(70 / Math.sqrt(map?.ids.length ?? 1), 1.2), 4);
  const colours = new Map(
    [...new Set([map?.labels, map?.suggestions].flat())].map((label) => [label, colour(label)]),
  );
  const region = state.region && new Set(state.region);
  for (const isConfirmed of [false, true]) {
    map?.ids.forEach((id, i) => {
      if ((map.labels[i] !== null) !== isConfirmed) return;
      pen.globalAlpha = region && !region.has(id) ? 0.22 : 0.9;
      pen[isConfirmed ? "fillStyle" : "strokeStyle"] = colours.get(
        map.labels[i] ?? map.suggestions[i],
      );
      pen.beginPath();
      pen.arc(...at(i), radius + isConfirmed, 0, 2 * Math.PI);
      pen[isConfirmed ? "fill" : "stroke"]();
    });
  }
  drawOutline();
}

function outline() {
  const path = new Path2D();
  if (ring) path.arc(ring.x, ring.y, ring.radius, 0, 2 * Math.PI);
  for (const point of lasso) path.lineTo(...point);
  path.closePath();
  return path;
}

function drawOutline() {
  const pen = scaled(canvas);
  pen.drawImage(dots, 0, 0, canvas.clientWidth, canvas.clientHeight);
  pen.strokeStyle = getComputedStyle(canvas).color;
  pen.setLineDash([4, 3]);
  pen.stroke(outline());
}

async function pickRegion(ids) {
  [lasso, ring] = [[], null];
  await show({ region: ids.length ? ids : null });
  select(state.region ? (state.ids ?? []) : []);
  drawDots();
  focusList();
}

function enclosed() {
  const [pen, path] = [new OffscreenCanvas(1, 1).getContext("2d"), outline()];
  return map.ids.filter((_, i) => pen.isPointInPath(path, ...at(i)));
}

function nearest(x, y) {
  let [best, least] = [null, REACH];
  map?.ids.forEach((id, i) => {
    const [left, top] = at(i);
    const distance = Math.hypot(left - x, top - y);
    if (distance < least) [best, least] = [id, distance];
  });
  return best;
}

const showCaption = oneAtATime(async () => {
  const [row] = pointedAt
    ? (await ask(wordRoute("rows"), { ids: [pointedAt], view: "lines" })).rows
    : [];
  caption.hidden = !(row && pointedAt);
  fill(caption, row && kwic(row));
});

function pointAt(x, y) {
  const line = x === null ? null : nearest(x, y);
  caption.classList.toggle("above", y > canvas.clientHeight / 2);
  if (line === pointedAt) return;
  pointedAt = line;
  showCaption();
}

canvas.onpointerdown = ({ offsetX, offsetY, pointerId }) => {
  canvas.setPointerCapture(pointerId);
  [lasso, ring] = [[[offsetX, offsetY]], null];
};

canvas.onpointermove = ({ offsetX, offsetY }) => {
  if (!lasso.length) return pointAt(offsetX, offsetY);
  lasso.push([offsetX, offsetY]);
  drawOutline();
};

canvas.onpointerup = ({ offsetX, offsetY }) => {
  if (!map || !lasso.length) return;
  const inside = enclosed();
  pickRegion(inside.length ? inside : [nearest(offsetX, offsetY)].filter(Boolean));
};

canvas.onpointerleave = canvas.onblur = () => pointAt(null);

canvas.onkeydown = (event) => {
  const moves = {
    ArrowLeft: [-1, 0, 0],
    ArrowRight: [1, 0, 0],
    ArrowUp: [0, -1, 0],
    ArrowDown: [0, 1, 0],
    "+": [0, 0, 1],
    "=": [0, 0, 1],
    "-": [0, 0, -1],
  };
  const selects = [" ", "Enter"].includes(event.key);
  if (!map || event.ctrlKey || event.metaKey || !(moves[event.key] || selects)) return;
  event.preventDefault();
  ring ??= { x: canvas.clientWidth / 2, y: canvas.clientHeight / 2, radius: 3 * STEP };
  if (selects) return void pickRegion(enclosed());
  const [right, down, wider] = moves[event.key].map(
    (sign) => sign * STEP * (event.shiftKey && event.key !== "+" ? 5 : 1),
  );
  ring.x = Math.min(Math.max(ring.x + right, 0), canvas.clientWidth);
  ring.y = Math.min(Math.max(ring.y + down, 0), canvas.clientHeight);
  ring.radius = Math.max(ring.radius + wider, STEP);
  pointAt(ring.x, ring.y);
  drawOutline();
};

const load = oneAtATime(async () => {
  const { word } = state;
  if (map?.word !== word) map = null;
  if (!map) fill(caption, "Drawing the map…").hidden = false;
  drawDots();
  const reply = await ask(wordRoute("map"));
  if (word !== state.word) return;
  map = { ...reply, word };
  caption.hidden = true;
  frame.dataset.dots = map.ids.length;
  drawDots();
});

painter(
  () => state.view === "map" && [currentWord(), state.revision, state.annotator, state.recoveries],
  () => {
    frame.hidden = state.view !== "map";
    if (!frame.hidden && currentWord()) load();
  },
);
painter(() => [state.region?.length, senses().map(({ id }) => id)], drawDots);
new ResizeObserver(drawDots).observe(canvas);
isDark.onchange = drawDots;
