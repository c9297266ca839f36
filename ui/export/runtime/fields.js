// Which keys of a row or record a call returns.

/** @import { Extraction, Field, Json, Row } from "./types.js" */
import { invalid } from "./failure.js";
import { member } from "./json.js";
import { clip, listing } from "./text.js";

/**
 * Whether the chosen fields take more of a JSON answer than the spec's own fields read.
 * @type {(how: Extraction, named: string[]) => boolean}
 */
export const readsAll = (how, named) =>
  named.some((name) => !member(how.fields, name) || how.fields[name].fields);

/**
 * Whether the spec lists every field that there can be.
 * @param {Extraction} how
 */
export const listsAll = (how) =>
  how.shape === "rows" &&
  (how.format === "html" || how.only_listed) &&
  Object.keys(how.fields).length > 0;

/**
 * Refuses a field that neither the spec nor any of these rows has.
 * @type {(how: Extraction, named: string[], rows: Row[]) => void}
 */
export function checkFields(how, named, rows) {
  const known = new Set([how.fields, ...rows].flatMap(Object.keys));
  const unknown = named.find((name) => name !== "*" && !known.has(name));
  if (unknown === undefined) return;
  const message = `\`fields\` names \`${clip(unknown)}\`, which is not a field.`;
  throw invalid(message, `The fields are: ${listing([...known], 3000)}.`);
}

/** @type {(how: Extraction, named: string[], row: Row) => Row} */
export function chosenFields(how, named, row) {
  /** @param {string} name */
  const isKept = (name) => {
    if (named.length) return named.includes("*") || named.includes(name);
    return !(member(how.fields, name) ?? { extra: how.extra?.includes(name) }).extra;
  };
  return keeping(isKept, how.fields, named, row);
}

/**
 * Nested rows come without their extra fields, unless they were asked for.
 * @type {(isKept: (name: string) => boolean, fields: Record<string, Field>, named: string[], row: Row) => Row}
 */
function keeping(isKept, fields, named, row) {
  const kept = Object.entries(row).filter(([name, value]) => value !== null && isKept(name));
  const trimmed = kept.map(([name, value]) => {
    const own = member(fields, name)?.fields;
    /** @param {string} inner */
    const isOwnKept = (inner) => named.length > 0 || !member(own, inner)?.extra;
    const trim = (/** @type {Json} */ inner) => keeping(isOwnKept, own, named, inner);
    return [name, own && Array.isArray(value) ? value.map(trim) : value];
  });
  return Object.fromEntries(trimmed);
}
