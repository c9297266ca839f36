// Checks a call's arguments against the tool's schema, and names the one that is wrong.

/** @import { Json, Row, Tool } from "./types.js" */
import { invalid } from "./failure.js";
import { isObject, member, membersOf, numeric, exactWhole } from "./json.js";
import { isOversized } from "./numbers.js";
import { clip, jsonSize, listing } from "./text.js";

export const MAX_CURSOR = 4000;
const MAX_ARGUMENT = { read: 2000, write: 1_000_000 };

/** @type {Record<string, [(value: Json) => boolean, string]>} */
const TYPES = {
  string: [(value) => typeof value === "string", "Give a string."],
  integer: [(value) => Number.isInteger(numeric(value)), "Give a whole number."],
  number: [(value) => Number.isFinite(numeric(value)), "Give a number."],
  boolean: [(value) => typeof value === "boolean", "Give true or false."],
  array: [Array.isArray, "Give an array of strings."],
};

/**
 * Reads `null` and an empty cursor as omitted, and spells each choice as the tool does.
 * @param {Tool} tool
 * @param {Json} given
 * @returns {Row}
 */
export function tidyArguments(tool, given) {
  if (!isObject(given)) throw invalid("The arguments are not an object.", "Give them by name.");
  const kept = membersOf(given).filter(
    ([name, value]) =>
      value !== null && value !== undefined && !(name === "cursor" && value === ""),
  );
  const spelt = kept.map(([name, value]) => {
    const schema = member(tool.params, name) && member(tool.input_schema.properties, name);
    if (!schema) return [name, value];
    // A code of digits is text, and may be given as the number that it spells.
    const isDigits = Number.isSafeInteger(value) && value >= 0 && tool.params[name].required;
    if (schema.type === "string" && isDigits)
      return [name, respelt(String(value), schema.enum ?? [])];
    // Rows give an id as text where it, or one beside it, is too large for a double.
    const isId = schema.type === "integer" && (tool.params[name].required || isOversized(value));
    if (isId && typeof value === "string" && /^(0|-?[1-9]\d*)$/.test(value)) {
      return [name, exactWhole(value)];
    }
    // One id from a row is as good as a list of one.
    const isOne = typeof value === "string" || (Number.isInteger(value) && value >= 0);
    const whole = schema.items && isOne ? [String(value)] : value;
    return [name, respelt(whole, (schema.items ?? schema).enum ?? [])];
  });
  return Object.fromEntries(spelt);
}

/**
 * Leaves required arguments to the template, since a cursor may supply them.
 * @param {Tool} tool
 * @param {Row} given
 */
export function checkArguments(tool, given) {
  const { properties } = tool.input_schema;
  for (const [name, value] of membersOf(given)) {
    const limit = name === "cursor" ? MAX_CURSOR + 2 : MAX_ARGUMENT[tool.effect];
    if (jsonSize(value) > limit) {
      throw invalid(`\`${clip(name)}\` is over ${limit} bytes.`, "Use a shorter value.");
    }
    if (!member(properties, name)) {
      const known = `Use one of: ${listing(Object.keys(properties), 800)}.`;
      throw invalid(`\`${clip(name)}\` is not an argument of this tool.`, known);
    }
    // A code such as 01067 is sent as it is written, and must pass as the number that it spells.
    const isCode = properties[name].type === "integer" && typeof value === "string";
    checkValue(
      name,
      isCode && /^0\d+$/.test(value) ? exactWhole(`${BigInt(value)}`) : value,
      properties[name],
    );
  }
}

/** @type {(name: string, value: Json, schema: Json) => void} */
function checkValue(name, value, schema) {
  const advice = objection(value, schema);
  if (advice) throw invalid(`\`${name}\` cannot be ${clip(JSON.stringify(value))}.`, advice);
  if (schema.items) for (const item of value) checkValue(name, item ?? null, schema.items);
}

/** @type {(value: Json, schema: Json) => string | undefined} */
function objection(value, schema) {
  const [hasType, advice] = TYPES[schema.type];
  if (!hasType(value)) return advice;
  const isRounded = schema.type === "integer" && Math.abs(value?.rawJSON ? 0 : value) >= 2 ** 53;
  if (isRounded) return "A browser rounds a whole number this large. Use `wma call` for it.";
  /** @type {Json[] | undefined} */
  const choices = schema.enum?.map((/** @type {Json} */ choice) => numeric(choice) ?? choice);
  if (choices && !choices.includes(numeric(value) ?? value)) {
    const spelt = choices.map((choice) => JSON.stringify(choice));
    return `Use one of: ${listing(spelt, 1500)}.`;
  }
  const [given, least, most] = [value, schema.minimum, schema.maximum].map(
    (number) => numeric(number) ?? NaN,
  );
  if (given < least) return `Give at least ${least}.`;
  return given > most ? `Give at most ${most}.` : undefined;
}

/** @type {(value: Json, choices: Json[]) => Json} */
function respelt(value, choices) {
  if (Array.isArray(value)) return value.map((item) => respelt(item, choices));
  if (Number.isSafeInteger(numeric(value))) return numeric(value);
  if (typeof value !== "string" || choices.includes(value)) return value;
  const lower = value.toLowerCase();
  return choices.find((one) => typeof one === "string" && one.toLowerCase() === lower) ?? value;
}
