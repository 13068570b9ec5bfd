// @ts-check
// The tagging page: sends the text, and moves between its words and the panel.
import { byId, counted, direction, number } from "../shared/dom.js";
import { postJson, request } from "../shared/requests.js";
import { downloadSheet, showDownloads } from "./downloads.js";
import * as memory from "./memory.js";
import { closePanel, identity, panel, showChoice, showPanel } from "./panel.js";
import { showLabels, showText } from "./text.js";
import { carryOver, choiceOf, sensesOf, wordsOf } from "./words.js";

/** @typedef {import("./words.js").Word} Word */

const [status, outcome, result] = ["status", "outcome", "result"].map(byId);
const form = /** @type {HTMLFormElement} */ (byId("form"));
const input = /** @type {HTMLTextAreaElement} */ (byId("text"));
const NAMED_WORDS = 12;
// So many characters tell a text's direction.
const SAMPLE = 4000;
let model = {
  name: "",
  words: /** @type {string[]} */ ([]),
  dictionary: "",
  sample: "",
  max_bytes: Infinity,
  has_atoms: false,
};
/** @type {string | null} */
let language = null;
/** @type {Word[]} those that are shown */
let words = [];
/** @type {Word[]} those of the last text that could be tagged */
let lastWords = [];
/** @type {Word} */
let current;
let tagging = new AbortController();

/** @type {(message: string, kind?: string) => void} */
function say(message, kind = "note") {
  status.textContent = message;
  status.className = kind;
}

/** @param {unknown} error */
function fail(error) {
  const { name, message } = /** @type {Error} */ (error);
  if (name !== "AbortError") say(message, "error");
}

function ownWords() {
  const more = model.words.length - NAMED_WORDS;
  const named = model.words.slice(0, NAMED_WORDS).join(", ");
  return `${model.name} knows only ${named}${more > 0 ? ` and ${counted(more, "other word")}` : ""}.`;
}

async function loadModel() {
  model = await (await request("page/model")).json();
  byId("about").textContent = model.words.length
    ? ownWords()
    : `Which sense does each word have? Model: ${model.name}.`;
  if (model.dictionary) byId("about").append(` Dictionary: ${model.dictionary}.`);
}

/**
 * One word at a time can be reached with Tab, so the text is a single stop.
 * @param {Word} word
 */
function makeCurrent(word) {
  for (const node of current?.nodes ?? [])
    Object.assign(node, { ariaPressed: "false", tabIndex: -1 });
  current = word;
  word.nodes[0].tabIndex = 0;
}

/** @param {Word} word */
function choose(word) {
  makeCurrent(word);
  for (const node of word.nodes) node.ariaPressed = "true";
  showPanel(word, { model, language, words, pick, close });
  word.nodes[0].focus({ preventScroll: true });
  // On a narrow screen, the panel would cover the word.
  word.nodes[0].scrollIntoView({ block: "nearest" });
}

function close() {
  closePanel();
  makeCurrent(current);
  current.nodes[0].focus();
}

/** @param {import("./memory.js").Choice | null} choice null takes the word's choice back */
function pick(choice) {
  if (choice) memory.correct(current.key, { sentence: current.place.text, choice });
  else memory.forget(current.key);
  if (memory.isAtRisk())
    say("The browser cannot store your corrections. Download them before you leave.", "error");
  else say(choice ? "Kept in this browser." : `Your choice for “${current.form}” is taken back.`);
  showLabels(current);
  showChoice(current);
  showDownloads(words);
}

/** @param {string} text */
function excess(text) {
  const share = model.max_bytes / new Blob([JSON.stringify({ text })]).size;
  if (share >= 1) return null;
  const length = Array.from(text).length;
  return (
    `This text has ${number(length)} characters, and about ${number(Math.floor(share * length))} ` +
    "fit at once. Tag it in parts, or as a file with “polyseme tag”."
  );
}

function showIfEdited() {
  byId("edited").hidden = !words.length || input.value === memory.texts.tagged;
}

