// What each placeholder stands for in one call, and how a value enters a longer string.

/** @import { Json, Param, Row, Tool } from "./types.js" */
import { invalid } from "./failure.js";
import { member, membersOf } from "./json.js";

const PLACEHOLDER = /\{\{([A-Za-z0-9_.-]*)\}\}/;

/** Wire values by placeholder name. An omitted argument has none. */
export class Values {
  /**
   * @param {Tool} tool
   * @param {Row} given
   * @param {Row} tokens
   * @param {Json} [cursor]
   */
  constructor(tool, given, tokens, cursor) {
    this.tool = tool;
    /** @type {Map<string, Json>} */
    this.byName = new Map(membersOf(tokens));
    /** @type {Set<string>} The names whose value is sent even if it is an empty list. */
    this.exact = new Set();
    for (const [name, param] of Object.entries(tool.params)) {
      const own = member(given, name);
      // An empty list is how a record's choices are cleared.
      const replaces = ["PUT", "PATCH"].includes(tool.request.method);
      const clears =
        Array.isArray(own) && (replaces || (tool.request.form_page && !param.required));
      if (clears) this.exact.add(name);
      const value = isNothing(own) && !clears ? param.fallback : own;
      if (value !== null) this.byName.set(name, onTheWire(param, value));
      else if (param.required) {
        throw invalid(`\`${name}\` is required.`, "Give it a value and call again.");
      }
    }
    if (cursor !== undefined) this.byName.set("cursor", cursor);
  }

  /** @param {string} name */
  get(name) {
    const value = this.byName.get(name);
    return isNothing(value) && !this.exact.has(name) ? undefined : value;
  }

  /** @param {string} template */
  omits(template) {
    return placeholders(template).some((name) => this.get(name) === undefined);
  }

  /**
   * Expands a template, passing each value through `encode`. Undefined if one was omitted.
   * @param {string} template
   * @param {(text: string, name: string) => string} encode
   */
  text(template, encode = (text) => text) {
    if (this.omits(template)) return undefined;
    let own = "";
    const parts = pieces(template).map((piece, index) => {
      if (index % 2 === 0) own += piece;
      if (index % 2 === 0 || !piece) return piece;
      const text = encode(asText(this.get(piece)), piece);
      admit(piece, text, own);
      return text;
    });
    return parts.join("");
  }
}

/**
 * A template's text and its placeholders' names, by turns. `{{}}` gives an empty name.
 * @param {string} template
 */
export const pieces = (template) => template.split(PLACEHOLDER);

/** @param {string} template */
export const placeholders = (template) => pieces(template).filter((name, at) => at % 2 && name);

/**
 * A value as part of a string. The items of a list are joined by commas.
 * @param {Json} value
 * @returns {string}
 */
export function asText(value) {
  if (Array.isArray(value)) return value.map(asText).join(",");
  return typeof value === "string" ? value : JSON.stringify(value);
}

/**
 * The failure for a value that would be read as syntax in its place.
 * @param {string} name
 * @param {string} what
 * @param {string} place
 */
export function refusal(name, what, place) {
  const message = `\`${name}\` goes into a ${place}, so it cannot hold ${what}.`;
  return invalid(message, "Remove that from the value and call again.");
}

/**
 * Refuses a value that could end a quote or bracket that the template's text has left open.
 * @param {string} name
 * @param {string} text
 * @param {string} before
 */
function admit(name, text, before) {
  let [quote, isEscaped, brackets] = ["", false, 0];
  for (const character of before) {
    if (isEscaped) isEscaped = false;
    else if (quote && character === "\\") isEscaped = true;
    else if (quote) quote = character === quote ? "" : quote;
    else if ("'\"`".includes(character)) quote = character;
    else if ("([{".includes(character)) brackets += 1;
    else if (")]}".includes(character)) brackets = Math.max(brackets - 1, 0);
  }
  const syntax = quote ? `${quote}\\` : brackets ? "()[]{}'\"`\\" : "";
  const found = [...text].find((character) => syntax.includes(character));
  const place = quote ? "quoted string" : "bracketed expression";
  if (found) throw refusal(name, `the character ${found}`, place);
}

/** @type {(param: Param, value: Json) => Json} */
function onTheWire(param, value) {
  if (Array.isArray(value)) {
    return value.map((item) => onTheWire(param, item)).filter((item) => item !== null);
  }
  const [label, wire] = [asText(value), membersOf(param.wire)];
  const found =
    wire.find(([key]) => key === label) ??
    wire.find(([key]) => key.toLowerCase() === label.toLowerCase());
  return found ? found[1] : value;
}

/** @param {Json} value */
function isNothing(value) {
  return value === null || value === undefined || (Array.isArray(value) && !value.length);
}
