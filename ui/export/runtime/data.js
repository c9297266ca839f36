// Rows and records from JSON.

/** @import { Extraction, Field, Json, Row } from "./types.js" */
import { linkOf, parseHtml, textOf } from "./dom.js";
import { isObject, membersOf, numberOrText, numeric, plainText, pointed, tidy } from "./json.js";
import { markdown } from "./markdown.js";
import { fieldName, percentEncoded } from "./text.js";

/** @type {(how: Extraction, root: Json, url: URL) => Row[]} */
export function jsonRows(how, root, url) {
  const data = pointed(root, how.at);
  if (how.shape === "rows") {
    const rows = itemsOf(data).map(([key, item]) => jsonRow(how, key, item, url));
    return rows.filter((row) => row.size).map((row) => Object.fromEntries(row));
  }
  const record = jsonRow(how, undefined, data, url);
  const places = Object.values(how.fields).map((field) => field.at ?? "");
  if (places.length && !how.only_listed) addUnlisted(places, data, "", record);
  return [Object.fromEntries(record)];
}

/**
 * The rows in a value: an array's items, or the members of an object that is keyed by id.
 * @type {(value: Json) => [string | undefined, Json][]}
 */
export function itemsOf(value) {
  if (Array.isArray(value)) return value.map((item) => [undefined, item]);
  const members = membersOf(value);
  // XML gives a list of one as the item itself.
  return members.every(([, item]) => isObject(item)) ? members : [[undefined, value]];
}

/** @type {(how: Extraction, key: string | undefined, item: Json, url: URL) => Map<string, Json>} */
function jsonRow(how, key, item, url) {
  const row = new Map(key === undefined || how.only_listed ? [] : [["key", key]]);
  const fields = Object.entries(how.fields);
  const whole = fields.length ? undefined : tidy(item);
  for (const [name, value] of membersOf(whole)) row.set(name, value);
  if (whole !== undefined && !isObject(whole)) row.set("value", whole);
  for (const [name, field] of fields) {
    const found = pick(item, field.at ?? "");
    const value = found === undefined ? found : converted(field, found, url);
    if (value !== undefined) row.set(name, value);
  }
  return row;
}

/**
 * `*` in the pointer stands for every item of an array.
 * @type {(value: Json, pointer: string) => Json}
 */
function pick(value, pointer) {
  const star = pointer.indexOf("/*");
  const found = pointed(value, star < 0 ? pointer : pointer.slice(0, star));
  if (star < 0) return found && typeof found === "string" ? found : tidy(found);
  const each = Array.isArray(found) ? found.map((item) => pick(item, pointer.slice(star + 2))) : [];
  const picked = each.filter((item) => item !== undefined);
  return picked.length ? picked : undefined;
}

/** @type {(field: Field, value: Json, url: URL) => Json} */
function converted({ link, type }, value, url) {
  const [isText, isNumber] = [typeof value === "string", numeric(value) !== undefined];
  if (!isText && !isNumber) return link ? undefined : value;
  const text = plainText(value);
  if (link) return /^\.\.?$/.test(text) ? undefined : link.replace("{}", percentEncoded(text));
  if (type === "time") return asTime(Number(text)) ?? value;
  if (isNumber) return type === "text" ? text : value;
  if (type === "number") return numberOrText(text);
  if (type === "link") return linkOf(text, url)?.href ?? text;
  if (type === "markup") return textOf(parseHtml(text));
  return type === "markdown" ? markdown(text) : text;
}

/**
 * A Unix time between 2001 and 2286, in seconds or milliseconds, as RFC 3339 text.
 * @param {number} number
 */
function asTime(number) {
  const seconds = [number, number / 1000].find((time) => time >= 1e9 && time < 1e10);
  return seconds && new Date(Math.floor(seconds) * 1000).toISOString().replace(".000", "");
}

/**
 * Adds the members that no field reads, so that a record never loses them silently.
 * @type {(places: string[], value: Json, at: string, record: Map<string, Json>) => void}
 */
function addUnlisted(places, value, at, record) {
  for (const [key, inner] of membersOf(value)) {
    const pointer = `${at}/${key.replaceAll("~", "~0").replaceAll("/", "~1")}`;
    if (key === "__typename" || places.includes(pointer)) continue;
    if (places.some((place) => place.startsWith(`${pointer}/`))) {
      addUnlisted(places, inner, pointer, record);
    } else if (tidy(inner) !== undefined && !record.has(fieldName(pointer))) {
      record.set(fieldName(pointer), tidy(inner));
    }
  }
}
