// What this tab keeps over a reload: the text, and the senses that the user chose.
const saved = JSON.parse(sessionStorage.getItem("polyseme") ?? "{}");

/** `choices` has a sense, or "" for none, under the `key` of each checked word. */
export const memory = { typed: null, tagged: null, choices: {}, ...saved };

export function remember(changes) {
  Object.assign(memory, changes);
  sessionStorage.setItem("polyseme", JSON.stringify(memory));
}
