// The messages of success and error that a page shows.

import { ancestorsOf, isUnseen, tagged, textOf } from "./dom.js";
import { CONTROLS } from "./record.js";
import { SITE } from "./site.js";
import { byteLength, mentions, quoted } from "./text.js";

/**
 * `bad` are flash messages marked as errors. `doubtful` mean an error only beside the form.
 * @typedef {{good: string[], bad: string[], doubtful: string[]}} Notes
 */

export const LONGEST_NOTE = 400;
const MOST_NOTES = 20;

/**
 * A page's messages, without those that an earlier page had too.
 * @type {(root: Element, earlier?: Notes) => Notes}
 */
export function notesOf(root, earlier) {
  /** @type {Notes} */
  const notes = { good: [], bad: [], doubtful: [] };
  for (const element of tagged(root, "[class], [role], [id]")) {
    const kind = kindOfNote(element);
    const text = kind && isMessage(element) ? textOf(element) : "";
    if (!kind || byteLength(text) < 2 || byteLength(text) > LONGEST_NOTE) continue;
    if (notes[kind].length >= MOST_NOTES) continue;
    notes[kind] = [
      ...notes[kind].filter((outer) => !outer.includes(text)),
      withField(element, text),
    ];
  }
  /** @param {keyof Notes} kind */
  const fresh = (kind) => notes[kind].filter((note) => !earlier?.[kind].includes(note));
  return { good: fresh("good"), bad: fresh("bad"), doubtful: fresh("doubtful") };
}

/** @param {Notes} notes */
export const objectionsIn = ({ bad, doubtful }) =>
  [...bad, ...doubtful].slice(0, 6).map(quoted).join(", ");

/** @type {(element: Element) => keyof Notes | undefined} */
function kindOfNote(element) {
  /** @param {Element | null} one */
  const marks = (one) => ["class", "role"].map((name) => one?.getAttribute(name) ?? "").join(" ");
  const [own, { bad, good, flash }] = [marks(element), SITE.words];
  const flashes = () => mentions(`${own} ${marks(element.parentElement)}`, flash);
  if (mentions(own, bad) || mentions(element.getAttribute("id"), "error errors")) {
    return flashes() ? "bad" : "doubtful";
  }
  if (mentions(own, good)) return flashes() ? "good" : undefined;
  return mentions(own, "alert") ? "doubtful" : undefined;
}

/**
 * Buttons and fields take the same colours as messages, and unused messages wait hidden.
 * @param {Element} element
 */
function isMessage(element) {
  /** @param {Element} one */
  const isHidden = (one) =>
    isUnseen(one) || [...one.classList].some((name) => /hidden$|^(hide|d-none|modal)$/.test(name));
  const isControl = element.matches("a, button") || tagged(element, `${CONTROLS}, form`).length;
  return !isControl && ![element, ...ancestorsOf(element)].some(isHidden);
}

/**
 * "Required" says little without the name of the one field beside it.
 * @type {(note: Element, text: string) => string}
 */
function withField(note, text) {
  for (const around of ancestorsOf(note).slice(0, 2)) {
    const fields = tagged(around, CONTROLS).filter((field) => !field.matches("[type=hidden]"));
    const name = fields.length === 1 && fields[0].getAttribute("name");
    if (name) return `${name}: ${text}`;
  }
  return text;
}