/** @param {string} text */
async function tag(text) {
  tagging.abort();
  const { signal } = (tagging = new AbortController());
  closePanel();
  words = [];
  outcome.hidden = byId("warning").hidden = true;
  memory.rememberText({ tagged: null });
  showDownloads(words);
  const refusal = text.trim() ? excess(text) : "Type or paste some text first.";
  if (refusal) return say(refusal, "error");
  say("Tagging…", "note working");
  // The server may have been started again, with another model.
  const [reply] = await Promise.all([postJson("page/tag", { text }, signal), loadModel()]);
  if (signal.aborted) return;
  language = reply.language;
  for (const id of ["warning", "hint"])
    Object.assign(byId(id), { textContent: reply[id], hidden: !reply[id] });
  memory.rememberText({ tagged: text });
  const found = wordsOf(reply);
  const nCarried = carryOver(lastWords, found);
  showText(result, text, found, choose);
  words = lastWords = found.filter(({ nodes }) => nodes.length);
  outcome.hidden = !words.length;
  showDownloads(words);
  showIfEdited();
  const first = words.find(({ target }) => target);
  if (words.length) makeCurrent(first ?? words[0]);
  if (nCarried) say(`${counted(nCarried, "correction")} stayed with an edited sentence.`);
  else if (first) say("Now choose a word.");
  else if (model.words.length) say(`None of its words is here: ${ownWords()}`);
  else if (model.dictionary) say("None of the dictionary's words is here.");
  else say("There is no noun, verb, adjective or adverb here.");
}

form.onsubmit = (event) => {
  event.preventDefault();
  tag(input.value).catch(fail);
};

input.oninput = () => {
  input.dir = direction(input.value.slice(0, SAMPLE));
  showIfEdited();
  const refusal = excess(input.value);
  if (refusal) return say(refusal, "error");
  if (status.matches(".error")) say("");
  memory.rememberText({ typed: input.value });
};

input.onkeydown = (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) form.requestSubmit();
};

/**
 * The same key again takes the choice back.
 * @param {KeyboardEvent} event
 */
function pickByDigit({ code, repeat }) {
  const digit = Number(code.match(/^(?:Digit|Numpad)(\d)$/)?.[1]);
  const sense = [null, ...sensesOf(current)][digit];
  if (sense === undefined || repeat) return;
  const [choice, former] = [choiceOf(current, sense), memory.corrections.get(current.key)?.choice];
  pick(former && identity(former) === identity(choice) ? null : choice);
}

/** @type {(step: number, toAny: boolean) => void} */
function move(step, toAny) {
  const forward = current.nodes[0].closest("p")?.dir === "rtl" ? -step : step;
  const stops = words.filter((word) => toAny || word.target || word === current);
  choose(stops[stops.indexOf(current) + forward] ?? current);
}

result.onkeydown = panel.onkeydown = (event) => {
  const node = /** @type {HTMLElement} */ (event.target);
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (node.matches("input") && event.key !== "Escape") return;
  const inText = result.contains(node);
  const step = { ArrowRight: 1, ArrowLeft: -1 }[event.key];
  if (step) move(step, event.shiftKey);
  else if (inText && ["Enter", " "].includes(event.key)) {
    if (panel.hidden) choose(current);
    /** @type {HTMLElement} */ (panel.querySelector(".choice") ?? panel).focus();
  } else if (event.key === "Escape") {
    if (inText) close();
    else current.nodes[0].focus();
  } else return pickByDigit(event);
  event.preventDefault();
};

for (const node of byId("downloads").querySelectorAll("button"))
  node.onclick = () => downloadSheet(words, node.value).then(() => say("Downloaded."), fail);

addEventListener("storage", ({ key }) => {
  if (key === memory.TEXT) return;
  memory.loadCorrections();
  words.forEach(showLabels);
  if (!panel.hidden) showChoice(current);
  showDownloads(words);
});

addEventListener("beforeunload", (event) => {
  if (memory.isAtRisk()) event.preventDefault();
});

memory.loadCorrections();
showDownloads(words);
try {
  await loadModel();
  input.value ||= memory.texts.typed ?? model.sample;
  input.dir = direction(input.value);
  if (memory.texts.tagged) await tag(memory.texts.tagged);
} catch (error) {
  fail(error);
}
