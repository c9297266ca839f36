// Rows and fields that selectors pick from a page, and tables read by their headings.

/** @import { Extraction, Field, Json, Row } from "./types.js" */
import { childrenOf, definitionsOf, isUnseen, linkOf, tagged, textOf } from "./dom.js";
import { numberOrText } from "./json.js";
import { fieldName, percentDecoded } from "./text.js";

/** @typedef {{columns: string[], rows: Element[][]}} Table */

const MAX_COLUMNS = 200;

/** @type {(how: Extraction, root: Element, base: URL) => Row[]} */
export function htmlRows(how, root, base) {
  const found = tagged(root, how.at);
  /** @param {Element} element */
  const ofTable = (element) => {
    const table = tableOf(element);
    return table?.rows.map((cells) => tableRow(table, cells, how.fields, base)) ?? [];
  };
  const rows =
    how.format === "table"
      ? found.flatMap(ofTable)
      : found.filter((row) => !isUnseen(row)).map((row) => htmlFields(how, row, base));
  return rows.filter((row) => row.size).map((row) => Object.fromEntries(row));
}

/** @type {(how: Extraction, within: Element, base: URL) => Map<string, Json>} */
export function htmlFields(how, within, base) {
  const row = new Map();
  for (const [name, field] of Object.entries(how.fields)) {
    const value = readField(field, field.at, within, base);
    if (value !== undefined) row.set(name, value);
  }
  return row;
}

/**
 * A table whose first rows name its columns.
 * @param {Element} element
 * @returns {Table | undefined}
 */
export function tableOf(element) {
  const lines = tableLines(element);
  /** @param {Element[]} cells */
  const isOfBody = (cells) =>
    cells[0].parentElement?.parentElement?.localName !== "thead" &&
    cells.some((cell) => cell.localName === "td" && textOf(cell));
  const firstOfBody = lines.findIndex(isOfBody);
  const heads = firstOfBody < 0 ? lines : lines.slice(0, firstOfBody);
  /** @type {string[]} */
  const columns = [];
  const head = heads.toSorted((a, b) => b.length - a.length)[0] ?? [];
  for (const cell of head) {
    const name = fieldName(textOf(cell));
    columns.push(name && columns.includes(name) ? `${name}_${columns.length + 1}` : name);
  }
  // A table in groups says its headings again above each.
  const names = (/** @type {Element[]} */ cells) => JSON.stringify(cells.map(textOf));
  const body = lines
    .slice(heads.length)
    .filter((one) => isOfBody(one) || names(one) !== names(head));
  // A row of one wide cell is a subheading, or says that there are no rows.
  const rows = body.filter((cells) => columns.length === 1 || new Set(cells).size > 1);
  return columns.some(Boolean) ? { columns, rows } : undefined;
}

/**
 * The listed fields, then every other named column.
 * @type {(table: Table, cells: Element[], fields: Record<string, Field>, base: URL) => Map<string, Json>}
 */
export function tableRow({ columns }, cells, fields, base) {
  const row = new Map();
  for (const [name, field] of Object.entries(fields)) {
    const cell = field.at ? cells[columns.indexOf(field.at)] : cells[0].parentElement;
    const value = cell ? readField(field, field.attribute && "a", cell, base) : undefined;
    if (value !== undefined) row.set(name, value);
  }
  for (const [index, name] of columns.entries()) {
    const isListed = Object.values(fields).some((field) => field.at === name && !field.attribute);
    const text = name && cells[index] && !isListed && !row.has(name) && textOf(cells[index]);
    if (text) row.set(name, numberOrText(text));
  }
  return row;
}

/**
 * A table's own rows as cells. A cell that spans columns is repeated for each.
 * @param {Element} table
 * @returns {Element[][]}
 */
export function tableLines(table) {
  const parts = childrenOf(table).filter((part) => part.localName !== "tfoot");
  const rows = parts.flatMap(childrenOf).filter((row) => row.localName === "tr" && !isUnseen(row));
  /** @param {Element} cell */
  const spread = (cell) => {
    const span = Number(cell.getAttribute("colspan")?.match(/^\d+$/)?.[0]) || 1;
    return cell.matches("td, th") ? Array(Math.min(span, MAX_COLUMNS)).fill(cell) : [];
  };
  const lines = rows.map((row) => childrenOf(row).flatMap(spread).slice(0, MAX_COLUMNS));
  return lines.filter((cells) => cells.length);
}

/** @type {(field: Field, css: string | undefined, within: Element, base: URL) => Json} */
function readField(field, css, within, base) {
  if (!css) return fieldValue(field, within, base);
  // A definition list's row is a term, and its fields are in the siblings that follow it.
  const beside = within.localName === "dt" ? definitionsOf(within) : [];
  const found = [...within.querySelectorAll(css), ...beside.flatMap((one) => tagged(one, css))];
  const values = found.map((one) => fieldValue(field, one, base)).filter((v) => v !== undefined);
  return field.type === "list" && values.length ? values : values[0];
}

/** @type {(field: Field, element: Element, base: URL) => Json} */
function fieldValue({ attribute, pattern, type }, element, base) {
  const isLink = attribute === "href" || attribute === "src" || type === "link";
  let text = attribute ? element.getAttribute(attribute)?.trim() : textOf(element);
  if (isLink) text = linkOf(text ?? null, base)?.href;
  if (pattern && text) {
    const group = new RegExp(pattern, "u").exec(text)?.[1] ?? "";
    text = isLink ? percentDecoded(group) : group.trim();
  }
  if (!text) return undefined;
  return type === "number" ? numberOrText(text) : text;
}
