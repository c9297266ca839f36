// Turns a tool and its values into a request. Values go in as values, never as syntax.

/** @import { Filled, Json, Pair, Row, Template } from "./types.js" */
/** @import { Values } from "./values.js" */
import { isObject, member, membersOf } from "./json.js";
import { multipart } from "./multipart.js";
import { percentEncoded } from "./text.js";
import { asText, pieces, placeholders, refusal } from "./values.js";

/**
 * @param {Values} values
 * @param {{query: Pair[], body: Pair[]}} presets What a form sends when it is left alone.
 * @returns {Filled}
 */
export function fillRequest(values, presets = { query: [], body: [] }) {
  const { request } = values.tool;
  const url = fillUrl(request, values, presets.query);
  const headers = new Map();
  for (const [name, template] of membersOf(request.headers)) {
    const value = values.text(template, inHeader);
    if (value !== undefined) headers.set(name.toLowerCase(), value);
  }
  if (!request.body) return { method: request.method, url, headers };
  const [type, body] = fillBody(request.body, values, presets.body, headers.get("content-type"));
  return { method: request.method, url, headers: headers.set("content-type", type), body };
}

/**
 * A URL at the tool's origin. A segment whose argument was omitted is left out.
 * @param {{path: string, query?: Row}} place
 * @param {Values} values
 * @param {Pair[]} presets
 */
export function fillUrl(place, values, presets = []) {
  const url = new URL(values.tool.request.origin);
  url.search = encodePairs(pairsOver(presets, place.query ?? {}, values));
  const segments = place.path.split("/").flatMap((segment) => values.pruned(segment) ?? []);
  /** @type {(piece: string, index: number) => string} */
  const fill = (piece, index) => (index % 2 && piece ? inPath(piece, values) : piece);
  url.pathname = segments.map((segment) => pieces(segment).map(fill).join("")).join("/");
  return url;
}

/** @type {(name: string, values: Values) => string} */
function inPath(name, values) {
  const value = values.get(name);
  const param = member(values.tool.params, name);
  const cut = param?.spans_segments ? "/" : param?.joined_by;
  const spread = () => (Array.isArray(value) ? value.map(asText) : asText(value).split(cut));
  const parts = cut ? spread() : [asText(value)];
  for (const part of parts) {
    const what = unfitForPath(part);
    if (what) throw refusal(name, what, "URL path");
  }
  const joint = param?.joined_by ? percentEncoded(cut, "@:,+=;") : "/";
  return parts.map((part) => percentEncoded(part, "@:,+=")).join(joint);
}

/**
 * Some servers decode before they route, so encoding the slashes around `..` is not enough.
 * @param {string} segment
 */
function unfitForPath(segment) {
  if (!segment) return "an empty segment";
  if (/\p{Cc}/u.test(segment)) return "a tab, line break or control character";
  return /(^|[/\\])\.\.?($|[/\\])/.test(segment) ? "`.` or `..` as a segment" : undefined;
}

/** @type {(text: string, name: string) => string} */
function inHeader(text, name) {
  if (/\p{Cc}/u.test(text)) throw refusal(name, "a line break or control character", "header");
  return text;
}

/**
 * The body's type and its text.
 * @param {NonNullable<Template["body"]>} body
 * @param {Values} values
 * @param {Pair[]} presets
 * @param {string | undefined} declared
 */
function fillBody(body, values, presets, declared) {
  if (body.multipart) return multipart(pairsOver(presets, body.multipart, values));
  if (body.form) {
    const text = encodePairs(pairsOver(presets, body.form, values)).replaceAll("%20", "+");
    return [declared ?? "application/x-www-form-urlencoded", text];
  }
  if (body.text !== undefined) {
    const text = values.text(body.text, declared?.includes("xml") ? escapeXml : undefined);
    return [declared ?? "text/plain;charset=UTF-8", text ?? ""];
  }
  // A body is sent even when it loses every placeholder.
  const items = () => (Array.isArray(body.json) ? expandEach(body.json, values) : null);
  return [declared ?? "application/json", JSON.stringify(expand(body.json, values) ?? items())];
}

