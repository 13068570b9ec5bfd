// The frame of the workbench: the project, its words and views, and who is labelling.
import { bar, button, byId, counted, element, fill, number } from "../shared/dom.js";
import "./reports.js";
import "./tools.js";
import "./map.js";
import "./senses.js";
import "./unsaved.js";
import { addToProject } from "./adding.js";
import { focusList } from "./concordance.js";
import { dialog, field, input } from "./dialog.js";
import { exportProject } from "./exporting.js";
import { showKeys, VIEWS } from "./keys.js";
import { setUndone } from "./labelling.js";
import { say, warn, withdraw } from "./server.js";
import { addressed, currentWord, painter, state } from "./state.js";
import { show, sync, watch } from "./syncing.js";

const go = (changes) => () => show(changes).then(focusList);
const current = (node, isCurrent) => Object.assign(node, { ariaCurrent: `${isCurrent}` });
const warned = new Set();
let unread = [];

function changePerson() {
  const known = element(
    "datalist",
    { id: "people" },
    state.project.annotators.map((value) => element("option", { value })),
  );
  const name = input("name", {
    value: state.annotator,
    required: true,
    maxLength: 200,
    pattern: ".*\\S.*",
  });
  name.setAttribute("list", "people");
  const others = state.project.annotators.length
    ? ` So far: ${state.project.annotators.join(", ")}.`
    : "";
  dialog(
    "Who is labelling?",
    [
      field(
        "Name",
        name,
        `Each person sees only their own labels, and suggestions learned from those.${others}`,
      ),
      known,
    ],
    "Continue",
    async () => {
      const annotator = name.value.trim().replace(/\s+/g, " ").normalize();
      localStorage.setItem(state.nameKey, annotator);
      say(`Labelling as ${annotator}.`);
      await Promise.all([show({ annotator, about: null }), sync()]);
    },
  );
  name.select();
}

painter(
  () => [state.project?.name, state.annotator, currentWord()?.word],
  () => {
    if (!state.project) return;
    document.title = [currentWord()?.word, state.project.name, "polyseme"]
      .filter(Boolean)
      .join(" · ");
    byId("project").textContent = state.project.name;
    byId("model").textContent = state.project.model;
    byId("person").textContent = state.annotator;
  },
);

painter(
  () => [state.project?.words, state.word],
  () =>
    fill(
      byId("words"),
      state.project?.words.map(({ id, word, lines, labelled }) => {
        const node = button(
          "quiet",
          go({ word: id }),
          element("bdi.clipped", word),
          element("small.figure", number(lines)),
          bar(labelled / (lines || 1)),
        );
        node.title = `${word}: you have labelled ${number(labelled)} of ${counted(lines, "line")}`;
        return current(node, id === state.word);
      }),
    ),
);

painter(
  () => [state.view, Boolean(currentWord()), state.project?.revision > 0],
  () => {
    const views = currentWord()
      ? VIEWS
      : state.project?.revision
        ? { queue: "Start", history: "History" }
        : {};
    fill(
      byId("views"),
      Object.entries(views).map(([view, name]) =>
        current(button("quiet", go({ view }), name), view === state.view),
      ),
    );
    byId("views")
      .querySelector('[aria-current="true"]')
      ?.scrollIntoView({ block: "nearest", inline: "nearest" });
  },
);

painter(
  () => state.project?.search,
  () => {
    const search = state.project?.search;
    byId("job").hidden = !search;
    if (search) fill(byId("job"), element("span.working", search.doing), bar(search.done));
  },
);

painter(
  () => state.project?.unread,
  () => {
    for (const { action } of unread) withdraw(action);
    unread = state.project?.unread ?? [];
    for (const { action, message } of unread)
      warn(
        action,
        message,
        button("", () => setUndone(true, action), "Remove the file"),
      );
  },
);

painter(
  () => state.project?.twice,
  () => {
    const [name] = state.project?.twice ?? [];
    if (!name) return withdraw("twice");
    warn(
      "twice",
      `Since a merge, “${name}” is in the project twice. Undo one of its addings.`,
      button("", go({ view: "history" }), "History"),
    );
  },
);

painter(
  () => state.project?.warnings,
  () => {
    for (const message of state.project?.warnings ?? []) {
      if (!warned.has(message)) warn(message, message);
      warned.add(message);
    }
  },
);

// Someone on another machine, or with a colleague's project, is probably not who the server expects.
painter(
  () => Boolean(state.project),
  () => {
    if (!state.project || localStorage.getItem(state.nameKey)) return;
    const { annotators } = state.project;
    const isRemote = !["127.0.0.1", "localhost", "[::1]"].includes(location.hostname);
    if (isRemote || (annotators.length && !annotators.includes(state.annotator))) changePerson();
  },
);

painter(
  () => state.ids?.length > 0,
  () => document.activeElement === document.body && focusList(),
);

byId("add").onclick = addToProject;
byId("export").onclick = exportProject;
byId("help").onclick = showKeys;
byId("person").onclick = changePerson;
byId("undo").onclick = () => (focusList(), setUndone(true));
addEventListener("popstate", () => {
  document.querySelector("dialog")?.close();
  const { word, view } = addressed();
  if (view in VIEWS) go({ word, view })();
});

if (!(state.view in VIEWS)) state.view = "queue";
say("Every decision is saved as you make it. Press ? for the keys.");
watch();
