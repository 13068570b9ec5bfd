// Users' text reaches the page only as text nodes and attribute values, never as markup.
const [form, input, status, result, detail] =
  ["form", "text", "status", "result", "detail"].map((id) => document.getElementById(id));
const SHOWN_SENSES = 4;
const SHOWN_ATOMS = 6;
// A slow reply must not overwrite that of a later request.
let latestText = 0;
let latestWord = 0;

function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

async function post(route, body) {
  const options = { method: "POST", headers: { "Content-Type": "application/json" } };
  const response = await fetch(route, { ...options, body: JSON.stringify(body) }).catch(() => {
    throw new Error("The server cannot be reached. Is it still running?");
  });
  const reply = await response.json().catch(() => ({}));
  if (!response.ok) throw new Error(reply.detail ?? `The server answered ${response.status}.`);
  return reply;
}

function say(message, isError = false) {
  status.textContent = message;
  status.className = isError ? "error" : "";
}

const nameOf = (sense) => sense.name ?? sense.sense;

function barRow(share, figure, className, ...text) {
  const fill = element("div", {});
  fill.style.width = `${100 * share}%`;
  const bar = element("div", { className: "bar" }, fill);
  return element("li", { className }, bar, element("span", {}, figure), element("span", {}, ...text));
}

function senseRow(sense) {
  const isChoice = sense.basis !== "only-sense";
  const percent = Math.min(Math.round(100 * sense.confidence), isChoice ? 99 : 100);
  const meaning = sense.definition ?? (sense.synonyms ?? []).join(", ").replaceAll("_", " ");
  return barRow(sense.confidence, `${percent}%`, "", element("b", {}, nameOf(sense)), ` ${meaning}`);
}

function explanationNodes({ senses: [best, rival], atoms }) {
  const lead = ({ contributions: [a, b] }) => a - b;
  const signed = (value) => (value < 0 ? "−" : "+") + Math.abs(value).toFixed(3);
  const largest = Math.max(...atoms.map((atom) => Math.abs(lead(atom))), 1e-9);
  const rows = atoms.slice(0, SHOWN_ATOMS).map((atom) =>
    barRow(Math.abs(lead(atom)) / largest, signed(lead(atom)), lead(atom) < 0 ? "against" : "",
      element("small", {}, `atom ${atom.atom} `), atom.stands_for.join(", ")));
  const rest = atoms.slice(SHOWN_ATOMS);
  const restLead = signed(rest.reduce((sum, atom) => sum + lead(atom), 0));
  const besides = [["prior", "the senses' priors"], ["remainder", "what no atom covers"]]
    .filter(([part]) => best[part] || rival[part])
    .map(([part, name]) => `, ${name} ${signed(best[part] - rival[part])}`).join("");
  return [
    element("h3", {}, "Why ", element("b", {}, nameOf(best)), " and not ",
      element("b", { className: "against" }, nameOf(rival))),
    element("p", { className: "note" }, "Each atom's vote, and the senses most bound to that atom."),
    element("ol", { id: "atoms" }, ...rows),
    element("p", { className: "note" },
      `${rest.length} other atoms add ${restLead}${besides}, for a lead of ${signed(best.score - rival.score)}.`),
  ];
}

async function showWord(target, sentence, buttons) {
  const ticket = ++latestWord;
  for (const word of result.children) word.setAttribute("aria-pressed", buttons.includes(word));
  const rows = [target, ...target.alternatives].map(senseRow);
  const others = rows.splice(SHOWN_SENSES);
  const facts = [target.pos, target.supersense, target.sense].filter(Boolean).join(" · ");
  const onclick = () => {
    detail.hidden = true;
    buttons[0].focus();
  };
  detail.replaceChildren(
    element("button", { id: "close", ariaLabel: "Close", onclick }, "×"),
    element("h2", {}, `${target.lemma.replaceAll("_", " ")} `, element("small", {}, facts)),
    element("ol", { id: "senses" }, ...rows));
  if (others.length) {
    const summary = element("summary", {}, `${others.length} less likely`);
    detail.append(element("details", {}, summary, element("ol", {}, ...others)));
  }
  detail.hidden = false;
  // On a narrow screen, the panel would cover the word.
  buttons[0].scrollIntoView({ block: "nearest" });
  if (!target.alternatives.length) return;
  const span = { start: target.start - sentence.start, end: target.end - sentence.start };
  const nodes = await post("v1/explain", { text: sentence.text, ...span })
    .then(explanationNodes, (error) => [element("p", { className: "note" }, error.message)]);
  if (ticket === latestWord) detail.append(...nodes);
}

function showText({ text, sentences, targets }) {
  // The server counts code points, and JavaScript's strings count UTF-16 units.
  const points = Array.from(text);
  const slice = (start, end) => points.slice(start, end).join("");
  const pieces = targets.filter((target) => target.sense).flatMap((target) => {
    const { start, end } = sentences.find((sentence) => sentence.end >= target.end);
    const buttons = target.spans.map((span) => {
      const className = target.confidence < 0.5 ? "word unsure" : "word";
      const button = element("button", { className }, element("span", {}, slice(...span)));
      button.dataset.sense = nameOf(target);
      button.setAttribute("aria-pressed", false);
      button.onclick = () => showWord(target, { start, text: slice(start, end) }, buttons);
      return button;
    });
    return target.spans.map((span, i) => ({ span, button: buttons[i] }));
  });
  result.replaceChildren();
  let position = 0;
  for (const { span, button } of pieces.sort((a, b) => a.span[0] - b.span[0])) {
    result.append(slice(position, span[0]), button);
    position = span[1];
  }
  result.append(slice(position));
  latestWord++;
  detail.hidden = true;
  say(pieces.length ? "Now choose a word." : "No word here has a sense in this model.");
}

form.onsubmit = async (event) => {
  event.preventDefault();
  const ticket = ++latestText;
  say("Tagging…");
  try {
    const reply = await post("v1/tag", { text: input.value });
    if (ticket === latestText) showText(reply);
  } catch (error) {
    if (ticket === latestText) say(error.message, true);
  }
};

input.onkeydown = (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) form.requestSubmit();
};

result.onkeydown = ({ key, target }) => {
  const neighbours = { ArrowRight: target.nextElementSibling, ArrowLeft: target.previousElementSibling };
  neighbours[key]?.focus();
  neighbours[key]?.click();
  if (key === "Escape") detail.hidden = true;
};
