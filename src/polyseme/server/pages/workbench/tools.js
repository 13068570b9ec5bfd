// The strip above the concordance, which differs with the view.
import { button, byId, counted, element, fill, number } from "../shared/dom.js";
import { focusList, select } from "./concordance.js";
import { choice, dialog, field, input } from "./dialog.js";
import { finishButton } from "./figures.js";
import { VERDICTS } from "./labels.js";
import { searchByMeaning } from "./meaning.js";
import { change } from "./outbox.js";
import { wordRoute } from "./server.js";
import { currentId, isListing, painter, senses, state } from "./state.js";
import { show } from "./syncing.js";

const SORTS = [
  ["corpus", "In the corpus's order"],
  ["left", "By left context"],
  ["right", "By right context"],
  ["sense", "By sense"],
  ["doubtful", "Least sure first"],
  ["sure", "Surest first"],
  ["similar", "Like the current line"],
  ["random", "Shuffled"],
];
const TYPING_MS = 200;
const count = element("span.note");
let typing;

const hint = (...text) => element("p.note.hint", ...text);
const counts = () => state.about?.counts ?? {};
const isBlinded = () => state.about?.is_blinded;

function menu(name, ariaLabel, options) {
  const node = Object.assign(choice(name, options, state[name]), { id: name, ariaLabel });
  node.onchange = () => {
    focusList();
    show({
      [name]: options[node.selectedIndex][0],
      like: node.value === "similar" ? currentId() || null : state.like,
    });
  };
  return node;
}

function searchBox() {
  const node = input("search", {
    id: "search",
    type: "search",
    placeholder: "Search",
    ariaLabel: "Search the lines and their sources",
    value: state.search,
  });
  node.oninput = () => {
    clearTimeout(typing);
    typing = setTimeout(() => show({ search: node.value }), TYPING_MS);
  };
  return node;
}

function lineTools() {
  const filters = [
    ["all", "All lines"],
    ["open", "Not yet labelled"],
    ["labelled", "Labelled"],
    ["surprising", "Labelled against the model"],
    ...senses().map(({ id, name }) => [id, name]),
    ...Object.entries(VERDICTS),
  ];
  const selectAll = button("", () => (focusList(), select(state.ids ?? [])), "Select all");
  return [
    searchBox(),
    menu("filter", "Show", filters),
    menu("sort", "Order", state.meaning ? [...SORTS, ["meaning", "By meaning"]] : SORTS),
    button("", searchByMeaning, "By meaning…"),
    selectAll,
    element("span.spacer"),
    count,
  ];
}

function drawSample(isEnlarging) {
  const isFirst = !counts().sample;
  const explanation = isEnlarging
    ? "More lines from the same draw make the intervals narrower."
    : "It is drawn from the lines that have no label. The model never learns from it, and shows no suggestions for it. " +
      (isFirst
        ? "Teach the model first: the better it is, the narrower the intervals."
        : "The present sample's labels become ordinary ones.");
  dialog(
    isEnlarging ? "Enlarge the sample" : "Draw a random sample",
    [
      element("p", explanation),
      field(
        isEnlarging ? "Lines to add" : "Lines",
        input("size", {
          type: "number",
          min: 1,
          max: 100_000,
          value: isEnlarging ? 50 : 100,
          required: true,
        }),
      ),
    ],
    isEnlarging ? "Enlarge" : "Draw",
    async (values) => {
      await change(wordRoute("sample"), {
        size: Number(values.get("size")),
        enlarges: isEnlarging,
      });
      await show({ view: "sample" });
    },
  );
}

const toggle = (settling, text) =>
  Object.assign(
    button("", () => (focusList(), show({ settling })), text),
    { ariaPressed: `${state.settling === settling}` },
  );

const TOOLS = {
  queue: () => [
    hint("The lines that would teach the model most come first. The order changes as it learns."),
    count,
  ],
  lines: lineTools,
  map: () => [
    hint(
      "Draw round some dots, then press a sense's key. Or Tab to the map: arrows move a ring, + and − size it, Space selects.",
    ),
    state.region && button("", () => show({ region: null }), "Show all"),
    count,
  ],
  sample: () => [
    hint("Label these in order, with no help from the model. The figures rest on them."),
    counts().sample > 0 &&
      element("b", `${number(counts().checked)} of ${number(counts().sample)} checked`),
    counts().sample > 0 && button("", () => drawSample(true), "Enlarge"),
    button(
      counts().sample ? "" : "primary",
      () => drawSample(false),
      counts().sample ? "Draw anew" : "Draw a sample",
    ),
  ],
  agreement: () => [
    toggle(false, `Second opinion · ${number(counts().second ?? 0)}`),
    toggle(
      true,
      `To settle${isBlinded() && !counts().clashes ? "" : ` · ${number(counts().disputed ?? 0)}`}`,
    ),
    hint(
      !state.settling
        ? "Someone else labelled these. You see neither their label nor a suggestion."
        : counts().clashes
          ? "Where you gave two labels in two copies, choose yours. Elsewhere, a label holds for everyone."
          : "The label that you give here holds for everyone.",
    ),
    isBlinded() && finishButton(),
  ],
};

const EMPTY = {
  queue: () => "Every line has a label.",
  sample: () =>
    "A random sample tells how accurate the model is on this corpus, and corrects the senses' shares.",
  agreement: () =>
    state.settling
      ? isBlinded()
        ? "Any disagreements stay hidden until you have finished your second opinions."
        : "There is no disagreement to settle."
      : "Nobody else has labelled a line that you have not. A colleague takes a turn by giving their name, at the top right.",
};

const varying = () =>
  ({
    lines: [senses().map(({ id, name }) => [id, name]), state.meaning],
    map: Boolean(state.region),
    sample: counts(),
    agreement: [counts(), state.settling, isBlinded()],
  })[state.view];

painter(
  () => [state.word, state.view, isListing(), varying()],
  () => fill(byId("tools"), isListing() && TOOLS[state.view]()),
);

painter(
  () => [
    state.view,
    state.settling,
    state.ids?.length,
    counts(),
    isBlinded(),
    state.project?.search,
  ],
  () => {
    const { lines, labelled, sample } = counts();
    const apart = sample ? `, besides ${number(sample)} in the sample` : "";
    count.textContent = !state.ids
      ? ""
      : state.view === "queue"
        ? `${number(labelled)} of ${number(lines)} labelled`
        : counted(state.ids.length, "line") + apart;
    const isEmpty = state.ids?.length === 0;
    byId("lines").hidden = isEmpty;
    byId("nothing").hidden = !isEmpty;
    byId("nothing").textContent = lines
      ? (EMPTY[state.view]?.() ?? "No line matches.")
      : state.project?.search
        ? "Searching the files…"
        : "This word has not been found in any file. Add more files, or check its spelling.";
  },
);

// The sense that the lines are filtered by may have been merged or removed.
painter(
  () => senses().map(({ id }) => id),
  () => {
    const isGone =
      typeof state.filter === "number" && !senses().some(({ id }) => id === state.filter);
    if (!state.about || !isGone) return;
    show({ filter: "all" });
    if (byId("filter")) byId("filter").value = "all";
  },
);
