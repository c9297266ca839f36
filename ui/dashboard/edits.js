// The edits that a person can make to a tool, each with the question that it asks.

/** @import { Draft } from "./draft.js" */
/** @import { Edit, Param, Tool } from "./types.js" */

import { asFault } from "./api.js";
import * as dialog from "./dialog.js";
import { field, h, notice, plain, prose, textInput, toast } from "./dom.js";
import { table } from "./table.js";
import { advice } from "./wording.js";

/** @param {unknown} thrown */
export function report(thrown) {
  toast(advice(asFault(thrown)));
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
    "aria-checked": String(!isOff(tool)),
    "aria-label": `Offer ${tool.name} to the agent`,
    onclick: () => toggle(draft, tool),
  });
}

/**
 * @param {Draft} draft
 * @param {Tool} tool
 */
export function toggle(draft, tool) {
  return isOff(tool) ? enable(draft, tool) : apply(draft, { edit: "disable", tool: tool.name });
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
 * @param {Param} param
 */
export function renameParam(draft, tool, param) {
  const name = textInput({ id: "new-name", class: "mono", value: param.name });
  const hint = "Only the agent sees this name. The site is sent the same request.";
  const edit = () => ({
    edit: "rename_param",
    tool: tool.name,
    param: param.name,
    name: name.value,
  });
  form(draft, `Rename ${param.name}`, [field("Name", name, hint)], edit);
  name.select();
}

/**
 * @param {Draft} draft
 * @param {Tool} tool
 */
export function renameField(draft, tool) {
  const name = textInput({ id: "new-name", class: "mono", value: tool.fields[0].name });
  const options = tool.fields.map((each) => h("option", { value: each.name }, each.name));
  const which = h("select", { id: "old-name" }, options);
  which.addEventListener("input", () => (name.value = which.value));
  const hint = "The agent gets its values under this name.";
  const edit = () => ({
    edit: "rename_field",
    tool: tool.name,
    field: which.value,
    name: name.value,
  });
  form(
    draft,
    `Rename a field of ${tool.name}`,
    [field("Field", which), field("Name", name, hint)],
    edit,
  );
}

/**
 * @param {Draft} draft
 * @param {Tool} tool
 */
export async function remove(draft, tool) {
  const warnings = [
    tool.change ? "The agent's change of it goes too." : "",
    tool.mentioned_by.length ? `It is still mentioned by ${tool.mentioned_by.join(", ")}.` : "",
  ].flatMap((text) => (text ? [notice("warn", h("p", {}, text))] : []));
  const shown = [h("p", {}, prose(DELETING)), ...warnings, request(tool)];
  if (await dialog.confirm(`Delete ${tool.name}?`, "Delete it", ...shown))
    await apply(draft, { edit: "delete", tool: tool.name });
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

/** @param {Tool} tool */
function isOff({ state }) {
  return state === "off" || state === "draft";
}

const DELETING =
  "It leaves the spec with its approval, and a refresh will not add it again. " +
  "Saving keeps a backup, which you can restore under Backups.";
const IT_WRITES = "This tool changes the site. Your agent can then send this, with its own values:";
const IT_MAY_WRITE = "This tool is listed as a read, but its request could change the site:";
