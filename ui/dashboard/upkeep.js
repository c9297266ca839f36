// What is done to a site as a whole: checking, refreshing, exploring further, removing, restoring.

/** @import { Backup } from "./types.js" */

import { ask } from "./api.js";
import * as dialog from "./dialog.js";
import { button, count, field, h, notice, textInput, toast } from "./dom.js";
import { report } from "./edits.js";
import { startJob } from "./jobs.js";

/** @param {string} site */
export function check(site) {
  return startJob("check", { site }).catch(report);
}

/** @param {string} site */
export function refresh(site) {
  return startJob("refresh", { site }).catch(report);
}

/**
 * @param {string} site
 * @param {string} [suggested]
 */
export function explore(site, suggested = "") {
  const placeholder = "list the authors and read their pages";
  const goal = textInput({ id: "further-goal", value: suggested, placeholder });
  async function submit() {
    if (!goal.value.trim()) throw NO_GOAL;
    await startJob("refresh", { site, goal: goal.value.trim() });
  }
  const hint = "Say it in the site's own words. New tools join this site as drafts, switched off.";
  const contents = [field("What else should the tools do?", goal, hint)];
  dialog.edit(`Explore ${site} further`, contents, { submit, verb: "Explore" });
}

/**
 * @param {{id: string, spec: string}} site
 * @param {number} unsaved
 * @returns {Promise<boolean>} Whether it was removed.
 */
export async function removeSite({ id, spec }, unsaved) {
  const said = [h("p", {}, "This deletes ", h("code", {}, spec), `. ${KEPT}`)];
  const lost = `${count(unsaved, "unsaved edit")} will be lost.`;
  const warnings = unsaved ? [notice("warn", h("p", {}, lost))] : [];
  if (!(await dialog.confirm(`Remove ${id}?`, "Remove it", ...said, ...warnings))) return false;
  const done = await ask(`sites/${id}/remove`, {}).catch(report);
  if (done) toast(done.backup ? `Removed ${id}.` : `Removed ${id}. Its spec was already gone.`);
  return Boolean(done);
}

/**
 * @param {string} site
 * @param {number} backup
 * @returns {Promise<boolean>} Whether it was restored.
 */
export async function restore(site, backup) {
  /** @type {{enabled_writes: string[], replaced: number | null} | void} */
  const done = await ask(`sites/${site}/restore`, { backup }).catch(report);
  if (!done) return false;
  const said = [
    `Restored ${site}.`,
    done.enabled_writes.length > 0 && `These writes are on: ${done.enabled_writes.join(", ")}.`,
    done.replaced && `The spec that it replaced is backup ${done.replaced}.`,
  ];
  toast(said.filter(Boolean).join(" "));
  return true;
}

/**
 * @param {string} site
 * @param {() => unknown} onRestored
 */
export async function showBackups(site, onRestored) {
  /** @type {Backup[] | void} */
  const backups = await ask(`sites/${site}/backups`).catch(report);
  if (!backups) return;
  /** @param {Backup} each */
  function row(each) {
    const take = async () => (await restore(site, each.backup)) && (close(), onRestored());
    const text = h("span", {}, h("strong", {}, `Backup ${each.backup} `), describeBackup(each));
    return h(
      "li",
      { class: "heading" },
      text,
      button("Restore", take, { id: `backup-${each.backup}` }),
    );
  }
  const said = h("p", { class: "muted" }, backups.length ? BACKED_UP_FIRST : NO_BACKUP);
  const list = h("ul", { class: "plain-list" }, backups.map(row));
  const close = dialog.show(`Backups of ${site}`, [said, list]);
}

/** @param {Backup} backup */
export function describeBackup({ made_at, before }) {
  return `${new Date(made_at).toLocaleString()}, before ${REASONS[before] ?? before}`;
}

/** @type {Record<string, string>} */
const REASONS = {
  remove: "it was removed",
  refresh: "a refresh or a repair",
  delete: "a tool was deleted",
  change: "an agent's change",
  restore: "a restore",
};
const NO_GOAL = { message: "There is no goal yet.", suggestion: "Type what to look for." };
const KEPT = "A backup, the capture and any session are kept, so you can restore it.";
const BACKED_UP_FIRST = "Restoring one backs up the present spec first.";
const NO_BACKUP =
  "None yet. One is made before a refresh, a repair or a deletion changes the spec.";
