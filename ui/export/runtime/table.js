// Tables, read by their headings, with each cell in the places where it is drawn.

import { childrenOf, isUnseen, tagged, textOf } from "./dom.js";
import { Failure } from "./failure.js";
import { shownIn } from "./shown.js";
import { iconLabel } from "./signs.js";
import { fieldName } from "./text.js";

/** @typedef {{row: Element, cells: Element[]}} Line */
/** @typedef {{columns: string[], rows: Line[]}} Table */

const MAX_COLUMNS = 200;
const MAX_COPIED = 4 << 20;
const MAX_LEVELS = 4;

/**
 * A table whose first rows name its columns.
 * @param {Element} element
 * @returns {Table | undefined}
 */
export function tableOf(element) {
  const lines = tableLines(element).filter((line) => !isInPart(line, "tfoot"));
  const hasHead = lines.length && isInPart(lines[0], "thead") && !isWide(lines[0]);
  const end = lines.findIndex((one) => !isInPart(one, "thead") && (hasHead || !isHeadings(one)));
  const body = end < 0 ? [] : lines.splice(end);
  const columns = columnsOf(lines);
  if (!columns.some(Boolean)) return undefined;
  const firsts = body.map(({ cells }) => cells[0]);
  if (!columns[0] && firsts.every((cell) => cell.matches("th")) && firsts.some(textOf)) {
    columns[0] = ["name", "row"].find((name) => !columns.includes(name)) ?? "";
  }
  // A table in groups says its headings again above each.
  const names = (/** @type {Line} */ line) => JSON.stringify(line.cells.map(textOf));
  const headings = lines.slice(0, MAX_LEVELS).map(names);
  const rows = body
    .filter((line) => columns.length === 1 || !isWide(line))
    .filter((line) => !isHeadings(line) || !headings.includes(names(line)));
  return { columns, rows };
}

/**
 * A table's own rows. A cell that spans columns or rows is in each of its places.
 * @param {Element} table
 */
export function tableLines(table) {
  /** @type {Line[]} */
  const lines = [];
  let copied = 0;
  for (const part of childrenOf(table)) {
    /** @type {ReturnType<typeof placesOf>} */
    const above = [];
    for (const row of childrenOf(part).filter((one) => one.matches("tr") && !isUnseen(one))) {
      const own = childrenOf(row).slice(0, MAX_COLUMNS).flatMap(placesOf);
      const hasCells = own.length > 0;
      /** @type {Element[]} */
      const cells = [];
      for (let at = 0; at < MAX_COLUMNS && (own.length || at < above.length); at += 1) {
        if (above[at]?.rows > 0) {
          above[at].rows -= 1;
          copied += above[at].size;
        } else if (own.length) [above[at]] = own.splice(0, 1);
        else continue;
        if (cells.length === at) cells.push(above[at].cell);
      }
      if (copied > MAX_COPIED) {
        const message = "A table's cells span too many rows to be repeated in each.";
        throw new Failure("too_large", message, "Open it in a tab instead.");
      }
      if (hasCells) lines.push({ row, cells });
    }
  }
  return lines;
}

/** @type {(line: Line, part: string) => boolean} */
export const isInPart = ({ row }, part) => row.parentElement?.localName === part;

/**
 * A cell for each of its columns, with its size and the number of later rows that it covers.
 * @param {Element} cell
 */
function placesOf(cell) {
  const span = (/** @type {string} */ name) =>
    Number(cell.getAttribute(name)?.trim().match(/^\d+$/)?.[0] ?? 1);
  // A span of 0 rows reaches the end of its part of the table.
  const rows = (span("rowspan") || Infinity) - 1;
  const size = rows && tagged(cell, "*").length + cell.textContent.length;
  const length = cell.matches("td, th") ? Math.min(span("colspan") || 1, MAX_COLUMNS) : 0;
  return Array.from({ length }, () => ({ cell, size, rows }));
}

/**
 * Whether a line is one cell, as a subheading is, or a word that there are no rows.
 * @param {Line} line
 */
const isWide = ({ cells }) => new Set(cells).size === 1;

/**
 * Whether a line has no values. One that begins with its own heading may have icons for values.
 * @param {Line} line
 */
function isHeadings({ cells }) {
  const isLabelled = cells.findLastIndex((cell) => cell.matches("th")) === 0;
  const namesColumns = cells.some((cell) => cell.matches("[scope=col]"));
  return !cells.some((cell) => {
    if (cell.matches("th")) return cell.matches("[scope=row]") && !namesColumns;
    return isLabelled ? shownIn(cell) : textOf(cell);
  });
}

/**
 * Each column's own heading, after those of the groups that it is in.
 * @param {Line[]} head
 */
function columnsOf(head) {
  const length = head.reduce((most, { cells }) => Math.max(most, cells.length), 0);
  const levels = (head.every(isWide) ? head : head.filter((l) => !isWide(l))).slice(0, MAX_LEVELS);
  /** @type {(index: number, heading: (cell: Element) => string) => string} */
  const nameAt = (index, heading) => {
    /** @type {string[]} */
    const parts = [];
    for (const { cells } of levels) {
      const part = cells[index] && fieldName(heading(cells[index]));
      if (!part || part === parts.at(-1)) continue;
      parts.push(part);
      if (cells.indexOf(cells[index]) === cells.lastIndexOf(cells[index])) break;
    }
    return parts.join("_");
  };
  const lasting = Array.from({ length }, (_, index) => nameAt(index, lastingHeading));
  /** @type {string[]} */
  const columns = [];
  for (const [index, own] of lasting.entries()) {
    // Numbers that alone tell two headings apart are no counts.
    const isShared = own && lasting.indexOf(own) !== lasting.lastIndexOf(own);
    const name = isShared ? nameAt(index, textOf) : own;
    columns.push(name && columns.includes(name) ? `${name}_${index + 1}` : name);
  }
  return columns;
}

/**
 * A heading without a badge, a count in brackets, or a range such as "1-20 of 110". One that is an
 * icon has the icon's label.
 * @param {Element} cell
 */
function lastingHeading(cell) {
  const text = textOf(cell);
  if (!text && !cell.querySelector("input, select")) {
    return tagged(cell, "*").map(iconLabel).find(Boolean) ?? "";
  }
  const parts = tagged(cell, "span, small, div, b, em, strong").slice(0, 12);
  const badges = parts.filter((part) => part.matches("[class], small")).map(textOf);
  const badge = badges.find((own) => isCount(own) && (text.endsWith(own) || text.startsWith(own)));
  const brackets = /[([][^([]*[)\]]$/.exec(text);
  const range = /(\d[\d,.]*)(\D{1,12})(\d[\d,.]*)(\D{1,16})(\d[\d,.]*)/.exec(text);
  const [from, to, all] = [1, 3, 5].map((at) => Number(range?.[at].replace(/[,.]/g, "")));
  let rest = text;
  if (badge) rest = text.endsWith(badge) ? text.slice(0, -badge.length) : text.slice(badge.length);
  else if (brackets && isCount(brackets[0])) rest = text.slice(0, brackets.index);
  // The parts of a date have one mark between them.
  else if (range && from <= to && to <= all && range[2] !== range[4]) {
    rest = text.slice(0, range.index);
  }
  return /\p{Alphabetic}/u.test(rest) ? rest.trim() : text;
}

/**
 * Whether text is a number that counts something. One that could be a year is taken for that.
 * @param {string} text
 */
function isCount(text) {
  const number = /^[()[\]]*(\d[\d,. ]*)[+kK]*[()[\]]*$/.exec(text)?.[1];
  return number !== undefined && !/^(19|20)\d\d$/.test(number);
}