/** @param {string} text */
function escapeXml(text) {
  const names = ["amp", "lt", "gt", "quot", "apos"];
  return text.replace(/[&<>"']/g, (found) => `&${names[`&<>"'`.indexOf(found)]};`);
}

/** @param {Pair[]} pairs */
function encodePairs(pairs) {
  const each = pairs.map((pair) => pair.flatMap((s) => (s === null ? [] : percentEncoded(s))));
  return each.map((pair) => pair.join("=")).join("&");
}

/**
 * A query's or form's pairs, after those of the form's own that the call does not set.
 * @type {(presets: Pair[], members: Row, values: Values) => Pair[]}
 */
function pairsOver(presets, members, values) {
  /** @param {Json} template */
  const isGiven = (template) =>
    templatesIn(template)
      .flatMap(placeholders)
      .every((name) => values.byName.has(name));
  const set = membersOf(members).flatMap(([key, one]) => (isGiven(one) ? [values.text(key)] : []));
  /** @type {(entry: [string, Json]) => Pair[]} */
  const spread = ([key, value]) =>
    [value].flat(Infinity).map((item) => [key, item === null ? null : asText(item)]);
  const own = expandMembers(members, values);
  const added = addedMembers(members, values).filter(([key]) => own.every(([set]) => set !== key));
  const kept = presets.filter(([key]) => !set.includes(key) && added.every(([set]) => set !== key));
  return [...kept, ...[...own, ...added].flatMap(spread)];
}

/**
 * Undefined for what is left out.
 * @type {(template: Json, values: Values) => Json}
 */
function expand(template, values) {
  if (typeof template === "string") {
    const [name] = placeholders(template);
    return name && template === `{{${name}}}` ? values.get(name) : values.text(template);
  }
  if (Array.isArray(template)) {
    if (losesAll(template, values)) return undefined;
    const kept = template.filter((item) => !losesAll(item, values));
    return expandEach(kept, values);
  }
  if (!isObject(template)) return template;
  const only = Object.keys(template).join();
  if (only === "$json") return JSON.stringify(expand(template.$json, values));
  if (only === "$form" && isObject(template.$form)) {
    const pairs = pairsOver([], template.$form, values).map(([key, text]) => [key, text ?? ""]);
    return String(new URLSearchParams(pairs)).replaceAll("+", "%20");
  }
  return Object.fromEntries([
    ...addedMembers(template, values),
    ...expandMembers(template, values),
  ]);
}

/** @type {(items: Json[], values: Values) => Json[]} */
function expandEach(items, values) {
  return items.map((item) => expand(item, values)).filter((item) => item !== undefined);
}

/** @type {(members: Row, values: Values) => [string, Json][]} */
function expandMembers(members, values) {
  return membersOf(members).flatMap(([template, inner]) => {
    if (template === "$members") return [];
    const [key, value] = [values.text(template), expand(inner, values)];
    return key === undefined || value === undefined ? [] : [[key, value]];
  });
}

/**
 * The members that `$members` stands for.
 * @type {(members: Row, values: Values) => [string, Json][]}
 */
function addedMembers(members, values) {
  return Object.hasOwn(members, "$members") ? membersOf(expand(members.$members, values)) : [];
}

/**
 * Whether a template has placeholders, and every string that holds one is left out.
 * @type {(template: Json, values: Values) => boolean}
 */
function losesAll(template, values) {
  const strings = templatesIn(template);
  return strings.length > 0 && strings.every((text) => values.pruned(text) === undefined);
}

/** @type {(template: Json) => string[]} */
function templatesIn(template) {
  if (typeof template === "string") return placeholders(template).length ? [template] : [];
  const inner = Array.isArray(template) ? template : membersOf(template).map(([, one]) => one);
  return inner.flatMap(templatesIn);
}
