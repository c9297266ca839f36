// Rows and fields that selectors and a table's headings pick from a page.

/** @import { Extraction, Field, Json, Row } from "./types.js" */
/** @import { Line, Table } from "./table.js" */
import { definitionsOf, isSilent, isUnseen, linkOf, tagged } from "./dom.js";
import { inMarkdown, isFurniture } from "./prose.js";
import { changeAround, ownTextOf, shownIn, shownInRow, STRUCK } from "./shown.js";
import { tableOf } from "./table.js";
import { byteLength, fieldName, percentDecoded } from "./text.js";
import { withoutTracking } from "./tracking.js";

/** The bytes of a row, such as "wrote on" and "Reply", that may be left unread as its captions. */
const CAPTIONS = 32;

/** @type {(how: Extraction, root: Element, base: URL) => Row[]} */
export function htmlRows(how, root, base) {
  const found = tagged(root, how.at);
  if (how.format !== "table") return underHeadings(rowsAt(found, how.fields, base), how.fields);
  const rows = found.flatMap((element) => {
    const table = tableOf(element);
    return table?.rows.map((line) => tableRow(table, line, how.fields, base)) ?? [];
  });
  return rows.filter((row) => row.size).map((row) => Object.fromEntries(row));
}

/** @type {(lines: Row[], fields: Record<string, Field>) => Row[]} */
function underHeadings(lines, fields) {
  /** @type {Row} */
  let above = {};
  return lines.flatMap((line) => {
    const isHeading = Object.keys(line).every((name) => fields[name]?.heading);
    if (isHeading) above = { ...above, ...line };
    return isHeading ? [] : [{ ...line, ...above, ...line }];
  });
}

/** @type {(fields: Record<string, Field>, within: Element, base: URL) => Map<string, Json>} */
export function htmlFields(fields, within, base) {
  const row = new Map();
  for (const [name, field] of Object.entries(fields)) {
    const value = readField(field, within, base);
    if (value !== undefined) row.set(name, value);
  }
  return row;
}

/**
 * The listed fields, then every other named column.
 * @type {(table: Table, line: Line, fields: Record<string, Field>, base: URL) => Map<string, Json>}
 */
export function tableRow({ columns }, { row: element, cells }, fields, base) {
  const [row, read] = [new Map(), new Set()];
  for (const [name, field] of Object.entries(fields)) {
    const [at, index] = [field.at ?? "", columnAt(field.at ?? "", columns, fields)];
    const cell = at ? cells[index] : element;
    let value = cell && cellValue(field, cell, element, base);
    if (at && index < 0 && isSelector(at, element)) value = readField(field, element, base);
    if (!field.attribute) read.add(index);
    if (value !== undefined) row.set(name, value);
  }
  for (const [index, name] of columns.entries()) {
    if (!name || !cells[index] || read.has(index) || row.has(name)) continue;
    const text = shownInRow(cells[index], element);
    if (text) row.set(name, text);
  }
  return row;
}

/**
 * The elements of a field's rows in which its own fields leave only captions unread.
 * @type {(field: Field, within: Element, base: URL) => Element[]}
 */
export function rowsRead(field, within, base) {
  const inner = Object.values(field.fields ?? {});
  const rows = inner.length ? elementsAt(field, within) : [];
  const unread = rows.map((row) => {
    const parts = inner
      .filter((own) => !own.extra && own.attribute !== "href")
      .flatMap((own) => {
        const found = elementsAt(own, row);
        if (own.type === "list" || own.fields) return found;
        return found.filter((one) => fieldValue(own, one, row, base)).slice(0, 1);
      });
    return [...new Set(runsOutside(row, new Set(parts)))];
  });
  const holders = Map.groupBy(unread.flat(), (run) => run);
  /** @param {string} run */
  const isCaption = (run) => (holders.get(run)?.length ?? 0) * 2 > rows.length;
  return rows.filter(
    (_, at) => unread[at].every(isCaption) && byteLength(unread[at].join("")) <= CAPTIONS,
  );
}

/**
 * What a field makes of a text or an attribute.
 * @type {(field: Field, text: string | undefined, base: URL) => string | undefined}
 */
