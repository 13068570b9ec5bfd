// Users' text reaches a page only as text nodes and attribute values, never as markup.

export const byId = (id) => document.getElementById(id);

/** `kind` is a tag with any classes, as in "p.note". Properties may be left out. */
export function element(kind, ...children) {
  const [tag, ...classes] = kind.split(".");
  const node = document.createElement(tag);
  node.classList.add(...classes.filter(Boolean));
  if (children[0]?.constructor === Object) Object.assign(node, children.shift());
  return fill(node, ...children);
}

/** Children that are false or missing are left out, so that a condition can stand among them. */
export function fill(node, ...children) {
  node.replaceChildren(...children.flat(Infinity).filter((child) => child || child === 0));
  return node;
}

export const button = (kind, onclick, ...children) =>
  element(`button.${kind}`, { type: "button", onclick }, ...children);

export function bar(share) {
  const filled = element("span");
  filled.style.width = `${100 * share}%`;
  return element("span.bar", filled);
}

export const number = (n) => n.toLocaleString("en");
export const counted = (n, noun) => `${number(n)} ${noun}${n === 1 ? "" : "s"}`;
/** A choice between senses is never certain. */
export const chance = (share) =>
  share < 0.005 ? "<1%" : `${Math.min(Math.round(100 * share), 99)}%`;

const RIGHT_TO_LEFT = /[\p{sc=Hebrew}\p{sc=Arabic}\p{sc=Syriac}\p{sc=Thaana}\p{sc=Nko}]/gu;

/** That of most letters. With dir="auto", one Hebrew word at the start would turn a text round. */
export function direction(text) {
  const count = (pattern) => text.match(pattern)?.length ?? 0;
  return 2 * count(RIGHT_TO_LEFT) > count(/\p{L}/gu) ? "rtl" : "ltr";
}

/** The server counts code points, and JavaScript's strings count UTF-16 units. */
export function slicer(text) {
  const points = Array.from(text);
  return (start, end) => points.slice(start, end).join("");
}

export function download(blob, name) {
  const link = element("a", { href: URL.createObjectURL(blob), download: name });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}
