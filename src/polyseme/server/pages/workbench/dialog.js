// Forms, and the modal dialogs that hold them.
import { button, element } from "../shared/dom.js";
import { focusList } from "./concordance.js";

export const field = (label, control, hint) =>
  element("label.field", element("span", label), control, hint && element("small", hint));
export const input = (name, properties = {}) =>
  element("input", { name, autocomplete: "off", ...properties });

/** `options` are pairs of a value and its text. */
export function choice(name, options, chosen = options[0][0]) {
  const nodes = options.map(([value, text]) =>
    element("option", { value, selected: value === chosen }, text),
  );
  return element("select", { name }, nodes);
}

/** `submit` gets the fields' values and a function that shows progress. Its failure is shown. */
export function form(title, content, verb, submit, ...otherButtons) {
  const message = element("p", { role: "alert" });
  const show = (kind, text) => Object.assign(message, { className: kind, textContent: text });
  const primary = verb && element("button.primary", verb);
  const node = element(
    "form",
    element("h2", title),
    content,
    message,
    element("div.buttons", otherButtons, primary),
  );
  node.onsubmit = async (event) => {
    event.preventDefault();
    primary.disabled = true;
    try {
      const result = await submit(new FormData(node), (text) => show("note working", text));
      show("", result ?? "");
      if (!result) node.closest("dialog")?.close();
    } catch (error) {
      show("error", error.message);
    }
    primary.disabled = false;
  };
  return node;
}

/** It closes once `submit` has succeeded, unless that gives a message to show. */
export function dialog(title, content, verb, submit, ...otherButtons) {
  for (const open of document.querySelectorAll("dialog")) open.remove();
  const node = element("dialog", { ariaLabel: title });
  const close = button("", () => node.close(), "Close");
  node.append(form(title, content, verb, submit, ...otherButtons, close));
  node.onclose = () => {
    node.remove();
    focusList();
  };
  document.body.append(node);
  node.showModal();
}
