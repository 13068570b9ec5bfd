// Adding, changing, merging and splitting senses.
import { button, counted, element } from "../shared/dom.js";
import { choice, dialog, field, input } from "./dialog.js";
import { target } from "./labelling.js";
import { kwic } from "./labels.js";
import { change } from "./outbox.js";
import { ask, wordRoute } from "./server.js";
import { currentWord, senses, state } from "./state.js";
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

/** The change is checked against the project as the dialog last showed it. */
function changing(route, bodyOf, seen = state.seen) {
  return async (values, working) => {
    working("Saving…");
    try {
      const body = bodyOf(values);
      if (body) await change(wordRoute(route), body, seen);
    } catch (error) {
      if (error.status !== 409) throw error;
      await sync();
      seen = state.seen;
      throw new Error(`${error.message} To replace that change with yours, send this again.`);
    }
    state.selection = new Set();
    await sync();
  };
}

export function addSense() {
  const { lines = [], seen, ...how } = target() ?? {};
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
          ` ${how.settles ? "Settle" : "Label"} ${which} with it`,
        ),
    ],
    "Add",
    changing(
      "senses/add",
      (values) => ({
        ...named(values),
        lines: values.has("labels") ? lines : [],
        ...how,
      }),
      seen,
    ),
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
      return { ...named(values), lines, split_from: sense.id, staying, blind: false };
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
    changing("senses/edit", (values) => {
      const edits = Object.entries(named(values)).filter(([name, text]) => text !== sense[name]);
      return edits.length > 0 && { sense: sense.id, ...Object.fromEntries(edits) };
    }),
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
        state.about.is_blinded
          ? "Finish your second opinions first: this would show which senses your colleagues have used."
          : `${counted(unused.length, "sense")} of ${senses().length}: no line has them as its label or its suggestion. You can undo this.`,
      ),
    ],
    unused.length > 0 && "Remove",
    changing("senses/remove", () => ({ senses: unused })),
  );
}

export function restartSenses() {
  const origin = choice("origin", ORIGINS);
  const placeholder = "Let the model choose";
  const clusters = input("clusters", { type: "number", min: 2, max: 50, placeholder });
  clusters.oninput = () => (origin.value = "clusters");
  origin.onchange = () => origin.value === "clusters" || (clusters.value = "");
  dialog(
    `Start the senses of “${currentWord().word}” again`,
    [
      field(
        "From",
        origin,
        "They replace the present senses, so no line may be labelled with one of those.",
      ),
      field("Number of clusters", clusters),
    ],
    "Start",
    changing("senses/start", (values) => ({
      origin: values.get("origin"),
      clusters: Number(values.get("clusters")) || null,
    })),
  );
}
