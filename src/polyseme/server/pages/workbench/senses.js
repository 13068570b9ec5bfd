// The panel of senses, each with its key, and with its chance for the current line.
import { button, byId, chance, element, fill, number } from "../shared/dom.js";
import { focusList } from "./concordance.js";
import { accept, giveLabel } from "./labelling.js";
import { keyOf, toned, VERDICTS } from "./labels.js";
import { change } from "./outbox.js";
import { addSense, editSense, restartSenses, tidySenses } from "./sense-dialogs.js";
import { failed, wordRoute } from "./server.js";
import { currentRow, painter, senses, state } from "./state.js";
import { sync } from "./syncing.js";

const panel = byId("senses");
const LEAST_SHOWN = 0.01;

function backToList(act) {
  return () => {
    focusList();
    act();
  };
}

function senseNode(sense, position) {
  const pick = button(
    "quiet.pick",
    backToList(() => giveLabel(sense.id)),
    element("span", element("kbd", keyOf(position).toUpperCase())),
    element("span.clipped", element("b", element("bdi", sense.name)), " ", element("small.count")),
    element("span.figure"),
    element("span.definition", { title: sense.definition, dir: "auto" }, sense.definition),
  );
  const edit = button("quiet.edit", () => editSense(sense), "⋯");
  Object.assign(edit, {
    ariaLabel: `Change ${sense.name}`,
    title: "Rename, define, merge, split or remove",
  });
  return toned(element("li", pick, edit), sense.id);
}

const identities = () => senses().map(({ id, name, definition }) => [id, name, definition]);

painter(
  () => [identities(), Boolean(state.about), !senses().length && Boolean(state.project?.search)],
  () =>
    fill(
      panel,
      senses().map(senseNode),
      state.about &&
        !senses().length &&
        !state.project?.search &&
        element(
          "li.empty.note",
          "This word has no senses yet. Press + to name the current line's, or start from clusters.",
        ),
    ),
);

painter(
  () => [senses(), currentRow(), state.selection.size > 0],
  () => {
    const row = state.selection.size ? null : currentRow();
    senses().forEach(({ id, confirmed }, position) => {
      const node = panel.children[position];
      const share = row?.label === null ? row.chances[id] : 0;
      node.classList.toggle("confirmed", row?.label === id);
      node.classList.toggle("suggested", row?.label === null && row.suggestion === id);
      node.querySelector(".figure").textContent = share >= LEAST_SHOWN ? chance(share) : "";
      node.querySelector(".count").textContent = confirmed ? `✓ ${number(confirmed)}` : "";
    });
    panel.querySelector(".confirmed, .suggested")?.scrollIntoView({ block: "nearest" });
  },
);

function conflictNode({ sense, message }) {
  const current = senses().find(({ id }) => id === sense);
  const keep = () => change(wordRoute("senses/keep"), { sense }).then(() => sync(), failed);
  return element(
    "li",
    element("p", message),
    button("", keep, "Keep as it is"),
    current && button("", () => editSense(current), "Change…"),
  );
}

painter(
  () => [state.about?.conflicts, identities()],
  () => fill(byId("conflicts"), state.about?.conflicts.map(conflictNode)),
);

const titled = (node, title) => Object.assign(node, { title });
fill(
  byId("senses-head"),
  element("h2", "Senses"),
  titled(button("quiet", addSense, "New"), "Add a sense (+)"),
  titled(button("quiet", tidySenses, "Tidy"), "Remove the unused senses"),
  titled(
    button("quiet", restartSenses, "Restart"),
    "Start again from the inventory, from clusters or from nothing",
  ),
);

const command = (kind, key, act, ...text) =>
  button(`quiet.${kind}`, backToList(act), element("kbd", key), " ", ...text);
fill(
  byId("verdicts"),
  command("accept", "Enter", accept, "accept", element("span.long", " the suggestion")),
  Object.entries({ N: "none", X: "not-word", U: "unsure" }).map(([key, verdict]) =>
    command("", key, () => giveLabel(verdict), VERDICTS[verdict]),
  ),
  command("", "Del", () => giveLabel(null), "clear"),
);
