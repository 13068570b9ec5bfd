// The keyboard.
import { byId, element } from "../shared/dom.js";
import { focusList, moveTo, pageSize, select, toggleSelected } from "./concordance.js";
import { toggleWide } from "./context.js";
import { dialog } from "./dialog.js";
import { accept, giveLabel, setUndone } from "./labelling.js";
import { senseWithKey } from "./labels.js";
import { addSense } from "./sense-dialogs.js";
import { findSense } from "./sense-finder.js";
import { currentWord, isListing, state } from "./state.js";
import { show } from "./syncing.js";

export const VIEWS = {
  queue: "Queue",
  lines: "Lines",
  map: "Map",
  sample: "Sample",
  agreement: "Agreement",
  figures: "Figures",
  history: "History",
};

const HELP = [
  [["Enter"], "Accept the suggestion"],
  [["1", "2", "…"], "Give the sense that has this key"],
  [[";"], "Give any sense, by its number or name"],
  [["N", "X", "U"], "None of these; not this word; unsure"],
  [["Del"], "Clear the label"],
  [["+"], "Add a sense"],
  [["Z"], "Undo what was done in this tab; with Shift, redo"],
  [["↑", "↓", "J", "K"], "Move; with Shift, select"],
  [["Space"], "Select the line. A label then goes to all that are selected"],
  [["Ctrl+A"], "Select every listed line"],
  [["Esc"], "Deselect, and return to the lines"],
  [["C"], "Show more context, or less"],
  [["/"], "Search"],
  [["←", "→"], "The previous or next view"],
  [[",", "."], "The previous or next word"],
  [["?"], "This list"],
];

export const showKeys = () =>
  dialog("Keys", [
    element(
      "dl.key-list",
      HELP.flatMap(([keys, what]) => [
        element(
          "dt",
          keys.map((key) => element("kbd", key)),
        ),
        element("dd", what),
      ]),
    ),
  ]);

/** With a Cyrillic layout, or a French one's digits, a key counts by its place. */
function keyName({ key, code, shiftKey }) {
  const digit = code.match(/^Digit(\d)$/)?.[1];
  if (digit && !shiftKey && key !== "+") return digit;
  return /^Key/.test(code) && /^\P{ASCII}$/u.test(key)
    ? code.slice(3).toLowerCase()
    : key.length === 1
      ? key.toLowerCase()
      : key;
}

const neighbour = (items, item, step) => items.at((items.indexOf(item) + step) % items.length);
const stepView = (step) =>
  show({ view: neighbour(Object.keys(VIEWS), state.view, step) }).then(focusList);
const stepWord = (step) =>
  show({
    word: neighbour(
      state.project.words.map(({ id }) => id),
      state.word,
      step,
    ),
  }).then(focusList);

async function search() {
  if (state.view !== "lines") show({ view: "lines" });
  byId("search").select();
}

const anywhere = ({ shiftKey }) => ({
  z: () => setUndone(!shiftKey),
  "?": showKeys,
  "/": search,
  ArrowLeft: () => stepView(-1),
  ArrowRight: () => stepView(1),
  ",": () => stepWord(-1),
  ".": () => stepWord(1),
});

const steps = () => ({
  ArrowDown: 1,
  j: 1,
  ArrowUp: -1,
  k: -1,
  PageDown: pageSize(),
  PageUp: -pageSize(),
  End: Infinity,
  Home: -Infinity,
});

const onLines = {
  Enter: accept,
  " ": toggleSelected,
  c: toggleWide,
  "+": addSense,
  "=": addSense,
  ";": findSense,
  n: () => giveLabel("none"),
  x: () => giveLabel("not-word"),
  u: () => giveLabel("unsure"),
  Delete: () => giveLabel(null),
  Backspace: () => giveLabel(null),
  Escape: () => (select([]), focusList()),
};

function commandFor(event, key) {
  const { target } = event;
  // A menu that was closed with no choice keeps the focus, but has no use for these keys.
  const isPassedOn = target.matches("#tools select") && /^\S$/.test(key);
  if (target.matches("input, select, textarea") && !isPassedOn) {
    return target.closest("#tools") && ["Escape", "Enter"].includes(key) && focusList;
  }
  if (event.ctrlKey || event.metaKey) {
    return { z: anywhere(event).z, a: isListing() && (() => select(state.ids ?? [])) }[key];
  }
  if (anywhere(event)[key] || !isListing()) return anywhere(event)[key];
  if (target.matches("button, summary") && ["Enter", " "].includes(key)) return null;
  if (key in steps())
    return () => (focusList(), moveTo(state.cursor + steps()[key], event.shiftKey));
  return onLines[key] ?? (senseWithKey(key) && (() => giveLabel(senseWithKey(key).id)));
}

document.onkeydown = (event) => {
  if (
    event.defaultPrevented ||
    event.altKey ||
    !currentWord() ||
    document.querySelector("dialog[open]")
  )
    return;
  const key = keyName(event);
  const command = commandFor(event, key);
  if (!command) return;
  event.preventDefault();
  // A key that is held down must not label lines that nobody has read.
  if (!event.repeat || key in steps()) command();
};
