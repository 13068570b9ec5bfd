// The chosen word's senses, any of which can be made its label.
import { bar, button, byId, chance, element, fill } from "../shared/dom.js";
import { explanation } from "./explanation.js";
import { memory } from "./memory.js";
import { nameOf, sensesOf } from "./text.js";

export const panel = byId("detail");
const SHOWN_SENSES = 4;
const LEAST_FIT = 0.5;
let explaining = new AbortController();

function choice(key, sense, pick, figure, ...text) {
  const node = button(
    "quiet.choice",
    () => pick(sense),
    element("span", key && element("kbd", key)),
    element("span.figure", figure),
    element("span", text),
  );
  node.value = sense;
  return element("li", node);
}

function senseRows(target, pick) {
  return sensesOf(target).map((sense, i, all) => {
    const meaning = sense.definition ?? (sense.synonyms ?? []).join(", ").replaceAll("_", " ");
    const figure =
      all.length > 1 ? [chance(sense.confidence), bar(sense.confidence)] : "only sense";
    return choice(
      i < 9 && `${i + 1}`,
      sense.sense,
      pick,
      figure,
      element("b", element("bdi", nameOf(sense))),
      " ",
      element("bdi", meaning),
    );
  });
}

export function showChoice({ key }) {
  for (const node of panel.querySelectorAll(".choice")) {
    node.ariaPressed = `${node.value === memory.choices[key]}`;
    if (node.ariaPressed === "true") node.closest("details")?.setAttribute("open", "");
  }
}

export function showPanel(word, model, pick, close) {
  closePanel();
  const { target } = word;
  const lemma = target.lemma.replaceAll("_", " ");
  const rows = senseRows(target, pick);
  const others = rows.splice(SHOWN_SENSES);
  const facts = [
    target.pos !== "X" && target.pos,
    target.supersense,
    target.guessed && "guessed: in no dictionary",
  ]
    .filter(Boolean)
    .join(" · ");
  fill(
    panel,
    Object.assign(button("quiet", close, "×"), { id: "close", ariaLabel: "Close" }),
    element("h2", element("bdi", lemma), " ", element("small", facts)),
    element(
      "p.note",
      rows.length
        ? `${(target.fit ?? 1) < LEAST_FIT ? "None of these seems to fit well. " : ""}Choose a sense to confirm or correct it.`
        : `The inventory has no senses for “${lemma}” here. “polyseme annotate” can teach the model new words.`,
    ),
    element("ol", { id: "senses" }, rows),
    others.length > 0 &&
      element("details", element("summary", `${others.length} less likely`), element("ol", others)),
    rows.length > 0 && element("ol", choice("0", "", pick, "", element("b", "none of these"))),
    target.alternatives.length > 0 && explanation(word.place, model.has_atoms, explaining.signal),
  );
  showChoice(word);
  panel.hidden = false;
  panel.scrollTop = 0;
}

export function closePanel() {
  explaining.abort();
  explaining = new AbortController();
  panel.hidden = true;
}
