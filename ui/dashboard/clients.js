// What each MCP client needs to use a site.

/** @import { Draft } from "./draft.js" */

import { ask } from "./api.js";
import { show } from "./dialog.js";
import { button, fill, h, notice } from "./dom.js";
import { report } from "./edits.js";

/** @typedef {{client: string, name: string, instructions: string, text: string}} Setup */

/** @param {Draft} draft */
export async function showClients(draft) {
  /** @type {Setup[] | void} */
  const setups = await ask(`sites/${draft.id}/clients`).catch(report);
  if (!setups) return;
  const instructions = h("p");
  const text = h("pre", { id: "config", class: "request" });
  let chosen = setups.find((s) => s.client === localStorage.getItem("client")) ?? setups[0];
  const copy = button("Copy", onCopy, { id: "copy", class: "primary" });

  async function onCopy() {
    try {
      await navigator.clipboard.writeText(chosen.text);
      fill(copy, "Copied");
    } catch {
      getSelection()?.selectAllChildren(text);
      fill(copy, "Press Ctrl+C");
    }
  }

  /** @param {Setup} setup */
  function choose(setup) {
    chosen = setup;
    localStorage.setItem("client", setup.client);
    fill(instructions, setup.instructions);
    fill(text, setup.text);
    fill(copy, "Copy");
  }

  const chips = setups.map((setup) => {
    const isChosen = setup === chosen;
    const attributes = { type: "radio", name: "client", id: `client-${setup.client}` };
    const radio = h("input", {
      ...attributes,
      checked: isChosen,
      autofocus: isChosen,
      oninput: () => choose(setup),
    });
    return h("label", { class: "chip client" }, radio, setup.name);
  });
  choose(chosen);
  const group = h("div", { class: "chips", role: "radiogroup", "aria-label": "Client" }, chips);
  const warning = draft.site.edits.length ? [notice("warn", h("p", {}, UNSAVED))] : [];
  show(`Connect a client to ${draft.id}`, [group, instructions, text, ...warning], copy);
}

const UNSAVED = "Your agent does not see your edits until you save them.";
