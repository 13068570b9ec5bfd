// Requests to the project, and what the page says when they fail.
import { button, byId, element } from "../shared/dom.js";
import { postJson, Unreachable } from "../shared/requests.js";
import { state } from "./state.js";

const tab = crypto.getRandomValues(new Uint32Array(2)).join("-");
let lastChange = Promise.resolve();

export const author = (seen = state.revision) => ({ annotator: state.annotator, tab, seen });
export const wordRoute = (name) => `words/${state.word}/${name}`;
export const address = (route, query = {}) =>
  `project/${route}?${new URLSearchParams({ ...query, opened: state.opened })}`;
export const ask = (route, body = {}) => postJson(address(route), { author: author(), ...body });

/** Changes go one at a time, in the order that they were made. A reply means "on the disk". */
export function change(route, body = {}, seen = state.revision) {
  const message = { author: author(seen), ...body };
  const reply = lastChange
    .then(() => postJson(address(route), message))
    .then((done) => {
      state.revision = Math.max(state.revision, done.revision);
      withdraw("failure");
      say(`${done.summary}.`);
      return done;
    });
  lastChange = reply.catch(() => {});
  return reply;
}

export const say = (message) => (byId("status").textContent = message);

const alerts = new Map();

export function withdraw(topic) {
  alerts.get(topic)?.remove();
  alerts.delete(topic);
}

/** One alert for each topic. With no `action` of its own, it can be dismissed. */
export function warn(topic, message, action) {
  if (alerts.get(topic)?.firstChild.textContent === message) return;
  withdraw(topic);
  const last = action ?? button("", () => withdraw(topic), "Dismiss");
  alerts.set(topic, element("div.row-of", element("span", message), last));
  byId("alerts").append(alerts.get(topic));
}

export function failed(error) {
  if (!(error instanceof Unreachable)) return warn("failure", error.message);
  warn(
    "connection",
    "The connection is lost, so nothing can be saved. What is ticked is safe. " +
      "If polyseme has stopped, start it again: this page will carry on.",
    "",
  );
}

/** Runs `work`, and once more afterwards if it was called again meanwhile. */
export function oneAtATime(work) {
  let running = null;
  let isWanted = false;
  async function run() {
    while (isWanted) {
      isWanted = false;
      await work().catch(failed);
    }
    running = null;
  }
  return () => {
    isWanted = true;
    return (running ??= run());
  };
}
