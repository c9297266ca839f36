// The messages of success and error that a page shows.

import { ancestorsOf, isUnseen, tagged, textOf } from "./dom.js";
import { CONTROLS } from "./record.js";
import { SITE } from "./site.js";
import { byteLength, mentions, quoted, squeeze } from "./text.js";

/**
 * @typedef {object} Notes
 * @property {string[]} good
 * @property {string[]} bad Flash messages that are marked as errors.
 * @property {string[]} marked Anything else that is marked as an error.
 * @property {Remark[]} remarks
 * @property {string[]} texts Each run of text that is shown.
 */

/** @typedef {{field: string, text: string, isMarked: boolean}} Remark Text beside one field. */

export const LONGEST_NOTE = 400;
const MOST_NOTES = 20;
const MOST_REMARKED = 300;
const OPERATED = `:is(${CONTROLS}, button):not([type=hidden], [type=button])`;

/** @type {(root: Element) => Notes} */
export function notesOf(root) {
  const texts = shownRuns(root).map(({ text }) => text);
  /** @type {Notes} */
  const notes = { good: [], bad: [], marked: [], remarks: remarksIn(root), texts };
  for (const element of tagged(root, "[class], [role], [id]")) {
    const kind = kindOfNote(element);
    const text = kind && isMessage(element) ? textOf(element) : "";
    if (!kind || byteLength(text) < 2 || byteLength(text) > LONGEST_NOTE) continue;
    if (notes[kind].length >= MOST_NOTES) continue;
    notes[kind] = [...notes[kind].filter((outer) => !outer.includes(text)), text];
  }
  return notes;
}

/**
 * What another page did not say too. A count that has changed does not make a note new.
 * @type {(notes: Notes, other: Notes | undefined) => Notes}
 */
export function notesSince(notes, other) {
  if (!other) return notes;
  /** @type {(a: string, b: string) => boolean} */
  const isAlike = (a, b) => a.replace(/\p{N}/gu, "") === b.replace(/\p{N}/gu, "");
  /** @param {"good" | "bad" | "marked"} kind */
  const fresh = (kind) => notes[kind].filter((a) => !other[kind].some((b) => isAlike(a, b)));
  const remarks = notes.remarks.filter(({ field, text, isMarked }) => {
    const [now, before] = [notes, other].map((one) => one.remarks.filter((r) => r.field === field));
    // Text that only takes the place of other text is a counter or a date.
    const isAdded = now.length > before.length;
    return (isAdded || isMarked) && !before.some((old) => isAlike(old.text, text));
  });
  const known = new Set(other.texts);
  const texts = notes.texts.filter((text) => !known.has(text));
  return { good: fresh("good"), bad: fresh("bad"), marked: fresh("marked"), remarks, texts };
}

/**
 * All that is marked as an error, quoted.
 * @param {Notes} notes
 */
export function objectionsIn({ bad, marked, remarks }) {
  const wrong = remarks.filter(({ isMarked }) => isMarked);
  const others = [...bad, ...marked].filter((note) => wrong.every(({ text }) => text !== note));
  return quotes([...others, ...wrong.map(withField)]);
}

/**
 * "Required" says little without the name of its field.
 * @param {Remark} remark
 */
export const withField = ({ field, text }) => `${field}: ${text}`;

/** @param {string[]} notes */
export const quotes = (notes) => notes.slice(0, 6).map(quoted).join(", ");

/** @type {(root: Element) => Remark[]} */
function remarksIn(root) {
  const seen = new Set();
  const controls = tagged(root, `${OPERATED}:not(button)`).slice(0, MOST_REMARKED);
  return controls.flatMap((control) => {
    const [field, wrapper] = [control.getAttribute("name"), wrapperOf(control)];
    if (field === null || !wrapper || seen.has(wrapper) || !isShown(wrapper)) return [];
    seen.add(wrapper);
    const isWrong = [control, wrapper].some(isBad) || control.matches("[aria-invalid=true]");
    const runs = shownRuns(wrapper).slice(0, MOST_NOTES);
    return runs.flatMap(({ holder, text }) => {
      const around = [holder, ...ancestorsOf(holder)];
      const inside = around.slice(0, around.indexOf(wrapper));
      const praises = inside.some((one) => mentions(marksOf(one), `${SITE.words.good} valid`));
      const isMarked = inside.some(isBad) || (isWrong && !inside.some((e) => e.matches("label")));
      const counts = /\p{Alphabetic}/u.test(text) && (isMarked || !praises);
      return counts ? [{ field, text, isMarked }] : [];
    });
  });
}

/**
 * The largest part of a form that holds this field, and no other field or button.
 * @type {(control: Element) => Element | undefined}
 */
function wrapperOf(control) {
  /** @param {Element} one */
  const isOther = (one) => one.getAttribute("name") !== control.getAttribute("name");
  const around = ancestorsOf(control);
  const end = around.findIndex((e) => e.matches("form, body") || tagged(e, OPERATED).some(isOther));
  return around[end - 1];
}

/**
 * The runs of text that are shown outside controls, each with the element that holds it.
 * @param {Element} holder
 * @returns {{holder: Element, text: string}[]}
 */
function shownRuns(holder) {
  return [...holder.childNodes].flatMap((child) => {
    if (child instanceof Text)
      return child.data.trim() ? { holder, text: squeeze(child.data) } : [];
    if (!(child instanceof Element) || isHidden(child)) return [];
    return child.matches(`${CONTROLS}, button`) ? [] : shownRuns(child);
  });
}

/** @type {(element: Element) => "good" | "bad" | "marked" | undefined} */
function kindOfNote(element) {
  const around = () => [element, ...ancestorsOf(element).slice(0, 2)];
  const flashes = () => around().some((one) => mentions(marksOf(one), SITE.words.flash));
  if (isBad(element)) return flashes() ? "bad" : "marked";
  return mentions(marksOf(element), SITE.words.good) && flashes() ? "good" : undefined;
}

/** @param {Element} element */
const marksOf = (element) => ["class", "role"].map((n) => element.getAttribute(n) ?? "").join(" ");

/** @param {Element} element */
const isBad = (element) =>
  mentions(marksOf(element), SITE.words.bad) ||
  mentions(element.getAttribute("id"), "error errors");

/**
 * Buttons and fields take the same colours as messages, and unused messages wait hidden.
 * @param {Element} element
 */
const isMessage = (element) =>
  !element.matches("a, button, form") && !tagged(element, CONTROLS).length && isShown(element);

/** @param {Element} element */
const isShown = (element) => ![element, ...ancestorsOf(element)].some(isHidden);

/**
 * Neither `overflow-hidden` nor `print:hidden` hides the element.
 * @param {Element} element
 */
function isHidden(element) {
  const hiding = /^(?!.*(overflow|:)).*hidden$|^(hide|d-none|modal)$/;
  return isUnseen(element) || [...element.classList].some((name) => hiding.test(name));
}
