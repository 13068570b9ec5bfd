// @ts-check
// Requests to the project, and what the page says when they fail.
import { button, byId, element } from "../shared/dom.js";
import { postJson, Refused, Unreachable } from "../shared/requests.js";
import { state } from "./state.js";

export const randomId = () =>
  [...crypto.getRandomValues(new Uint8Array(16))]
    .map((byte) => byte.toString(16).padStart(2, "0"))
    .join("");

// A reloaded tab keeps its id. It is stored only in between, or a duplicated tab would share it.
export const tab = sessionStorage.getItem("tab") ?? randomId();
addEventListener("pageshow", () => sessionStorage.removeItem("tab"));
addEventListener("pagehide", () => sessionStorage.setItem("tab", tab));

export const author = (seen = state.seen) => ({ annotator: state.annotator, tab, seen });

/** @param {string} name */
export const wordRoute = (name) => `words/${state.word}/${name}`;

/** @type {(route: string, query?: Record<string, string>) => string} */
export const address = (route, query = {}) =>
  `project/${route}?${new URLSearchParams({ ...query, opened: state.opened })}`;

let reading = new AbortController();
let needsRecovery = false;

/**
 * A request that changes nothing. It is given up when the connection is found to be lost.
 * @type {(route: string, body?: object) => Promise<any>}
 */
export const ask = (route, body = {}) =>
  postJson(address(route), { author: author(), ...body }, reading.signal);

/** @param {string} message */
export const say = (message) => (byId("status").textContent = message);

/** @type {Map<unknown, HTMLElement>} */
const alerts = new Map();

/** @param {unknown} topic */
export function withdraw(topic) {
  alerts.get(topic)?.remove();
  alerts.delete(topic);
}

/**
 * One alert for each topic. With no `actions` of its own, it can be dismissed.
 * @param {unknown} topic
 * @param {string} message
 * @param {import("../shared/dom.js").Child} [actions]
 */
export function warn(topic, message, actions = button("", () => withdraw(topic), "Dismiss")) {
  if (alerts.get(topic)?.firstChild?.textContent === message) return;
  withdraw(topic);
  const alert = element("div.row-of", element("span", message), actions);
  alerts.set(topic, alert);
  byId("alerts").append(alert);
}

/**
 * Whether the server has judged the request itself, so that sending it again would not help.
 * @param {unknown} error
 */
export const isFinal = (error) =>
  error instanceof Refused && [409, 413, 422].includes(error.status);

/** @param {any} error */
export function failed(error) {
  needsRecovery ||= !isFinal(error);
  if (error.name === "AbortError") return;
  if (!(error instanceof Unreachable)) return warn("failure", error.message);
  reading.abort();
  reading = new AbortController();
  warn(
    "connection",
    "polyseme does not answer. What is ticked is safe, and new labels wait here until it is " +
      "back. If it has stopped, start it again on the same port.",
    "",
  );
}

/** Call it when the server has answered. It says whether any request has failed meanwhile. */
export function reconnected() {
  withdraw("connection");
  const hasFailed = needsRecovery;
  needsRecovery = false;
  return hasFailed;
}

/**
 * Runs `work`, and once more afterwards if it was called again meanwhile.
 * @param {() => Promise<unknown>} work
 */
export function oneAtATime(work) {
  /** @type {Promise<void> | null} */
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
