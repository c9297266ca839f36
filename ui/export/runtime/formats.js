// The formats that are read as JSON: JSON itself, also inside a page, XML and event streams.

/** @import { Extraction, Json } from "./types.js" */
import { childrenOf, parseAs, parseHtml, tagged } from "./dom.js";
import { member, membersOf, parseJson } from "./json.js";

/**
 * Undefined for text that is not in the tool's format.
 * @type {(how: Extraction, text: string) => Json}
 */
export function parseFormat(how, text) {
  if (how.script) {
    const scripts = tagged(parseHtml(text), how.script);
    return scripts.map((script) => inScript(script.textContent)).find(Boolean);
  }
  if (how.format === "xml") return fromXml(text);
  return how.format === "events" ? fromEvents(text) : fromJson(text);
}

/**
 * JSON, after any prefix that guards it against being run as a script, or inside a JSONP call.
 * @param {string} text
 */
export function fromJson(text) {
  const padded = /^(?:\/\*\*\/\s*)?[\w$.]+\((.*)\);*$/s.exec(text.trim())?.[1];
  const value = parseJson(padded ?? text.replace(/^(\)\]\}',?|while\(1\);|for \(;;\);)/, ""));
  nameCells(value, 2);
  return value;
}

/**
 * Makes objects of rows that are arrays, where a member beside them names their columns.
 * @type {(value: Json, depth: number) => void}
 */
function nameCells(value, depth) {
  const keys = ["columns", "cols", "headers", "fields"];
  const columns = keys.map((key) => member(value, key)).find(Array.isArray);
  const given = columns?.map((column) => member(column, "name") ?? column);
  const names = given?.every((name) => typeof name === "string") ? distinct(given) : undefined;
  for (const [, inner] of membersOf(value)) {
    if (names && Array.isArray(inner)) {
      for (const [index, row] of inner.entries()) {
        if (!Array.isArray(row) || row.length !== names.length) continue;
        inner[index] = Object.fromEntries(names.map((name, at) => [name, row[at]]));
      }
    } else if (depth > 0) nameCells(inner, depth - 1);
  }
}

/**
 * Two columns of one name, as a join gives, are told apart by the second's position.
 * @param {string[]} names
 */
function distinct(names) {
  const seen = new Set();
  return names.map((name, at) => (seen.size < seen.add(name).size ? name : `${name}_${at + 1}`));
}

/**
 * The JSON that a script element holds, alone or assigned to a variable.
 * @param {string} script
 */
function inScript(script) {
  return leadingJson(script) ?? leadingJson(script.replace(/^[^={(]*=/, ""));
}

/**
 * The object or array that a text begins with.
 * @param {string} text
 */
function leadingJson(text) {
  if (!/^\s*[[{]/.test(text)) return undefined;
  let depth = 0;
  for (const found of text.matchAll(/"[^"\\]*(?:\\.[^"\\]*)*"|([[{])|([\]}])/g)) {
    depth += found[1] ? 1 : found[2] ? -1 : 0;
    if (depth === 0) return parseJson(text.slice(0, found.index + 1));
  }
}

/**
 * Server-sent events or JSON lines, as an array.
 * @param {string} stream
 */
function fromEvents(stream) {
  const text = stream.replaceAll("\r\n", "\n");
  if (!/^data:/m.test(text)) {
    const lines = text.split("\n").filter((line) => /^[{[<]/.test(line));
    const values = lines.map(parseJson);
    return values.includes(undefined) ? undefined : values;
  }
  const events = text.split("\n\n").map((event) => {
    const lines = event.split("\n").filter((line) => line.startsWith("data:"));
    const data = lines.map((line) => line.slice(5).trimStart()).join("\n");
    const value = parseJson(data);
    return value === undefined ? data : value;
  });
  return events.filter((value) => value !== "" && value !== "[DONE]");
}

/** @param {string} text */
function fromXml(text) {
  if (text.includes("<!ENTITY")) return undefined;
  const root = parseAs(text.trimStart(), "application/xml");
  return root.localName === "html" || tagged(root, "parsererror").length
    ? undefined
    : xmlValue(root);
}

/**
 * An element with its attributes and children as members. Children of one name become an array.
 * @param {Element} element
 * @returns {Json}
 */
function xmlValue(element) {
  const attributes = [...element.attributes].filter(({ name }) => !/^xmlns(:|$)/.test(name));
  /** @type {Map<string, Json>} */
  const members = new Map(attributes.map((one) => [one.localName, one.value]));
  for (const child of childrenOf(element)) {
    const [known, value] = [members.get(child.localName), xmlValue(child)];
    if (Array.isArray(known)) known.push(value);
    else members.set(child.localName, known === undefined ? value : [known, value]);
  }
  const own = [...element.childNodes].map((node) => (node instanceof Text ? node.data : ""));
  const text = own.join("").trim();
  return members.size ? Object.fromEntries(text ? members.set("text", text) : members) : text;
}
