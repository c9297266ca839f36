// The popup: a form for each tool, and its result. What a site wrote is only ever shown as text.

/** @import { Json, Row, Tool } from "../runtime/types.js" */
import { byId, fill, h } from "../../dashboard/dom.js";
import { isObject, membersOf, parseJson, plainText } from "../runtime/json.js";
import { SITE } from "../runtime/site.js";
import { showRecorder } from "./recording.js";
import { callInTab } from "./tabs.js";

fill(
  byId("site"),
  h("h1", {}, SITE.id),
  h("a", { href: SITE.entry, target: "_blank" }, new URL(SITE.entry).host),
);
showTools();
showRecorder();

function showTools() {
  if (!SITE.tools.length) {
    const steps = "Press Record, use the site, save the HAR file, and give it to wma import.";
    return fill(byId("tools"), h("p", {}, `This site has no tools yet. ${steps}`));
  }
  const options = SITE.tools.map((tool) => h("option", {}, tool.name));
  /** @type {() => void} */
  const onchange = () => showForm(SITE.tools[menu.selectedIndex]);
  const menu = h("select", { id: "tool", "aria-label": "Tool", onchange }, options);
  fill(byId("tools"), menu, h("div", { id: "form" }));
  onchange();
}

/** @param {Tool} tool */
function showForm(tool) {
  const { properties, required = [] } = tool.input_schema;
  const offered = membersOf(properties).filter(([name]) => name !== "cursor");
  const controls = offered.map(([name, schema]) =>
    controlFor(name, schema, required.includes(name)),
  );
  /** @param {Event} event */
  const onsubmit = (event) => {
    event.preventDefault();
    const given = offered.map(([name, schema], at) => [name, typed(controls[at].value, schema)]);
    run(tool, Object.fromEntries(given.filter((_, at) => controls[at].value !== "")));
  };
  const labels = offered.map(([name, schema], at) =>
    h("label", { title: schema.description ?? false }, h("span", {}, name), controls[at]),
  );
  const isWrite = tool.effect === "write";
  const submit = h(
    "button",
    { id: "run", class: tool.effect },
    isWrite ? "Send to the site" : "Run",
  );
  fill(byId("form"), h("p", {}, tool.description), h("form", { onsubmit }, labels, submit));
  fill(byId("result"));
}

/** @type {(name: string, schema: Json, required: boolean) => HTMLInputElement | HTMLSelectElement} */
function controlFor(name, schema, required) {
  const attributes = { "data-name": name, required };
  /** @type {Json[] | undefined} */
  const choices = schema.type === "boolean" ? [true, false] : schema.enum;
  if (choices) {
    const options = ["", ...choices].map((one) =>
      h("option", { value: plainText(one) }, plainText(one)),
    );
    return h("select", attributes, options);
  }
  const example = schema.default ?? schema.examples?.[0] ?? schema.items?.enum ?? "";
  return h("input", { ...attributes, placeholder: [example].flat().map(plainText).join(", ") });
}

/**
 * Typed text as a value of its parameter's type. What cannot be one is left for the tool to explain.
 * @type {(text: string, schema: Json) => Json}
 */
function typed(text, schema) {
  if (schema.type === "string") return text;
  const value = parseJson(text);
  if (schema.type !== "array") return value ?? text;
  return Array.isArray(value) ? value : text.split(",").map((item) => item.trim());
}

/** @type {(tool: Tool, input: Row) => Promise<void>} */
async function run(tool, input) {
  const controls = [byId("run"), byId("tool")];
  for (const control of controls) control.toggleAttribute("disabled", true);
  fill(byId("result"), h("p", {}, "Running…"));
  const result = await callInTab(tool, input);
  for (const control of controls) control.toggleAttribute("disabled", false);
  const { data, error, next_cursor: cursor, truncated } = result;
  const json = h("pre", { id: "json" }, JSON.stringify(result, null, 2));
  fill(
    byId("result"),
    error ? h("p", { class: "error" }, `${error.message} ${error.suggestion}`) : shown(data),
    truncated && h("p", {}, truncated),
    cursor && h("button", { id: "more", onclick: () => run(tool, { cursor }) }, "Next"),
    h("details", {}, h("summary", {}, "JSON"), json),
  );
}

/**
 * Rows as a table, and a record as a list of its fields.
 * @param {Json} data
 */
function shown(data) {
  if (isObject(data)) {
    const fields = membersOf(data).map(([name, one]) => [
      h("dt", {}, name),
      h("dd", {}, plainText(one)),
    ]);
    return h("dl", {}, fields.flat());
  }
  /** @type {Row[]} */
  const rows = data ?? [];
  if (!rows.length) return h("p", {}, "No rows.");
  const names = [...new Set(rows.flatMap(Object.keys))];
  /** @type {(tag: "th" | "td", texts: string[]) => HTMLElement} */
  const line = (tag, texts) => h("tr", {}, ...texts.map((text) => h(tag, { title: text }, text)));
  /** @param {Row} row */
  const cells = (row) =>
    names.map((name) => (Object.hasOwn(row, name) ? plainText(row[name]) : ""));
  const table = h("table", {}, line("th", names), ...rows.map((row) => line("td", cells(row))));
  return h("div", { class: "rows", tabindex: 0 }, table);
}
