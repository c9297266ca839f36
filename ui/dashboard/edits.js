// The edits that a person can make to a tool, each with the question that it asks.

/** @import { Draft } from "./draft.js" */
/** @import { Edit, Param, Tool } from "./types.js" */

import { asFault } from "./api.js";
import * as dialog from "./dialog.js";
import { field, h, plain, textInput, toast } from "./dom.js";
import { table } from "./table.js";

/** @param {unknown} thrown */
export function report(thrown) {
  const { message, suggestion } = asFault(thrown);
  toast(`${message} ${suggestion}`);
}

/**
 * Makes an edit that needs no form.
 * @param {Draft} draft
 * @param {Edit} edit
 */
export function apply(draft, edit) {
  return draft.change("edit", edit).catch((thrown) => {
    report(thrown);
    draft.onChange();
  });
}

/**
 * @param {Draft} draft
 * @param {Tool} tool
 * @param {string} id
 */
export function toggleButton(draft, tool, id) {
  return h("button", {
    id,
    type: "button",
    class: `switch ${tool.effect}`,
    role: "switch",
    "aria-checked": String(tool.state !== "off"),
    "aria-label": `Offer ${tool.name} to the agent`,
    onclick: () => toggle(draft, tool),
  });
}

/**
 * @param {Draft} draft
 * @param {Tool} tool
 */
export function toggle(draft, tool) {
  return tool.state === "off"
    ? enable(draft, tool)
    : apply(draft, { edit: "disable", tool: tool.name });
}

/**
 * @param {Draft} draft
 * @param {Tool} tool
 */
export async function enable(draft, tool) {
  const said = tool.effect === "write" ? IT_WRITES : IT_MAY_WRITE;
  const withheld = tool.params.filter((param) => !param.offered);
  const shown = [h("p", {}, said), request(tool), valuesOf(withheld, {})];
  const question = () => dialog.confirm(`Let your agent use ${tool.name}?`, "Allow it", ...shown);
  const confirmed = Boolean(tool.caution) && (await question());
  if (confirmed || !tool.caution)
    await apply(draft, { edit: "enable", tool: tool.name, confirmed });
}

/**
 * What a tool sends, with its placeholders marked.
 * @param {Tool} tool
 */
export function request(tool) {
  const parts = tool.request.join("\n").split(/(\{\{[\w.-]+\}\})/);
  const marked = parts.map((part, index) => (index % 2 ? h("mark", {}, part) : part));
  return h("pre", { class: "request" }, marked);
}

/**
 * What each of these parameters is sent as, whether it was typed or not.
 * @param {Param[]} params
 * @param {Record<string, unknown>} given
 */
export function valuesOf(params, given) {
  const rows = params.map(({ name, offered, fallback }) => {
    if (given[name]) return { argument: name, value: given[name], source: "typed" };
    const source = fallback === null ? "not set" : offered ? "default" : "fixed";
    return { argument: name, value: plain(fallback), source };
  });
  return h("div", { class: "values" }, rows.length > 0 && table(rows));
}

/**
 * @param {Draft} draft
 * @param {Tool} tool
 */
export function rename(draft, tool) {
  const name = textInput({ id: "new-name", class: "mono", value: tool.name });
  const hint = "Descriptions that mention the old name change with it.";
  const edit = () => ({ edit: "rename", tool: tool.name, name: name.value });
  form(draft, `Rename ${tool.name}`, [field("Name", name, hint)], edit);
  name.select();
}

/**
 * @param {Draft} draft
 * @param {Tool} tool
 */
export function describe(draft, tool) {
  const text = h("textarea", { id: "new-description", rows: 7 });
  text.value = tool.description;
  const hint = "Your agent chooses tools by this text. Ctrl+Enter applies it.";
  const edit = () => ({ edit: "describe", tool: tool.name, description: text.value });
  form(draft, `Describe ${tool.name}`, [field("Description", text, hint)], edit);
}

/**
 * @param {Draft} draft
 * @param {string} title
 * @param {HTMLElement[]} contents
 * @param {() => Edit} edit
 */
export function form(draft, title, contents, edit) {
  dialog.edit(title, contents, {
    check: async () => draft.check(edit()),
    submit: async () => draft.change("edit", edit()),
  });
}

const IT_WRITES = "This tool changes the site. Your agent can then send this, with its own values:";
const IT_MAY_WRITE = "This tool is listed as a read, but its request could change the site:";
