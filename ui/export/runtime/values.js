// What each placeholder stands for in one call, and how a value enters a longer string.

/** @import { Json, Param, Row, Tool } from "./types.js" */
import { Tangled, withoutClauses } from "./clauses.js";
import { invalid } from "./failure.js";
import { member, membersOf, numberOrText } from "./json.js";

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
    /** @type {Set<string>} The names whose value the caller or a review chose. */
    this.chosen = new Set();
    for (const [name, param] of Object.entries(tool.params)) {
      const own = member(given, name);
      // An empty list is how a record's choices are cleared.
      const replaces = ["PUT", "PATCH"].includes(tool.request.method);
      const clears =
        Array.isArray(own) && (replaces || (tool.request.form_page && !param.required));
      if (clears) this.exact.add(name);
      const value = isNothing(own) && !clears ? param.fallback : own;
      if (value === own || param.fixed) this.chosen.add(name);
      if (value !== null && param.look_up)
        [value].flat().forEach((one) => vetLabel(name, param, one));
      if (value !== null) this.byName.set(name, joinedList(name, param, onTheWire(param, value)));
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

  /**
   * A template without the clauses of its omitted arguments, or undefined if nothing is left. It is
   * refused where that would lose a given argument or another condition, or change a write.
   * @param {string} template
   */
  pruned(template) {
    /** @param {string} text */
    const lost = (text) => placeholders(text).find((name) => this.get(name) === undefined);
    /** @param {string} text */
    const chosen = (text) =>
      placeholders(text).filter((name) => this.chosen.has(name) && this.get(name) !== undefined);
    const [omitted, given] = [lost(template), chosen(template)];
    if (!omitted) return template;
    try {
      const rest = withoutClauses(template, (text) => !!lost(text));
      const isWhole = chosen(rest ?? "").length === given.length;
      if (isWhole && (rest === undefined || this.tool.effect === "read")) return rest;
    } catch (error) {
      if (!(error instanceof Tangled)) throw error;
    }
    const what = given.length ? `\`${given[0]}\`` : "other conditions";
    throw invalid(
      `\`${omitted}\` is sent in one value with ${what}, and cannot be left out.`,
      given.length ? "Give both, or neither." : "Give it a value and call again.",
    );
  }

  /**
   * Expands a template, passing each value through `encode`. Undefined if nothing is left.
   * @param {string} template
   * @param {(text: string, name: string) => string} encode
   */
  text(template, encode = (text) => text) {
    const rest = this.pruned(template);
    if (rest === undefined) return undefined;
    let own = "";
    const parts = pieces(rest).map((piece, index) => {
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
  return invalid(message, "This tool cannot ask for that value; a search may find it by a part.");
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
  const isNumber = param.look_up && wire.every(([, id]) => typeof id === "number");
  return found ? found[1] : isNumber ? numberOrText(label) : value;
}

/**
 * wma asks the site for its labels. A page knows those of the capture, and sends no other as an id.
 * @type {(name: string, param: Param, value: Json) => void}
 */
function vetLabel(name, param, value) {
  const [text, wire, ids] = [asText(value), membersOf(param.wire), param.look_up?.ids];
  const isLabel = wire.some(([label]) => label.toLowerCase() === text.toLowerCase());
  if (isLabel || wire.some(([, id]) => asText(id) === text)) return;
  if (ids && new RegExp(ids, "u").test(text)) return;
  const labels = wire.map(([label]) => JSON.stringify(label)).join(", ");
  throw invalid(`\`${name}\` is no label that this script knows.`, `Use one of: ${labels}.`);
}

/** @type {(name: string, param: Param, value: Json) => Json} */
function joinedList(name, { joined_by: separator }, value) {
  if (!separator || !Array.isArray(value) || !value.length) return value;
  const items = value.map(asText);
  if (!items.some((item) => item.includes(separator))) return items.join(separator);
  throw invalid(
    `\`${name}\` is joined by ${JSON.stringify(separator)}, so no item of it can hold that.`,
    "Give each value as an item of its own.",
  );
}

/** @param {Json} value */
function isNothing(value) {
  return value === null || value === undefined || (Array.isArray(value) && !value.length);
}
