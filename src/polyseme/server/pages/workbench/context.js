// The current line in full, with its neighbours on demand, and the bar of a selection.
import { button, byId, counted, direction, element, fill } from "../shared/dom.js";
import { focusList, select } from "./concordance.js";
import { accept } from "./labelling.js";
import { chip } from "./labels.js";
import { unsavedOn } from "./outbox.js";
import { addSense } from "./sense-dialogs.js";
import { ask, failed, oneAtATime, wordRoute } from "./server.js";
import { currentId, currentRow, paint, painter, senses, state } from "./state.js";
import { refusalNode } from "./unsaved.js";

const pane = byId("context");
let wider = null;

export function toggleWide() {
  state.isWide = !state.isWide;
  focusList();
  paint();
}

painter(
  () => state.isWide && [currentId(), state.recoveries],
  async () => {
    const line = currentId();
    if (!state.isWide || !line) return;
    const reply = await ask(wordRoute("context"), { line }).catch(failed);
    if (line === currentId()) wider = reply;
    paint();
  },
);

painter(
  () => [
    currentRow()?.id,
    currentRow()?.opinions,
    currentRow()?.label,
    unsavedOn(currentId())?.refusal && unsavedOn(currentId()).request,
    senses().map(({ name }) => name),
    state.isWide,
    wider?.id,
  ],
  () => {
    const row = currentRow();
    pane.classList.toggle("wide", state.isWide);
    if (!row) return fill(pane);
    const more = state.isWide && wider?.id === row.id ? wider : null;
    const { left, form, right } = more ?? row;
    const facts = Object.entries(more?.metadata ?? {})
      .filter(([, value]) => value && value !== ".")
      .map(([name, value]) => `${name}: ${value}`);
    const isContested = unsavedOn(row.id)?.refusal && row.label !== null;
    const opinions = row.opinions ?? (isContested ? [["Saved", row.label]] : []);
    fill(
      pane,
      element(
        "div.pinned",
        element(
          "div.row-of.facts",
          element("bdi.note.clipped", row.source),
          element("span.spacer"),
          button(
            "quiet",
            toggleWide,
            element("kbd", "C"),
            state.isWide ? " Less context" : " More context",
          ),
        ),
        refusalNode(row.id),
        opinions.length > 0 &&
          element(
            "div.row-of.opinions",
            opinions.flatMap(([annotator, label]) => [
              element("bdi", `${annotator}:`),
              chip("confirmed", label),
            ]),
          ),
      ),
      element(
        "p.passage",
        { dir: direction(left + form + right) },
        more?.before && element("span.note", `${more.before} `),
        left,
        element("mark", form),
        right,
        more?.after && element("span.note", ` ${more.after}`),
      ),
      facts.length > 0 && element("p.note.facts", facts.join(" · ")),
    );
    const mark = pane.querySelector("mark").getBoundingClientRect();
    const top = pane.querySelector(".pinned").getBoundingClientRect().bottom;
    pane.scrollTop += mark.top - (top + pane.getBoundingClientRect().bottom) / 2;
  },
);

const replacing = element("span.error");
const countLabelled = oneAtATime(async () => {
  const lines = [...state.selection];
  const { labelled } = lines.length ? await ask(wordRoute("labelled"), { lines }) : {};
  replacing.textContent = labelled ? `It replaces ${counted(labelled, "label")}.` : "";
});

painter(
  () => [state.selection.size, state.selection.values().next().value],
  () => {
    replacing.textContent = "";
    countLabelled();
    byId("selection").hidden = !state.selection.size;
    const then = (act) => () => (focusList(), act());
    fill(
      byId("selection"),
      element("b", `${counted(state.selection.size, "line")} selected`),
      element("span.note", "A sense's key labels them all."),
      replacing,
      element("span.spacer"),
      button("", then(accept), "Accept suggestions"),
      button("", addSense, "New sense"),
      button(
        "",
        then(() => select([])),
        "Deselect",
      ),
    );
  },
);
