// The list of sites.

/** @import { Summary } from "./types.js" */

import { addPage } from "./add.js";
import { ask } from "./api.js";
import { badge, count, fill, h, prose } from "./dom.js";
import { label } from "./labels.js";

/** @returns {Promise<import("./main.js").Page>} */
export async function sitesPage() {
  /** @type {Summary[]} */
  const sites = await ask("sites");
  if (!sites.length) return addPage();
  const cards = h("ul", { class: "cards" }, sites.map(card));
  const add = h("a", { class: "button primary", href: "#/add" }, "Add a site");
  const heading = h("div", { class: "heading" }, h("h1", {}, "Sites"), add);
  return {
    element: h("div", { class: "column" }, heading, cards),
    keys: { a: () => add.click() },
    wake: async () => fill(cards, (await ask("sites").catch(() => sites)).map(card)),
  };
}

/** @param {Summary} site */
function card(site) {
  const name = h("h2", {}, site.id);
  if (site.problem) {
    const problem = h("p", { class: "problem" }, prose(site.problem));
    return h("li", {}, h("div", { class: "card" }, name, problem));
  }
  const link = h(
    "a",
    { class: "card", id: `site-${site.id}`, href: `#/site/${site.id}` },
    name,
    h("p", { class: "muted address" }, site.entry),
    h("p", { class: "badges" }, facts(site), site.unsaved && badge("unsaved edits", "warn")),
  );
  return h("li", {}, link);
}

/** @param {Summary} site */
export function facts(site) {
  return [
    badge(`${site.enabled} of ${count(site.tools, "tool")} on`),
    site.enabled_writes > 0 && badge(`${count(site.enabled_writes, "write")} on`, "warn"),
    label(site.health),
    site.repairs > 0 && badge(`${count(site.repairs, "repair")} waiting`, "warn"),
    site.session === "saved" && badge("session saved"),
    site.session === "missing" && badge("logged out", "bad"),
  ];
}
