// A detail page as a title, labelled fields and its main text in Markdown.

/** @import { Extraction, Json, Row } from "./types.js" */
import { clutterIn } from "./clutter.js";
import { childrenOf, definitionsOf, runsOf, tagged, textOf } from "./dom.js";
import { unreadable } from "./failure.js";
import { htmlFields, rowsRead, tableRow } from "./html.js";
import { isSame } from "./json.js";
import { Prose } from "./prose.js";
import { ownTextOf, shownIn } from "./shown.js";
import { subjectFields } from "./subject.js";
import { isInPart, tableLines, tableOf } from "./table.js";
import { byteLength, fieldName } from "./text.js";

export const CONTROLS = "input, textarea, select";
const LONGEST_LABEL = 60;
const LONGEST_VALUE = 400;

/** @type {(how: Extraction, root: Element, base: URL) => Row} */
export function htmlRecord(how, root, base) {
  const [main] = tagged(root, how.at || "body");
  if (!main) throw unreadable();
  const page = new DetailPage(htmlFields(how.fields, root, base), main, base);
  for (const field of Object.values(how.fields)) page.spend(rowsRead(field, root, base));
  for (const css of how.without ?? []) page.spend(main.querySelectorAll(css));
  page.onlyProse = Boolean(how.only_prose);
  page.takeFields(main);
  if (how.subject) {
    // What is declared and shown is surer than what stands at some place.
    const declared = subjectFields(how.subject, root);
    const title = [...page.record].filter(([name]) => name === "title");
    page.record = new Map([...title, ...declared, ...page.record, ...declared]);
  }
  if (how.only_prose) page.spend(clutterIn(main, (element) => page.skips(element)));
  const text = page.textIn(main);
  if (text) page.record.set(page.record.has("text") ? "page_text" : "text", text);
  return Object.fromEntries(page.record);
}

class DetailPage extends Prose {
  /**
   * @param {Map<string, Json>} record
   * @param {Element} main
   * @param {URL} base
   */
  constructor(record, main, base) {
    super(base);
    this.record = record;
    this.labels = new Map(tagged(main, "label[for]").map((one) => [one.getAttribute("for"), one]));
  }

  /** @param {Element} within */
  takeFields(within) {
    for (const element of childrenOf(within)) {
      if (this.skips(element)) continue;
      if (this.onlyProse && element.matches(`label, ${CONTROLS}`)) continue;
      if (element.matches("h1, h2")) {
        if (this.record.get("title") === shownIn(element)) this.spend([element]);
      } else if (element.matches("table")) this.takeTable(element);
      else if (element.matches("dt")) this.take(element, definitionsOf(element));
      else if (element.matches(CONTROLS)) {
        const around = element.parentElement?.matches("label") ? element.parentElement : undefined;
        const label = this.labels.get(element.getAttribute("id")) ?? around;
        const value = shownValue(element);
        if (label && value !== undefined) this.take(label, [element], value);
      } else if (element.matches("label:not([for])") && !tagged(element, CONTROLS).length) {
        const value = element.nextElementSibling;
        if (value && !tagged(value, CONTROLS).length) this.take(element, [value]);
      } else if (element.matches("div, span, li, p")) this.takePair(element);
      if (!this.spent.has(element)) this.takeFields(element);
    }
  }

  /**
   * Takes a table of one row under headings, or one whose rows are each a label and a value.
   * @param {Element} element
   */
  takeTable(element) {
    const table = tableOf(element);
    if (table?.rows.length === 1) {
      const row = [...tableRow(table, table.rows[0], {}, this.base)];
      if (!row.every(([name, value]) => this.hasRoom(name, value))) return;
      for (const [name, value] of row) this.record.set(name, value);
      this.spend([element]);
    }
    const lines = table ? [] : tableLines(element);
    for (const { cells } of lines.filter((line) => !isInPart(line, "tfoot"))) {
      for (let index = 0; index + 1 < cells.length; index += 2) {
        const [label, value] = cells.slice(index);
        const labels = label.localName === "th" || textOf(label).endsWith(":");
        if (!labels || label === value || value.localName !== "td") continue;
        const shown = tagged(value, CONTROLS).map(shownValue);
        const given = shown.find((text) => text !== undefined);
        this.take(label, [value], given);
      }
    }
  }

  /**
   * Takes an element that holds nothing but a caption with a colon and its value.
   * @param {Element} element
   */
  takePair(element) {
    const [label, value, third] = childrenOf(element);
    if (!value || third || label.localName === "label") return;
    const hasOwnText = [...element.childNodes].some((n) => n instanceof Text && n.data.trim());
    if (hasOwnText || !runsOf(label).at(-1)?.trimEnd().endsWith(":")) return;
    this.take(label, [value]);
    if (!shownIn(value)) this.spend([element]);
  }

  /**
   * Makes a field of a label and the elements that hold its value.
   * @param {Element} label
   * @param {Element[]} holders
   * @param {string} [given]
   */
  take(label, holders, given) {
    const isAround = holders.some((holder) => holder.parentElement === label);
    const caption = isAround ? ownTextOf(label) : textOf(label);
    const text = given ?? holders.map(shownIn).join("; ");
    const name = fieldName(caption);
    const isProse = given === undefined && byteLength(text) > LONGEST_VALUE;
    if (!name || !text || isProse || byteLength(caption) > LONGEST_LABEL) return;
    if (!this.hasRoom(name, text)) return;
    this.record.set(name, text);
    this.spend([label, ...holders]);
  }

  /**
   * What the page labels as its title is a better one than its heading.
   * @param {string} name
   * @param {Json} value
   */
  hasRoom(name, value) {
    return name === "title" || !this.record.has(name) || isSame(this.record.get(name), value);
  }
}

/**
 * What a form control shows. Passwords and hidden inputs show nothing.
 * @param {Element} control
 */
function shownValue(control) {
  const type = control.getAttribute("type") ?? "text";
  if (control.localName === "textarea") return control.textContent.trim();
  if (control.localName === "select") {
    return tagged(control, "option[selected]:not([value=''])").map(textOf).join("; ");
  }
  if (type === "checkbox") return control.hasAttribute("checked") ? "yes" : "no";
  const showsNothing = /^(hidden|password|submit|button|reset|radio|file)$/i.test(type);
  return showsNothing ? undefined : (control.getAttribute("value") ?? undefined);
}
