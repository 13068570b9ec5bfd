// Downloading sheets, and saving the model.
import { button, download, element } from "../shared/dom.js";
import { post, postJson } from "../shared/requests.js";
import { choice, dialog, field, input } from "./dialog.js";
import { address, author } from "./server.js";
import { state } from "./state.js";

export async function downloadTable(table, kind) {
  const response = await post(address("export"), { author: author(), table, kind });
  download(await response.blob(), `${state.project.name}-${table}.${kind}`);
}

function saveModel() {
  dialog(
    "Save the model",
    [
      element(
        "p",
        "It learns from the labels that nobody disputes, apart from the sample, and tags this project's words.",
      ),
      field(
        "Folder",
        input("name", { value: `${state.project.name}-model`, required: true }),
        "It is made beside the project's file.",
      ),
      element("label", input("overwrite", { type: "checkbox" }), " Replace a model that is there"),
    ],
    "Save",
    async (values, working) => {
      working("Training…");
      const folder = { name: values.get("name"), overwrite: values.has("overwrite") };
      return (await postJson(address("model"), { author: author(), ...folder })).summary;
    },
  );
}

export function exportProject() {
  const tables = [
    ["labelled", "The labelled lines, for train"],
    ["lines", "Every line, with suggestions where there is no label"],
    ["figures", "The figures of every word"],
    ["decisions", "Every decision, with who made it and when"],
  ];
  dialog(
    "Export",
    [
      field(
        "What",
        choice("table", tables),
        "The commands train, count and compare read the first two as they are. To share work with a colleague, send the project's file, which they can merge.",
      ),
      field(
        "As",
        choice("kind", [
          ["csv", "CSV"],
          ["xlsx", "xlsx"],
          ["jsonl", "JSONL"],
        ]),
      ),
    ],
    "Download",
    (values, working) => {
      working("Writing…");
      return downloadTable(values.get("table"), values.get("kind"));
    },
    button("", saveModel, "Save the model…"),
    element("span.spacer"),
  );
}
