// @ts-check
// Users' text reaches a page only as text nodes and attribute values, never as markup.

/**
 * What an element may hold. Children that are false or missing are left out, so that a condition
 * can stand among them. Arrays may be nested.
 * @typedef {Node | string | number | boolean | null | undefined | unknown[]} Child
 */

/**
 * An element that the page must have.
 * @param {string} id
 */
export const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/**
 * The element that a tag with classes makes: `ElementOf<"p.note">` is a paragraph.
 * @template {string} Kind
 * @typedef {Kind extends keyof HTMLElementTagNameMap ? HTMLElementTagNameMap[Kind]
 *   : Kind extends `${infer Tag}.${string}` ? ElementOf<Tag> : HTMLElement} ElementOf
 */

/**
 * @template {string} Kind
 * @param {Kind} kind a tag with any classes, as in "p.note"
 * @param {...(Child | Record<string, unknown>)} children which may begin with its properties
 * @returns {ElementOf<Kind>}
 */
export function element(kind, ...children) {
  const [tag, ...classes] = kind.split(".");
  const node = document.createElement(tag);
  node.classList.add(...classes.filter(Boolean));
  if (children[0]?.constructor === Object) Object.assign(node, children.shift());
  return /** @type {ElementOf<Kind>} */ (fill(node, children));
}

/**
 * Replaces the node's children.
 * @template {Element} Parent
 * @param {Parent} node
 * @param {...Child} children
 */
export function fill(node, ...children) {
  const shown = children.flat(Infinity).filter((child) => child || child === 0);
  // One at a time, as a long text has more paragraphs than a call can have arguments.
  const fragment = document.createDocumentFragment();
  for (const child of shown) fragment.append(child instanceof Node ? child : String(child));
  node.replaceChildren(fragment);
  return node;
}

/**
 * @param {string} classes
 * @param {(event: MouseEvent) => unknown} onclick
 * @param {...Child} children
 * @returns {HTMLButtonElement}
 */
export const button = (classes, onclick, ...children) =>
  element(`button.${classes}`, { type: "button", onclick }, ...children);

/** @param {number} share from 0 to 1 */
export function bar(share) {
  const filled = element("span");
  filled.style.width = `${100 * share}%`;
  return element("span.bar", filled);
}

/** @param {number} n */
export const number = (n) => n.toLocaleString("en");

/** @type {(n: number, noun: string) => string} */
export const counted = (n, noun) => `${number(n)} ${noun}${n === 1 ? "" : "s"}`;

/**
 * A choice between senses is never certain.
 * @param {number} share
 */
export const chance = (share) =>
  share < 0.005 ? "<1%" : `${Math.min(Math.round(100 * share), 99)}%`;

const RIGHT_TO_LEFT = /[\p{sc=Hebrew}\p{sc=Arabic}\p{sc=Syriac}\p{sc=Thaana}\p{sc=Nko}]/gu;

/**
 * That of most letters. With dir="auto", one Hebrew word at the start would turn a text round.
 * @param {string} text
 */
export function direction(text) {
  /** @param {RegExp} pattern */
  const count = (pattern) => text.match(pattern)?.length ?? 0;
  return 2 * count(RIGHT_TO_LEFT) > count(/\p{L}/gu) ? "rtl" : "ltr";
}

/**
 * The server counts code points, and JavaScript's strings count UTF-16 units.
 * @param {string} text
 * @returns {(start: number, end?: number) => string}
 */
export function slicer(text) {
  const points = Array.from(text);
  return (start, end) => points.slice(start, end).join("");
}

/** @type {(blob: Blob, name: string) => void} */
export function download(blob, name) {
  const link = element("a", { href: URL.createObjectURL(blob), download: name });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}
