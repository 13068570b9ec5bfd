// @ts-check
// The words of a tagged text, and which of them each correction belongs to.
import { slicer } from "../shared/dom.js";
import { correct, corrections, forget } from "./memory.js";

/** @typedef {import("./memory.js").Choice} Choice */

/**
 * As the API gives it.
 * @typedef {object} Sense
 * @property {string} sense
 * @property {string | null} name
 * @property {string | null} own_name
 * @property {string | null} definition
 * @property {string[]} synonyms
 * @property {number} confidence
 */

/**
 * @typedef {Sense & {start: number, end: number, spans: [number, number][], lemma: string,
 *   pos: string, alternatives: Sense[], basis: string, supersense: string | null,
 *   fit: number | null, guessed: boolean}} Target
 */

/**
 * Any word can be corrected. One that the model passed over has no `target`.
 * @typedef {object} Word
 * @property {Target | null} target
 * @property {string} form
 * @property {string} key which outlasts edits to other sentences
 * @property {{text: string, start: number, end: number}} place in its sentence
 * @property {number} from where its sentence begins in the text
 * @property {[number, number][]} spans in the text
 * @property {HTMLElement[]} nodes
 */

// So many letters on each side of a word tell whether an edited sentence is still the same.
const CONTEXT = 80;
const segmenter = new Intl.Segmenter(undefined, { granularity: "word" });

/** @param {{sense: string, name: string | null, own_name?: string | null}} sense */
export const nameOf = (sense) => sense.own_name ?? sense.name ?? sense.sense;

/** @param {Word} word */
export const sensesOf = ({ target }) =>
  target ? [...(target.sense ? [target] : []), ...target.alternatives] : [];

/** @param {Word} word */
export const lemmaOf = ({ target, form }) => target?.lemma.replaceAll("_", " ") ?? form;

/** @type {(word: Word, sense: Sense | null) => Choice} */
export const choiceOf = (word, sense) => ({
  word: lemmaOf(word),
  sense: sense?.sense ?? null,
  pos: word.target?.pos ?? null,
  name: sense && nameOf(sense),
  definition: sense?.definition ?? null,
  start: word.place.start,
  end: word.place.end,
});

/** @param {{text: string, sentences: {start: number, end: number}[], targets: Target[]}} reply */
export function wordsOf({ text, sentences, targets }) {
  const slice = slicer(text);
  /** @type {Map<string, number>} */
  const repeats = new Map();
  let next = 0;
  return sentences.flatMap(({ start: from, end: to }) => {
    const sentence = slice(from, to);
    const repeat = (repeats.get(sentence) ?? 0) + 1;
    repeats.set(sentence, repeat);
    /** @type {(target: Target | null, start: number, end: number) => Word} */
    const word = (target, start, end) => ({
      target,
      form: slice(start, end),
      key: `${start - from} ${repeat} ${sentence}`,
      place: { text: sentence, start: start - from, end: end - from },
      from,
      spans: target?.spans ?? [[start, end]],
      nodes: [],
    });
    const words = [];
    for (; next < targets.length && targets[next].start < to; next++)
      words.push(word(targets[next], targets[next].start, targets[next].end));
    const isTaken = new Uint8Array(to - from);
    for (const [start, end] of words.flatMap(({ spans }) => spans))
      isTaken.fill(1, start - from, end - from);
    let start = 0;
    for (const { segment } of segmenter.segment(sentence)) {
      const end = start + Array.from(segment).length;
      if (/\p{L}/u.test(segment) && !isTaken.subarray(start, end).includes(1))
        words.push(word(null, from + start, from + end));
      start = end;
    }
    return words.sort((a, b) => a.place.start - b.place.start);
  });
}

/**
 * The words near a word, each marked with its side.
 * @param {Word} word
 */
function neighbours({ place: { text, start, end } }) {
  const slice = slicer(text);
  const sides = [slice(Math.max(start - CONTEXT, 0), start), slice(end, end + CONTEXT)];
  return new Set(
    sides.flatMap((side, i) =>
      Array.from(segmenter.segment(side.toLowerCase()))
        .filter(({ segment }) => /[\p{L}\p{N}]/u.test(segment))
        .map(({ segment }) => i + segment),
    ),
  );
}

/** @type {(a: Set<string>, b: Set<string>) => number} */
const likeness = (a, b) =>
  (2 * [...a].filter((own) => b.has(own)).length + 1) / (a.size + b.size + 1);

/**
 * Moves each correction whose sentence was edited to the same word in the new sentence.
 * @param {Word[]} before
 * @param {Word[]} after
 * @returns {number} how many were moved
 */
export function carryOver(before, after) {
  const [oldKeys, newKeys] = [before, after].map((words) => new Set(words.map(({ key }) => key)));
  const fresh = after.filter(({ key }) => !oldKeys.has(key) && !corrections.has(key));
  const pairs = before
    .filter(({ key }) => corrections.has(key) && !newKeys.has(key))
    .flatMap((old) => {
      const context = neighbours(old);
      return fresh
        .filter(({ form }) => form.toLowerCase() === old.form.toLowerCase())
        .map((word) => ({ old, word, score: likeness(context, neighbours(word)) }));
    });
  let count = 0;
  for (const { old, word, score } of pairs.sort((a, b) => b.score - a.score)) {
    const choice = corrections.get(old.key)?.choice;
    if (score < 0.5 || !choice || corrections.has(word.key)) continue;
    const shift = word.place.start - old.place.start;
    const moved = { ...choice, start: choice.start + shift, end: choice.end + shift };
    forget(old.key);
    correct(word.key, { sentence: word.place.text, choice: moved });
    count++;
  }
  return count;
}
