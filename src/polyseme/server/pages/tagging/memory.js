// @ts-check
// What the browser keeps: each correction under its own key, so that tabs cannot overwrite each
// other's, and the text.

/**
 * A sense with the span that it is given to. One whose `sense` is null says that none fits.
 * @typedef {object} Choice
 * @property {string} word
 * @property {string | null} sense
 * @property {string | null} pos
 * @property {string | null} name
 * @property {string | null} definition
 * @property {number} start in the sentence
 * @property {number} end
 */

/**
 * It holds all that its row of a download needs, so it outlasts its text and its model.
 * @typedef {{sentence: string, choice: Choice}} Correction
 */

export const TEXT = "polyseme text";
const CORRECTION = "polyseme correction ";

/** @type {Map<string, Correction>} by the key of the word */
export const corrections = new Map();
/** @type {Set<string>} */
const unsaved = new Set();

/** Whether closing the tab would lose a correction, as storage is full or forbidden. */
export const isAtRisk = () => unsaved.size > 0;

/**
 * Storage may be full, forbidden or damaged.
 * @template T
 * @param {() => T} action
 */
function attempt(action) {
  try {
    return action();
  } catch {
    return undefined;
  }
}

/** Takes in what other tabs have changed. */
export function loadCorrections() {
  for (const key of corrections.keys()) if (!unsaved.has(key)) corrections.delete(key);
  for (const [name, value] of attempt(() => Object.entries(localStorage)) ?? []) {
    const key = name.slice(CORRECTION.length);
    const saved = name.startsWith(CORRECTION) && attempt(() => JSON.parse(value));
    if (saved?.choice && !unsaved.has(key)) corrections.set(key, saved);
  }
}

/** @type {(key: string, correction: Correction) => void} */
export function correct(key, correction) {
  corrections.set(key, correction);
  unsaved.add(key);
  attempt(() => {
    localStorage.setItem(CORRECTION + key, JSON.stringify(correction));
    unsaved.delete(key);
  });
}

/** @param {string} key */
export function forget(key) {
  corrections.delete(key);
  unsaved.delete(key);
  attempt(() => localStorage.removeItem(CORRECTION + key));
}

/**
 * This tab's own, or else that of the tab that was used last.
 * @type {{typed: string | null, tagged: string | null}}
 */
export const texts = {
  typed: null,
  tagged: null,
  ...attempt(() => JSON.parse(sessionStorage.getItem(TEXT) ?? localStorage.getItem(TEXT) ?? "")),
};

/** @param {Partial<typeof texts>} changes */
export function rememberText(changes) {
  const value = JSON.stringify(Object.assign(texts, changes));
  attempt(() => sessionStorage.setItem(TEXT, value));
  attempt(() => localStorage.setItem(TEXT, value));
}
