// All that there is to see and change of one tool.

/** @import { Draft } from "./draft.js" */
/** @import { Trial } from "./trial.js" */
/** @import { Param, Tool } from "./types.js" */

import { button, h, notice, plain, prose } from "./dom.js";
import { apply, describe, enable, remove, request, toggleButton } from "./edits.js";
import { rename, renameField, renameParam } from "./edits.js";
import { label, spelt } from "./labels.js";
import { narrow, valueInput } from "./limits.js";
import { agentsChange, agentsDraft, pendingRepair } from "./proposals.js";
import { advice } from "./wording.js";

let isDefinitionOpen = false;

/**
 * @param {Draft} draft
 * @param {Tool} tool
 * @param {Trial} trial
 */
export function toolPane(draft, tool, trial) {
  const title = h(
    "div",
    { class: "title" },
    toggleButton(draft, tool, "switch"),
    h("h2", {}, tool.name),
    h(
      "p",
      { class: "badges" },
      tool.draft && label("draft"),
      label(tool.effect),
      label(tool.proof),
      tool.health && label(tool.health.status),
    ),
    button("Rename", () => rename(draft, tool), { id: "rename", class: "quiet" }),
    button("Delete…", () => remove(draft, tool), { id: "delete", class: "quiet" }),
  );
  const description = h(
    "div",
    { class: "description" },
    h("p", {}, prose(tool.description)),
    button("Edit", () => describe(draft, tool), {
      id: "describe",
      class: "quiet",
      "aria-label": "Edit the description",
    }),
  );
  return [
    h("a", { class: "back", href: `#/site/${draft.id}` }, "← All tools"),
    title,
    description,
    ...alerts(draft, tool),
    argumentsForm(draft, tool, trial),
    trial.section(tool),
    h("section", {}, h("h3", {}, "Request"), request(tool), origins(tool)),
    tool.fields.length > 0 && fields(draft, tool),
    definition(tool),
  ];
}

/**
 * @param {Draft} draft
 * @param {Tool} tool
 */
function alerts(draft, tool) {
  const { health, repair } = tool;
  const found = { message: health?.reason ?? "", suggestion: health?.suggestion ?? "" };
  const fault = health && health.status !== "ok" && advice(found);
  const approve = button("Approve…", () => enable(draft, tool), { id: "approve" });
  return [
    tool.state === "unapproved" && notice("bad", h("p", {}, UNAPPROVED), approve),
    tool.proof === "failed" &&
      notice("bad", h("p", {}, prose(`Its proof failed: ${tool.proof_reason}`))),
    !repair && fault && notice("bad", h("p", {}, prose(fault))),
    tool.vanished && notice("bad", h("p", {}, prose(VANISHED))),
    ...tool.warnings.map((warning) => notice("warn", h("p", {}, prose(warning)))),
    repair && pendingRepair(draft, tool, repair),
    tool.change && agentsChange(draft, tool, tool.change),
    tool.draft && agentsDraft(draft, tool, tool.draft),
  ];
}

/**
 * @param {Draft} draft
 * @param {Tool} tool
 * @param {Trial} trial
 */
function argumentsForm(draft, tool, trial) {
  /** @param {Param} param */
  function row(param) {
    const id = `argument-${param.name}`;
    const allowed = param.narrow.enum ?? param.choices;
    const input = valueInput(param, allowed, id, trial.values.get(param.name) ?? "");
    input.addEventListener("input", () => trial.values.set(param.name, input.value));
    const isLimited = Object.keys(param.narrow).length > 0;
    const limit = button(isLimited ? "Limited" : "Limit", () => narrow(draft, tool, param), {
      id: `narrow-${param.name}`,
      class: isLimited ? "quiet set" : "quiet",
      "aria-label": `Limit ${param.name}`,
    });
    return h(
      "div",
      { class: param.offered ? "argument" : "argument withheld" },
      h(
        "div",
        {},
        h("label", { for: id }, param.name),
        h("small", {}, param.summary),
        param.offered && param.description && h("p", {}, prose(param.description)),
      ),
      param.offered ? input : h("span", { class: "muted" }, "Not offered to the agent"),
      button("Rename", () => renameParam(draft, tool, param), {
        id: `rename-${param.name}`,
        class: "quiet",
        "aria-label": `Rename ${param.name}`,
      }),
      limit,
    );
  }
  /** @param {Event} event */
  function onsubmit(event) {
    event.preventDefault();
    trial.run(tool);
  }
  const isWrite = tool.effect === "write";
  const rows = h("div", { class: "arguments" }, tool.params.map(row));
  const footer = h(
    "footer",
    {},
    !tool.params.length && h("span", { class: "muted" }, "It takes none."),
    isWrite && tool.state === "on" && button("Send it…", () => trial.send(tool), { id: "send" }),
    h("button", { id: "try", class: "primary" }, isWrite ? "Dry run" : "Try it live"),
  );
  return h("form", { onsubmit }, h("h3", {}, "Arguments"), tool.params.length > 0 && rows, footer);
}

/**
 * @param {Draft} draft
 * @param {Tool} tool
 */
function fields(draft, tool) {
  const chips = tool.fields.map(({ name, returned, example }, index) => {
    const onchange = () =>
      apply(draft, { edit: "field", tool: tool.name, field: name, returned: !returned });
    const box = h("input", { type: "checkbox", id: `field-${index}`, checked: returned, onchange });
    return h("label", { class: "chip", title: plain(example) }, box, name);
  });
  const hint = h("small", {}, "Ticked ones are returned. The agent can ask for the others.");
  const renaming = button("Rename a field", () => renameField(draft, tool), {
    id: "field-name",
    class: "quiet",
  });
  const heading = h("div", { class: "heading" }, h("h3", {}, "Fields", hint), renaming);
  return h("section", {}, heading, h("div", { class: "chips" }, chips));
}

/** @param {Tool} tool */
function origins({ step, proof, proof_reason, health }) {
  const checked = health && new Date(health.checked_at).toLocaleString();
  const facts = [
    ["Came from", step],
    ["Proof", proof_reason ? `${proof}: ${proof_reason}` : proof],
    ["Last check", health && `${spelt(health.status)}, ${checked}`],
  ];
  const rows = facts.flatMap(([term, text]) =>
    text ? [h("dt", {}, term), h("dd", {}, prose(text))] : [],
  );
  return h("dl", {}, rows);
}

/** @param {Tool} tool */
function definition(tool) {
  const details = h(
    "details",
    { open: isDefinitionOpen },
    h("summary", { id: "definition" }, "Exactly what the agent is told"),
    h("pre", {}, JSON.stringify(tool.definition, null, 2)),
  );
  details.addEventListener("toggle", () => (isDefinitionOpen = details.open));
  return details;
}

const VANISHED = "A refresh found no trace of it on the site.";
const UNAPPROVED = "It is on in the spec, but its request is not approved here, so calls fail.";
