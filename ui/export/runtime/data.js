// Rows and records from JSON.

/** @import { Extraction, Field, Json, Row } from "./types.js" */
import { linkOf, parseHtml, textOf } from "./dom.js";
import { isObject, membersOf, numberOrText, numeric, plainText, pointed, tidy } from "./json.js";
import { markdown } from "./markdown.js";
import { spellOut } from "./numbers.js";
import { fieldName, percentDecoded, percentEncoded } from "./text.js";

/** @typedef {Record<string, Field>} Fields */
/** @typedef {{how: Extraction, url: URL}} Reader */

/** @type {(how: Extraction, root: Json, url: URL) => Row[]} */
export function jsonRows(how, root, url) {
  const [reader, data] = [{ how, url }, pointed(root, how.at)];
  if (how.shape === "rows") {
    const rows = rowsOf(reader, how.fields, data);
    return how.reversed ? rows.reverse() : rows;
  }
  const record = listedOf(reader, how.fields, undefined, data);
  return spellOut([withUnlisted(reader, how.fields, data, record)]);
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

/** @type {(reader: Reader, fields: Fields, list: Json) => Row[]} */
function rowsOf(reader, fields, list) {
  const rows = itemsOf(list).flatMap(([key, item]) => {
    const row = listedOf(reader, fields, key, item);
    return row.size ? [withUnlisted(reader, fields, item, row)] : [];
  });
  return spellOut(rows);
}

/** @type {(reader: Reader, fields: Fields, key: string | undefined, item: Json) => Map<string, Json>} */
function listedOf(reader, fields, key, item) {
  const row = new Map(key === undefined || reader.how.only_listed ? [] : [["key", key]]);
  const whole = Object.keys(fields).length ? undefined : tidy(item);
  for (const [name, value] of membersOf(whole)) row.set(name, value);
  if (whole !== undefined && !isObject(whole)) row.set("value", whole);
  for (const [name, field] of Object.entries(fields)) {
    const value = pick(reader, field, item, field.at ?? "");
    if (value !== undefined) row.set(name, value);
  }
  return row;
}

/**
 * `*` in the pointer stands for every item of an array, unless a member has that name.
 * @type {(reader: Reader, field: Field, within: Json, at: string) => Json}
 */
function pick(reader, field, within, at) {
  /** @param {Json[]} values */
  const listOf = (values) => {
    const kept = values.filter((value) => value !== undefined);
    return kept.length ? kept : undefined;
  };
  const [found, star] = [pointed(within, at), at.indexOf("/*")];
  if (found === undefined) {
    const list = star < 0 ? undefined : pointed(within, at.slice(0, star));
    const isOne = list !== undefined && reader.how.format === "xml";
    const each = Array.isArray(list) ? list : isOne ? [list] : [];
    const picked = each.map((item) => pick(reader, field, item, at.slice(star + 2)));
    return listOf(field.fields ? picked.flat() : picked);
  }
  if (field.fields) return listOf(rowsOf(reader, field.fields, found));
  /** @param {Json} value */
  const convert = (value) => (value === undefined ? value : converted(field, value, reader.url));
  if (Array.isArray(found) && (field.type || field.pattern || field.link)) {
    return listOf(found.map((item) => convert(tidy(item))));
  }
  return convert(found && typeof found === "string" ? found : tidy(found));
}

/** @type {(field: Field, given: Json, url: URL) => Json} */
function converted({ link, pattern, type }, given, url) {
  const read = typeof given === "string" ? readAsText(type, given, url) : given;
  const value = pattern ? matched(pattern, read, type === "link") : read;
  const [isText, isNumber] = [typeof value === "string", numeric(value) !== undefined];
  if (!isText && !isNumber) return link ? undefined : value;
  const text = plainText(value);
  if (link) return /^\.{0,2}$/.test(text) ? undefined : link.replace("{}", percentEncoded(text));
  if (type === "time") return asTime(text) ?? value;
  if (isNumber) return type === "text" ? text : value;
  return type === "number" ? numberOrText(text) : text;
}

/** @type {(type: Field["type"], text: string, url: URL) => string} */
function readAsText(type, text, url) {
  if (type === "link") return linkOf(text, url)?.href ?? text;
  if (type === "markup") return textOf(parseHtml(text));
  return type === "markdown" ? markdown(text) : text;
}

/** @type {(pattern: string, value: Json, isLink: boolean) => string | undefined} */
function matched(pattern, value, isLink) {
  if (isObject(value) || Array.isArray(value)) return undefined;
  const group = new RegExp(pattern, "u").exec(plainText(value))?.[1] ?? "";
  return (isLink ? percentDecoded(group) : group.trim()) || undefined;
}

/**
 * A Unix time between 2001 and 2286, in seconds or milliseconds, as RFC 3339 text.
 * @param {string} text
 */
function asTime(text) {
  const [, seconds, milli = "", rest = ""] = /^([1-9]\d{9})(\d{3})?(?:\.(\d*))?$/.exec(text) ?? [];
  if (!seconds) return undefined;
  const fraction = `.${milli}${rest}`.replace(/\.?0*$/, "");
  return new Date(Number(seconds) * 1000).toISOString().replace(".000", fraction);
}

/** @type {(reader: Reader, fields: Fields, item: Json, row: Map<string, Json>) => Row} */
function withUnlisted({ how }, fields, item, row) {
  const isWanted = how.shape === "record" || how.reads_all;
  if (isWanted && Object.keys(fields).length && !how.only_listed) {
    addUnlisted(how, fields, item, "", row);
  }
  return Object.fromEntries(row);
}

/**
 * Adds the members that no field reads, so that none is lost silently.
 * @type {(how: Extraction, fields: Fields, value: Json, at: string, row: Map<string, Json>) => void}
 */
function addUnlisted(how, fields, value, at, row) {
  const places = Object.values(fields).map((field) => field.at ?? "");
  for (const [key, inner] of membersOf(value)) {
    const pointer = `${at}/${key.replaceAll("~", "~0").replaceAll("/", "~1")}`;
    if (key === "__typename" || places.includes(pointer)) continue;
    const isPartlyRead = places.some((place) => place.startsWith(`${pointer}/`));
    if (isPartlyRead && isObject(inner)) {
      addUnlisted(how, fields, inner, pointer, row);
    } else if (how.reads_all || !isPartlyRead || !Array.isArray(inner)) {
      // A null is left out of a result, but shows that there is such a field.
      const kept = tidy(inner) ?? (how.reads_all && !isPartlyRead ? null : undefined);
      if (kept !== undefined) row.set(freeName(fields, row, pointer, isPartlyRead), kept);
    }
  }
}

/** @type {(fields: Fields, row: Map<string, Json>, pointer: string, isPartlyRead: boolean) => string} */
function freeName(fields, row, pointer, isPartlyRead) {
  /** @param {string} name */
  const isFree = (name) => !Object.hasOwn(fields, name) && !row.has(name);
  const own = fieldName(pointer.replaceAll("~1", "/").replaceAll("~0", "~")) || "value";
  const numbered = [2, 3, 4, 5, 6, 7, 8, 9].map((number) => `${own}_${number}`);
  let name = [own, ...(isPartlyRead ? [`${own}_full`] : []), ...numbered].find(isFree);
  for (let number = row.size; !name; number += 1) name = [`${own}_${number}`].find(isFree);
  return name;
}
