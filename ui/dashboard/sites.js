// The list of sites.

/** @import { Backup, Summary } from "./types.js" */

import { addPage } from "./add.js";
import { ask } from "./api.js";
import { badge, button, count, fill, h, prose } from "./dom.js";
import { label } from "./labels.js";
import { describeBackup, removeSite, restore, showBackups } from "./upkeep.js";
import { inPageWords } from "./wording.js";

/** @typedef {Backup & {id: string}} Removed */

/** @returns {Promise<import("./main.js").Page>} */
export async function sitesPage() {
  /** @type {() => Promise<[Summary[], Removed[]]>} */
  const load = () => Promise.all([ask("sites"), ask("removed")]);
  let shown = await load();
  if (!shown.flat().length) {
    // So that the link to all sites leads somewhere, once there is one.
    if (!location.hash.slice("#/".length)) history.replaceState(null, "", "#/add");
    return addPage();
  }
  const [cards, bin] = [
    h("ul", { class: "cards" }),
    h("section", { class: "stack", id: "removed" }),
  ];
  const add = h("a", { class: "button primary", href: "#/add" }, "Add a site");
  const heading = h("div", { class: "heading" }, h("h1", {}, "Sites"), add);

  function draw() {
    const [sites, removed] = shown;
    fill(
      cards,
      sites.map((site) => (site.problem ? brokenCard(site, wake) : card(site))),
    );
    const rows = removed.map((site) => removedRow(site, wake));
    fill(bin, rows.length > 0 && [h("h2", {}, "Removed"), h("ul", { class: "plain-list" }, rows)]);
  }

  async function wake() {
    const now = await load().catch(() => shown);
    if (JSON.stringify(now) === JSON.stringify(shown)) return;
    shown = now;
    draw();
  }

  draw();
  return {
    element: h("div", { class: "column" }, heading, cards, bin),
    keys: { a: () => add.click() },
    wake,
    isLive: true,
  };
}

/** @param {Summary} site */
function card(site) {
  const link = h(
    "a",
    { class: "card", id: `site-${site.id}`, href: `#/site/${site.id}` },
    h("h2", {}, site.id),
    h("p", { class: "muted address" }, site.entry),
    h("p", { class: "badges" }, facts(site), site.unsaved && badge("unsaved edits", "warn")),
  );
  return h("li", {}, link);
}

/**
 * A site whose spec cannot be read has no page, so its ways out are here.
 * @param {Summary} site
 * @param {() => unknown} changed
 */
function brokenCard(site, changed) {
  const problem = h("p", { class: "problem" }, prose(inPageWords(site.problem ?? "")));
  const actions = h(
    "footer",
    {},
    button("Backups…", () => showBackups(site.id, changed), { id: `backups-${site.id}` }),
    button("Remove…", () => removeSite(site, 0).then(changed), { id: `remove-${site.id}` }),
  );
  return h("li", {}, h("div", { class: "card" }, h("h2", {}, site.id), problem, actions));
}

/**
 * @param {Removed} site
 * @param {() => unknown} changed
 */
function removedRow(site, changed) {
  const about = h("span", {}, h("strong", {}, site.id), " ", h("small", {}, describeBackup(site)));
  const putBack = () => restore(site.id, site.backup).then(changed);
  return h(
    "li",
    { class: "heading" },
    about,
    button("Restore", putBack, { id: `restore-${site.id}` }),
  );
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
