// The tagging page: sends the text, and moves between its words and the panel.
import { byId, counted, direction, download, number } from "../shared/dom.js";
import { post, postJson, request } from "../shared/requests.js";
import { memory, remember } from "./memory.js";
import { closePanel, panel, showChoice, showPanel } from "./panel.js";
import { sensesOf, showLabels, showText, wordsOf } from "./text.js";

const [form, input, status, outcome, result] = ["form", "text", "status", "outcome", "result"].map(
  byId,
);
const NAMED_WORDS = 12;
let model = { words: [], max_bytes: Infinity };
let words = [];
let current = null;
let tagging = new AbortController();

function say(message, kind = "note") {
  status.textContent = message;
  status.className = kind;
}

function ownWords() {
  const more = model.words.length - NAMED_WORDS;
  const named = model.words.slice(0, NAMED_WORDS).join(", ");
  return `${model.name} knows only ${named}${more > 0 ? ` and ${counted(more, "other word")}` : ""}.`;
}

/** One word at a time can be reached with Tab, so the text is a single stop. */
function makeCurrent(word) {
  for (const node of current?.nodes ?? [])
    Object.assign(node, { ariaPressed: "false", tabIndex: -1 });
  current = word;
  word.nodes[0].tabIndex = 0;
}

function choose(word) {
  makeCurrent(word);
  for (const node of word.nodes) node.ariaPressed = "true";
  showPanel(word, model, pick, close);
  word.nodes[0].focus({ preventScroll: true });
  // On a narrow screen, the panel would cover the word.
  word.nodes[0].scrollIntoView({ block: "nearest" });
}

function close() {
  closePanel();
  makeCurrent(current);
  current.nodes[0].focus();
}

const checked = () => words.filter(({ key }) => key in memory.choices);
const countChecked = () => (byId("n-checked").textContent = checked().length);

/** Picking the same sense again takes the choice back. */
function pick(sense) {
  const { [current.key]: former, ...others } = memory.choices;
  remember({ choices: former === sense ? others : { ...others, [current.key]: sense } });
  showLabels(current);
  showChoice(current);
  countChecked();
}

function refusal(text) {
  if (!text.trim()) return "Type or paste some text first.";
  const share = model.max_bytes / new Blob([JSON.stringify({ text })]).size;
  if (share >= 1) return null;
  const length = Array.from(text).length;
  return (
    `This text has ${number(length)} characters, and about ${number(Math.floor(share * length))} ` +
    "fit at once. Tag it in parts, or as a file with “polyseme tag”."
  );
}

async function tag(text) {
  tagging.abort();
  tagging = new AbortController();
  closePanel();
  outcome.hidden = true;
  remember({ tagged: null });
  if (refusal(text)) return say(refusal(text), "error");
  say("Tagging…", "note working");
  try {
    words = wordsOf(await postJson("v1/tag", { text }, tagging.signal));
  } catch (error) {
    if (error.name !== "AbortError") say(error.message, "error");
    return;
  }
  remember({ tagged: text });
  showText(result, text, words, choose);
  words = words.filter(({ nodes }) => nodes.length);
  outcome.hidden = !words.length;
  countChecked();
  if (!words.length) {
    return say(
      model.words.length
        ? `None of its words is here: ${ownWords()}`
        : "There is no noun, verb, adjective or adverb here.",
    );
  }
  makeCurrent(words[0]);
  say("Now choose a word.");
}

form.onsubmit = (event) => {
  event.preventDefault();
  tag(input.value);
};

input.oninput = () => {
  input.dir = direction(input.value);
  remember({ typed: input.value });
};

input.onkeydown = (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) form.requestSubmit();
};

function pickByDigit({ code }) {
  const digit = code.match(/^(?:Digit|Numpad)(\d)$/)?.[1];
  const senses = sensesOf(current.target).map(({ sense }) => sense);
  const sense = senses.length ? ["", ...senses][digit] : undefined;
  if (sense !== undefined) pick(sense);
}

result.onkeydown = panel.onkeydown = (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  const inText = result.contains(event.target);
  const step = { ArrowRight: 1, ArrowLeft: -1 }[event.key];
  if (step) {
    const forward = current.nodes[0].closest("p").dir === "rtl" ? -step : step;
    choose(words[words.indexOf(current) + forward] ?? current);
  } else if (inText && ["Enter", " "].includes(event.key)) {
    if (panel.hidden) choose(current);
    (panel.querySelector(".choice") ?? panel).focus();
  } else if (event.key === "Escape") {
    if (inText) close();
    else current.nodes[0].focus();
  } else return pickByDigit(event);
  event.preventDefault();
};

byId("downloads").onclick = async ({ target }) => {
  if (!target.matches("button")) return;
  const choices = checked().map(({ key, target: { start } }) => [start, memory.choices[key]]);
  const body = { text: memory.tagged, choices: Object.fromEntries(choices), kind: target.value };
  try {
    const response = await post("page/sheet", {
      ...body,
      only_checked: byId("only-checked").checked,
    });
    download(await response.blob(), `senses.${target.value}`);
  } catch (error) {
    say(error.message, "error");
  }
};

try {
  model = await (await request("page/model")).json();
  byId("about").textContent = model.words.length
    ? ownWords()
    : `Which sense does each word have? Model: ${model.name}.`;
  input.value ||= memory.typed ?? model.sample;
  input.dir = direction(input.value);
  if (memory.tagged) tag(memory.tagged);
} catch (error) {
  say(error.message, "error");
}
