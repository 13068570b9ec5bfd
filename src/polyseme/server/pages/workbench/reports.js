// What stands in place of the concordance: the welcome, the figures and the history.
import { button, byId, element, fill } from "../shared/dom.js";
import { welcome } from "./adding.js";
import { figureNodes, table } from "./figures.js";
import { setUndone } from "./labelling.js";
import { ask, oneAtATime, wordRoute } from "./server.js";
import { currentWord, isListing, painter, senses, state } from "./state.js";

const report = byId("report");
const PAGE = 200;
let length = PAGE;

function historyNodes({ actions }) {
  const row = ({ id, annotator, time, word, summary, undone, may_undo }) =>
    element(
      undone ? "tr.undone" : "tr",
      element(
        "td.when.note",
        new Date(time).toLocaleString([], { dateStyle: "medium", timeStyle: "short" }),
      ),
      element("td", element("bdi", annotator)),
      element("td.optional", element("bdi", word)),
      element("td.what", summary),
      element(
        "td.figure",
        may_undo &&
          Object.assign(
            button("quiet", () => setUndone(!undone, id), undone ? "Redo" : "Undo"),
            { id: `action-${id}` },
          ),
      ),
    );
  const more = () => ((length *= 4), load());
  return [
    element("h2", "History"),
    element(
      "p.note",
      "An action can be undone unless later work rests on it or has replaced it. To take a file or a word out of the project, undo its adding.",
    ),
    table(["When", "Who", ["optional", "Word"], "What", ""], actions.map(row)),
    actions.length === length && element("p", button("", more, "Show earlier ones")),
  ];
}

const subject = () =>
  isListing() ? null : state.view === "history" ? "history" : currentWord() ? "figures" : "welcome";

const load = oneAtATime(async () => {
  const [wanted, word] = [subject(), state.word];
  if (!["history", "figures"].includes(wanted)) return;
  const nodes =
    wanted === "history"
      ? historyNodes(await ask("history", { length }))
      : figureNodes(await ask(wordRoute("figures")));
  if (wanted !== subject() || word !== state.word) return;
  const focused = document.activeElement.id;
  fill(report, nodes);
  if (focused) byId(focused)?.focus({ preventScroll: true });
});

painter(
  () => state.project && [subject(), state.word],
  () => {
    if (!state.project) return;
    byId("bench").hidden = !isListing();
    report.hidden = isListing();
    fill(report, subject() === "welcome" ? welcome() : element("p.note.working", "Counting…"));
  },
);
painter(
  () =>
    state.project && [
      subject(),
      currentWord(),
      state.project.revision,
      state.annotator,
      state.recoveries,
      senses().length,
    ],
  load,
);
