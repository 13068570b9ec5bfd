// Adding files and words, importing a labelled sheet, and merging another copy of the project.
import { button, counted, element } from "../shared/dom.js";
import { request } from "../shared/requests.js";
import { choice, dialog, field, form, input } from "./dialog.js";
import { change } from "./outbox.js";
import { ORIGINS } from "./sense-dialogs.js";
import { address, say } from "./server.js";
import { state } from "./state.js";
import { show, sync } from "./syncing.js";

const megabytes = (bytes) => `${Math.ceil(bytes / 1e6)} MB`;

const readingFields = (...more) =>
  element(
    "details",
    element("summary.note", "If a file is not read as it should be"),
    field(
      "Text column",
      input("text_column"),
      "Of a sheet, where a message asks for --text-column.",
    ),
    more,
    field(
      "Format",
      input("input_format"),
      "Such as text, csv, vertical, or lines for one item on each line.",
    ),
    field("Encoding", input("encoding"), "Such as cp1250 or koi8-r."),
  );

async function upload(route, values, working, dry_run = false) {
  const files = values.getAll("files").filter(({ name }) => name);
  const limit = state.project.most_upload_bytes;
  const large = files.find(({ size }) => size > limit);
  if (large) {
    throw new Error(
      `${large.name} has ${megabytes(large.size)}, and an upload may have ${megabytes(limit)}. ` +
        "Name it in the command, where there is no limit, or compress a text with gzip.",
    );
  }
  const reading = [...values].filter(
    ([name, value]) => /_column|encoding|format|namesake/.test(name) && value,
  );
  const replies = [];
  for (const [i, file] of files.entries()) {
    working(`Reading ${file.name} (${i + 1} of ${files.length})…`);
    const query = {
      name: file.name,
      annotator: state.annotator,
      dry_run,
      ...Object.fromEntries(reading),
    };
    replies.push(
      await (
        await request(address(`uploads/${route}`, query), { method: "POST", body: file })
      ).json(),
    );
  }
  return replies;
}

function additionFields() {
  const { files, words, most_upload_bytes } = state.project;
  const known = files.length
    ? `Already here: ${files.slice(0, 3).join(", ")}${files.length > 3 ? ` and ${counted(files.length - 3, "other")}` : ""}. `
    : "";
  return [
    field(
      "Words",
      input("words", { placeholder: "bank, cell, give up", dir: "auto", required: !words.length }),
      "Their inflected forms are found too.",
    ),
    field(
      "Files",
      input("files", { type: "file", multiple: true, required: !files.length }),
      `${known}Text, Word, HTML, sheets or CoNLL-U, of up to ${megabytes(most_upload_bytes)} each.`,
    ),
    field("Start each new word's senses from", choice("origin", ORIGINS)),
    readingFields(),
  ];
}

async function add(values, working) {
  const replies = await upload("file", values, working);
  if (replies.length)
    say(replies.length > 1 ? `Read ${counted(replies.length, "file")}.` : `${replies[0].summary}.`);
  const added =
    values.get("words").trim() &&
    (await change("words", { words: values.get("words"), origin: values.get("origin") }));
  await sync(true);
  if (added) show({ word: added.word, view: "queue" });
}

const outcomeNodes = ({ summary, notes }) =>
  [summary + ".", ...notes].map((text) => element("p", text));

/** A first upload only says what would change. */
function previewed(route, title, verb, ...fields) {
  const namesake = field(
    "A colleague's real name",
    input("namesake"),
    `Only if a colleague worked there under your name, “${state.annotator}”.`,
  );
  dialog(title, [fields, namesake], "Preview", async (values, working) => {
    const [plan] = await upload(route, values, working, true);
    dialog(title, outcomeNodes(plan), plan.is_change && verb, async (_, working) => {
      const [outcome] = await upload(route, values, working);
      await sync(true);
      say(`${outcome.summary}.`);
    });
  });
}

const importSheet = () =>
  previewed(
    "sheet",
    "Import a sheet",
    "Import",
    field(
      "Sheet",
      input("files", { type: "file", required: true }),
      "CSV, xlsx or JSONL, with columns word, text and sense: an export, or any sheet that “polyseme train” reads. Lines that are here already get its labels, and the others are added.",
    ),
    readingFields(
      field("Word column", input("word_column")),
      field("Sense column", input("sense_column")),
    ),
  );

const mergeCopy = () =>
  previewed(
    "copy",
    "Merge a copy",
    "Merge",
    field(
      "Project",
      input("files", { type: "file", required: true }),
      "Another copy of this project's file. All that was done in it is added here, under its authors' names.",
    ),
  );

const importButton = () => [
  button("", importSheet, "Import a labelled sheet…"),
  state.project.revision > 0 && button("", mergeCopy, "Merge a copy…"),
  element("span.spacer"),
];

export const addToProject = () =>
  dialog("Add words and files", additionFields(), "Add", add, ...importButton());

export function welcome() {
  const about = element(
    "p.note",
    "Name the words that you study, and the texts to find them in. The model suggests a sense for each line, and learns from your corrections.",
  );
  const node = form(
    "Start your project",
    [about, ...additionFields()],
    "Find the lines",
    add,
    ...importButton(),
  );
  node.classList.add("welcome");
  return node;
}
