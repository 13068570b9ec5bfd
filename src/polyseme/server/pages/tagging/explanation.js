// Why a word got its sense: the words that mattered, the nearest examples, and the atoms on demand.
import { bar, element, fill } from "../shared/dom.js";
import { postJson } from "../shared/requests.js";
import { nameOf } from "./text.js";

// Someone who is stepping along the text has moved on by then.
const PAUSE_MS = 200;
const SHOWN = 5;

const senseName = (sense, isRival) =>
  element(isRival ? "b.against" : "b", element("bdi", nameOf(sense)));

function weights(id, items, weightOf, describe) {
  const largest = Math.max(...items.map((item) => Math.abs(weightOf(item))), 1e-9);
  const row = (item) =>
    element(
      weightOf(item) < 0 ? "li.against" : "li",
      bar(Math.abs(weightOf(item)) / largest),
      element("span", describe(item)),
    );
  return element("ol.weights", { id }, items.slice(0, SHOWN).map(row));
}

function forLinguists({ senses, cues, examples }) {
  const named = (key) =>
    senseName(
      senses.find(({ sense }) => sense === key),
      key !== senses[0].sense,
    );
  const cue = ({ text, weight }) => [
    element("bdi", text),
    element("small", " speaks for "),
    senseName(senses[+(weight < 0)], weight < 0),
  ];
  return [
    element("h3", "The words that mattered"),
    element(
      "p.note",
      cues.length
        ? "Each was left out in turn, to see how far the choice would move."
        : "No one word of the context moves the choice.",
    ),
    weights("cues", cues, ({ weight }) => weight, cue),
    examples.length > 0 && element("h3", "The nearest examples"),
    element(
      "ul",
      { id: "examples" },
      examples.map(({ sense, text }) =>
        element("li", named(sense), " ", element("span", element("bdi", text))),
      ),
    ),
  ];
}

function atomNodes({ senses: [best, rival], atoms }) {
  const lead = ({ contributions: [a, b] }) => a - b;
  return [
    element(
      "p.note",
      "An atom is a direction of meaning that many senses share. These separate ",
      senseName(best),
      " from ",
      senseName(rival, true),
      " most. Beside each are senses typical of it.",
    ),
    weights("atoms", atoms, lead, (atom) => [
      element("small", `${atom.atom} `),
      atom.stands_for.join(", "),
    ]),
  ];
}

async function load(node, waiting, place, atoms, signal, nodesOf) {
  fill(node, element("p.note.working", waiting));
  await new Promise((resolve) => setTimeout(resolve, PAUSE_MS));
  try {
    fill(node, nodesOf(await postJson("v1/explain", { ...place, atoms }, signal)));
  } catch (error) {
    fill(node, element("p.error", error.message));
  }
}

/** Aborting the signal drops the work on the server too. */
export function explanation(place, hasAtoms, signal) {
  const [why, inside] = [element("div", { id: "why" }), element("div")];
  const fold = element("details", element("summary", "For specialists: the model's atoms"), inside);
  const waiting = "Finding the atoms. The first time, this can take a minute.";
  fold.addEventListener("toggle", () => load(inside, waiting, place, true, signal, atomNodes), {
    once: true,
  });
  load(why, "Weighing the context…", place, false, signal, (reply) =>
    reply.senses.length ? [...forLinguists(reply), hasAtoms && fold] : [],
  );
  return why;
}
