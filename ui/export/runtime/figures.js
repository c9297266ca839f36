// Which of a page's values are numbers, as its language writes them. In one answer a field is all
// numbers or all text.

/** @import { Extraction, Field, Json, Row } from "./types.js" */
import { member } from "./json.js";
import { listed } from "./text.js";

/** @typedef {{group?: string, decimal: string}} Locale */

/** @type {Locale} As programs write numbers. */
const PLAIN_LOCALE = { decimal: "." };
const LOCALES = [
  { languages: "en ja zh ko th he", group: ",", decimal: "." },
  { languages: "de es it pt nl da id tr el ro sl hr sr vi ca is", group: ".", decimal: "," },
  { languages: "fr ru pl sv cs sk fi nb no uk hu bg lt lv et", group: " ", decimal: "," },
];
/** Those that write numbers otherwise than their language mostly does. */
const OTHER_REGIONS = "ch li za mx 419 pe gt do pr hn ni pa sv";
const MOST_FIGURES = 15;

/**
 * Makes numbers of the text in the fields that hold them.
 * @type {(how: Extraction, rows: Row[], root: Element) => Row[]}
 */
export function withNumbers(how, rows, root) {
  const [language, ...rest] = (root.getAttribute("lang") ?? "").toLowerCase().split(/[-_]/);
  const known = LOCALES.find(({ languages }) => listed(languages, language));
  const locale = known && !listed(OTHER_REGIONS, rest.join("-")) ? known : PLAIN_LOCALE;
  const labelsItself = how.format === "table" || how.shape === "record";
  /** @param {string} name */
  const unlisted = (name) => {
    if (how.numbers) return how.numbers.includes(name) && "any";
    return labelsItself && !listed("title text page_text", name) && "whole";
  };
  settleNumbers(how.fields, rows, unlisted, locale);
  return rows;
}

/** @type {(fields: Record<string, Field>, rows: Row[], unlisted: (name: string) => string | false, locale: Locale) => void} */
function settleNumbers(fields, rows, unlisted, locale) {
  const cells = rows.flatMap((row) => Object.keys(row).map((name) => ({ name, row })));
  for (const [name, column] of Map.groupBy(cells, (cell) => cell.name)) {
    const [field, values] = [member(fields, name), column.map(({ row }) => row[name])];
    if (field?.fields) settleNumbers(field.fields, values.flat(), () => false, locale);
    const wanted = field ? field.type === "number" && "any" : unlisted(name);
    const numbers = wanted ? numbersOf(values, wanted === "any", locale) : [];
    for (const [index, number] of numbers.entries()) {
      if (number === null) delete column[index].row[name];
      else column[index].row[name] = number;
    }
  }
}

/**
 * A number for each text, and null for a dash. None if any is something else, or is in doubt.
 * @type {(texts: Json[], takesDecimals: boolean, locale: Locale) => (number | null)[]}
 */
function numbersOf(texts, takesDecimals, locale) {
  const readings = [locale, PLAIN_LOCALE].map((own) =>
    texts.map((text) => (/^(--?|–|—)$/.test(text) ? null : figureOf(text, own))),
  );
  const all = readings.find((figures) => !figures.includes(undefined)) ?? [];
  const parts = all.flatMap((figure) => (figure?.decimals ? [figure] : []));
  // "1.234" may be a thousand and more, whatever language the page claims.
  const mayBeGrouped = parts.every(
    ({ digits, decimals }) => decimals.length === 3 && digits.length <= 3 && digits !== "0",
  );
  // 1.9 and 1.10 are versions.
  const areVersions =
    parts.some(({ decimals }) => decimals.endsWith("0")) &&
    parts.some(({ decimals }) => decimals.length !== parts[0].decimals.length);
  const isInDoubt = parts.length && (!takesDecimals || mayBeGrouped || areVersions);
  if (isInDoubt || !all.some(Boolean)) return [];
  return all.map((one) => (one ? Number(`${one.sign}${one.digits}.${one.decimals}`) + 0 : null));
}

/** @type {(text: string, locale: Locale) => {sign: string, digits: string, decimals: string} | undefined} */
function figureOf(text, { group, decimal }) {
  const whole = group ? `\\d+|\\d{1,3}(?:[${group}]\\d{3})+` : "\\d+";
  const found = new RegExp(`^([-−]?)(${whole})(?:[${decimal}](\\d+))?$`).exec(text);
  const [digits, decimals] = [found?.[2].replace(/\D/g, "") ?? "", found?.[3] ?? ""];
  if (!found || /^0./.test(digits) || (digits + decimals).length > MOST_FIGURES) return undefined;
  return { sign: found[1] && "-", digits, decimals };
}
