// Words, lengths and percent-encoding. Lengths are in UTF-8 bytes, as wma's are.

/** @import { Json } from "./types.js" */

const UTF8 = new TextEncoder();
const CASE_CHANGE =
  /(?<=\p{Lowercase}\P{Cased}*)(?=\p{Uppercase})|(?<=\p{Uppercase}\P{Cased}*)(?=\p{Uppercase}\p{Lowercase})/u;

/** @param {string} text */
export const bytesOf = (text) => UTF8.encode(text);

/** @param {string} text */
export const byteLength = (text) => bytesOf(text).length;

/**
 * The length of a value as compact JSON.
 * @param {Json} value
 */
export const jsonSize = (value) => byteLength(JSON.stringify(value));

/**
 * The lower-case words of a sentence or an identifier.
 * @param {string} text
 */
export function wordsOf(text) {
  const runs = text.match(/[\p{Alphabetic}\p{N}]+/gu) ?? [];
  return runs.flatMap((run) => run.split(CASE_CHANGE)).map((word) => word.toLowerCase());
}

/** @type {(list: string, word: string) => boolean} */
export const listed = (list, word) => list.split(/\s+/).includes(word);

/** @type {(text: string | null, list: string) => boolean} */
export const mentions = (text, list) => wordsOf(text ?? "").some((word) => listed(list, word));

/**
 * Text on one line, with single spaces and no marks that only steer the layout.
 * @param {string} text
 */
export function squeeze(text) {
  const words = text.match(/\P{White_Space}+/gu) ?? [];
  const shown = words.map((word) => word.replace(/[\u00ad\u200b\u200e\u200f\ufeff]/g, ""));
  return shown.join(" ").replace(/^ +/, "");
}

/**
 * A heading or label as a field's name.
 * @param {string} label
 */
export function fieldName(label) {
  if (label.trim() === "#") return "number";
  const all = wordsOf([...label].slice(0, 60).join(""));
  const half = all.slice(0, all.length >> 1).join("_");
  return all.join("_") === `${half}_${half}` ? half : all.join("_");
}

/** @param {string} text */
export function clip(text, most = 80) {
  const characters = [...text];
  return characters.length > most ? `${characters.slice(0, most - 1).join("")}…` : text;
}

/**
 * Words joined by commas, as many as fit in about `room` bytes, then a count of the rest.
 * @param {string[]} words
 * @param {number} room
 */
export function listing(words, room) {
  let text = "";
  for (const [index, word] of words.entries()) {
    if (text && byteLength(text + clip(word)) > room) {
      return `${text} and ${words.length - index} more`;
    }
    text += (text && ", ") + clip(word);
  }
  return text;
}

/**
 * The site's own words, for a message.
 * @param {string} said
 */
export function quoted(said) {
  return `"${[...squeeze(said).replace(/\p{Cc}/gu, "")].slice(0, 200).join("")}"`;
}

/**
 * Encodes all but letters, digits, `-._~` and the characters of `kept`.
 * @param {string} text
 */
export function percentEncoded(text, kept = "") {
  /** @param {number} byte */
  const escape = (byte) => `%${byte.toString(16).toUpperCase().padStart(2, "0")}`;
  return text.replace(/[^A-Za-z0-9._~-]/gu, (found) =>
    kept.includes(found) ? found : Array.from(bytesOf(found), escape).join(""),
  );
}

/** @param {string} text */
export function percentDecoded(text) {
  return text.replace(/(%[0-9a-f]{2})+/gi, (run) => {
    const bytes = Uint8Array.from(run.split("%").slice(1), (digits) => parseInt(digits, 16));
    return new TextDecoder().decode(bytes);
  });
}
