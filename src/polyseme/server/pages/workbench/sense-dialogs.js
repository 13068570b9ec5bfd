// Adding, changing, merging and splitting senses.
import { button, counted, element } from "../shared/dom.js";
import { choice, dialog, field, input } from "./dialog.js";
import { kwic } from "./labels.js";
import { ask, change, wordRoute } from "./server.js";
import { currentId, currentWord, senses, state } from "./state.js";
import { sync } from "./syncing.js";

export const ORIGINS = [
  ["inventory", "the inventory"],
  ["clusters", "clusters of the word's uses"],
  ["nothing", "nothing"],
];

const nameFields = ({ name = "", definition = "" }) => [
  field("Name", input("name", { value: name, required: true, maxLength: 200, dir: "auto" })),
  field(
    "Definition",
    element("textarea", {
      name: "definition",
      rows: 2,
      value: definition,
      maxLength: 2000,
      dir: "auto",
    }),
    "Optional. The model learns from it too.",
  ),
];
const named = (values) => ({ name: values.get("name"), definition: values.get("definition") });

/** The change is checked against the project as it was when the dialog opened. */
function changing(route, bodyOf, seen = state.revision) {
  return async (values, working) => {
    working("Saving…");
    await change(wordRoute(route), bodyOf(values), seen);
    state.selection = new Set();
    await sync();
  };
}

export function addSense() {
  const lines = state.selection.size ? [...state.selection] : [currentId()].filter(Boolean);
  const which = state.selection.size
    ? `the ${counted(lines.length, "selected line")}`
    : "the current line";
  dialog(
    `A new sense of “${currentWord().word}”`,
    [
      ...nameFields({}),
      lines.length > 0 &&
        element(
          "label",
          input("labels", { type: "checkbox", checked: true }),
          ` Label ${which} with it`,
        ),
    ],
    "Add",
    changing("senses/add", (values) => ({
      ...named(values),
      lines: values.has("labels") ? lines : [],
    })),
  );
}

function mergeSense(sense) {
  const others = senses().filter(({ id }) => id !== sense.id);
  const options = others.map(({ id, name, definition }) => [
    id,
    `${name}  ${definition.slice(0, 60)}`,
  ]);
  dialog(
    `Merge “${sense.name}”`,
    [field("Into", choice("into", options), "Its lines take that sense, whoever labelled them.")],
    "Merge",
    changing("senses/merge", (values) => ({ sense: sense.id, into: Number(values.get("into")) })),
  );
}

async function splitSense(sense) {
  const { halves } = await ask(wordRoute("senses/halves"), { sense: sense.id });
  const line = (checked) => (row) =>
    element(
      "label",
      input("line", { type: "checkbox", value: row.id, checked }),
      kwic(row),
      element("small", { title: "You labelled this line" }, row.label !== null && "✓"),
    );
  dialog(
    `Split “${sense.name}”`,
    [
      element(
        "p.note",
        "The model has parted its lines in two. Correct the ticks: those lines are labelled with the new sense, the others here with the old one, and the suggestions follow.",
      ),
      ...nameFields({}),
      element(
        "div.halves",
        element("h3", "For the new sense"),
        halves[1].map(line(true)),
        element("h3", "Staying"),
        halves[0].map(line(false)),
      ),
    ],
    "Split",
    changing("senses/add", (values) => {
      const lines = values.getAll("line").map(Number);
      const staying = halves
        .flat()
        .map(({ id }) => id)
        .filter((id) => !lines.includes(id));
      return { ...named(values), lines, split_from: sense.id, staying };
    }),
  );
}

function removeSense(sense) {
  dialog(
    `Remove “${sense.name}”`,
    [element("p", "It will not be suggested again. You can undo this.")],
    "Remove",
    changing("senses/remove", () => ({ senses: [sense.id] })),
  );
}

export function editSense(sense) {
  dialog(
    "Change the sense",
    [...nameFields(sense), sense.key && element("p.note", `In the inventory: ${sense.key}`)],
    "Save",
    changing("senses/edit", (values) => ({ sense: sense.id, ...named(values) })),
    senses().length > 1 && button("", () => mergeSense(sense), "Merge…"),
    button(
      "",
      () =>
        splitSense(sense).catch((error) => dialog("Split", [element("p.error", error.message)])),
      "Split…",
    ),
    button("", () => removeSense(sense), "Remove…"),
    element("span.spacer"),
  );
}

export function tidySenses() {
  const unused = senses()
    .filter(({ is_used }) => !is_used)
    .map(({ id }) => id);
  dialog(
    "Remove the unused senses",
    [
      element(
        "p",
        `${counted(unused.length, "sense")} of ${senses().length}: no line has them as its label or its suggestion. You can undo this.`,
      ),
    ],
    unused.length > 0 && "Remove",
    changing("senses/remove", () => ({ senses: unused })),
  );
}

export function restartSenses() {
  dialog(
    `Start the senses of “${currentWord().word}” again`,
    [
      field(
        "From",
        choice("origin", ORIGINS),
        "They replace the present senses, so no line may be labelled with one of those.",
      ),
      field(
        "Number of clusters",
        input("clusters", { type: "number", min: 2, max: 50, placeholder: "Let the model choose" }),
      ),
    ],
    "Start",
    changing("senses/start", (values) => ({
      origin: values.get("origin"),
      clusters: Number(values.get("clusters")) || null,
    })),
  );
}
