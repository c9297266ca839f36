// What waits for a person's word: a refresh's repair, and an agent's draft or change.

/** @import { Draft } from "./draft.js" */
/** @import { Proposal, Tool } from "./types.js" */

import { confirm } from "./dialog.js";
import { button, h, notice, prose } from "./dom.js";
import { apply, enable } from "./edits.js";
import { label } from "./labels.js";

/**
 * @param {Draft} draft
 * @param {Tool} tool
 * @param {NonNullable<Tool["repair"]>} repair
 */
export function pendingRepair(draft, tool, { drift, notes, diff }) {
  const accept = () => apply(draft, { edit: "repair", tool: tool.name });
  const said = [drift, ...notes].filter(Boolean).map((note) => h("li", {}, prose(note)));
  return section(
    "repair",
    `The site ${drift ? "has changed" : "offers more"}, and a repair is waiting`,
    [button("Accept the repair", accept, { id: "accept", class: "primary" })],
    [h("ul", {}, said), lines(diff)],
  );
}

/**
 * @param {Draft} draft
 * @param {Tool} tool
 * @param {Proposal} proposal
 */
export function agentsDraft(draft, tool, proposal) {
  const keep = () => apply(draft, { edit: "disable", tool: tool.name });
  const actions = [
    button("Keep it off", keep, { id: "keep-off" }),
    button("Switch it on", () => enable(draft, tool), { id: "switch-on", class: "primary" }),
  ];
  return section(
    "draft",
    "This tool is a draft, and waits for your word",
    actions,
    evidence(proposal),
  );
}

/**
 * @param {Draft} draft
 * @param {Tool} tool
 * @param {Proposal} change
 */
export function agentsChange(draft, tool, change) {
  async function accept() {
    const title = `Accept the agent's change of ${tool.name}?`;
    const confirmed =
      change.caution !== null &&
      (await confirm(title, "Accept it", h("p", {}, change.caution), lines(change.diff)));
    if (confirmed || !change.caution)
      await apply(draft, { edit: "accept_change", tool: tool.name, confirmed });
  }
  const dismiss = () => apply(draft, { edit: "dismiss_change", tool: tool.name });
  const actions = [
    button("Turn it down", dismiss, { id: "dismiss-change" }),
    button("Accept the change", accept, { id: "accept-change", class: "primary" }),
  ];
  return section("change", "An agent has proposed a change", actions, evidence(change));
}

/** @param {Proposal} proposal */
function evidence({ verdict, reason, tests, notes, caution, diff }) {
  const warnings = [caution ?? "", ...notes].filter(Boolean);
  const each = tests.map((test) => h("div", { class: "mono" }, test));
  const proof = h(
    "dl",
    {},
    h("dt", {}, "Proof"),
    h("dd", {}, label(verdict), " ", prose(reason)),
    h("dt", {}, "Tests"),
    h("dd", {}, each.length ? each : "None"),
  );
  return [...warnings.map((text) => notice("warn", h("p", {}, text))), proof, lines(diff)];
}

/**
 * @param {string} id
 * @param {string} title
 * @param {HTMLElement[]} actions
 * @param {HTMLElement[]} contents
 */
function section(id, title, actions, contents) {
  const buttons = h("div", { class: "actions" }, actions);
  const heading = h("div", { class: "heading" }, h("h3", {}, title), buttons);
  return h("section", { id, class: "repair" }, heading, contents);
}

/** @param {string} diff */
function lines(diff) {
  const kinds = /** @type {Record<string, "ins" | "del">} */ ({ "+": "ins", "-": "del" });
  const each = diff.trimEnd().split("\n");
  return h(
    "pre",
    { class: "diff" },
    each.map((line) => h(kinds[line[0]] ?? "span", {}, line)),
  );
}