export function refined({ attribute, pattern, type }, text, base) {
  const isLink = attribute === "href" || attribute === "src" || type === "link";
  if (isLink) text = withoutTracking(linkOf(text ?? null, base));
  if (pattern && text) {
    const group = new RegExp(pattern, "u").exec(text)?.[1] ?? "";
    text = isLink ? percentDecoded(group) : group.trim();
  }
  return text || undefined;
}

/** @type {(found: Element[], fields: Record<string, Field>, base: URL) => Row[]} */
function rowsAt(found, fields, base) {
  const rows = found.filter((row) => !isUnseen(row)).map((row) => htmlFields(fields, row, base));
  return rows.filter((row) => row.size).map((row) => Object.fromEntries(row));
}

/** @type {(at: string, columns: string[], fields: Record<string, Field>) => number} */
function columnAt(at, columns, fields) {
  /** @param {string} name */
  const bare = (name) => name.split("_").filter((word) => !/^\p{N}*$/u.test(word));
  /** @type {((name: string) => boolean)[]} */
  const ways = [
    (name) => name === at,
    (name) => name === fieldName(at) && !/[.[>]/.test(at),
    (name) => bare(name).join("_") === at && Object.values(fields).every((one) => one.at !== name),
  ];
  for (const isIt of ways) {
    const index = columns.findIndex((name) => name && isIt(name));
    if (index >= 0) return index;
  }
  return -1;
}

/** @type {(at: string, element: Element) => boolean} */
function isSelector(at, element) {
  try {
    element.matches(at);
    return /^(a|img)$|[.#[:> ]/.test(at);
  } catch {
    return false;
  }
}

/**
 * An attribute is that of a link in the cell, or of anything else.
 * @type {(field: Field, cell: Element, row: Element, base: URL) => Json}
 */
function cellValue(field, cell, row, base) {
  if (!field.attribute) return fieldValue(field, cell, row, base);
  const holders = [...(field.type === "list" ? [] : tagged(cell, "a")), ...tagged(cell, "*")];
  const values = holders.map((one) => fieldValue(field, one, row, base)).filter(Boolean);
  return field.type === "list" && values.length ? values : values[0];
}

/** @type {(field: Field, within: Element) => Element[]} */
function elementsAt({ at }, within) {
  if (!at) return [within];
  // A definition list's row is a term, and its fields are in the siblings that follow it.
  const beside = within.localName === "dt" ? definitionsOf(within) : [];
  return [...within.querySelectorAll(at), ...beside.flatMap((one) => tagged(one, at))];
}

/** @type {(field: Field, row: Element, base: URL) => Json} */
function readField(field, row, base) {
  const within = field.in_next ? row.nextElementSibling : row;
  if (!within) return undefined;
  const found = elementsAt(field, within);
  if (field.fields) return [rowsAt(found, field.fields, base)].find((rows) => rows.length);
  const each = found.map((one) => ({ one, value: fieldValue(field, one, within, base) }));
  const values = each.filter(({ value }) => value);
  if (field.type === "list" && field.at && values.length) return values.map(({ value }) => value);
  // A price that is struck through gives way to the one that holds.
  const holding = values.find(({ one }) => field.attribute || changeAround(one, within) !== STRUCK);
  return (holding ?? values[0])?.value;
}

/** @type {(field: Field, element: Element, row: Element, base: URL) => string | undefined} */
function fieldValue(field, element, row, base) {
  const text = () => {
    if (field.attribute) return element.getAttribute(field.attribute)?.trim();
    if (field.own_text) return ownTextOf(element);
    if (field.type === "markdown") return inMarkdown(element, base);
    return field.pattern ? shownIn(element) : shownInRow(element, row);
  };
  return refined(field, text(), base);
}

/**
 * The runs of words that are in none of the parts, and in no control.
 * @type {(node: Node, parts: Set<Element>) => string[]}
 */
function runsOutside(node, parts) {
  if (node instanceof Text)
    return /[\p{Alphabetic}\p{N}]/u.test(node.data) ? [node.data.trim()] : [];
  if (!(node instanceof Element) || parts.has(node) || isSilent(node) || isFurniture(node))
    return [];
  return [...node.childNodes].flatMap((child) => runsOutside(child, parts));
}
