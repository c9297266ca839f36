// A result as a table.

import { h, plain } from "./dom.js";

/**
 * Rows get a column for each key, and a record a line for each.
 * @param {unknown} data
 */
export function table(data) {
  if (typeof data !== "object" || data === null) return null;
  const frame = { class: "table", tabindex: 0, role: "region", "aria-label": "Data" };
  if (!Array.isArray(data)) {
    const lines = Object.entries(data).map(([key, value]) =>
      h("tr", {}, h("th", { scope: "row" }, key), cell(value)),
    );
    return h("div", frame, h("table", { class: "record" }, h("tbody", {}, lines)));
  }
  if (!data.length) return h("p", { class: "muted" }, "No rows.");
  const keys = [...new Set(data.flatMap((row) => Object.keys(row)))];
  const head = h(
    "tr",
    {},
    keys.map((key) => h("th", { scope: "col" }, key)),
  );
  const rows = data.map((row) =>
    h(
      "tr",
      {},
      keys.map((key) => cell(Object.hasOwn(row, key) ? row[key] : null)),
    ),
  );
  return h("div", frame, h("table", { class: "rows" }, h("thead", {}, head), h("tbody", {}, rows)));
}

/** @param {unknown} value */
function cell(value) {
  const text = plain(value);
  return h("td", { title: text.length > 40 && text }, text);
}
