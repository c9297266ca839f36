// What a job came to, and the step that follows it.

/** @import { Fault, Job, Outcome, Row } from "./types.js" */

import { offerAddress } from "./add.js";
import { button, count, faultNotice, h, notice, plain, prose } from "./dom.js";
import { label, spelt } from "./labels.js";
import { logIn } from "./login.js";
import { table } from "./table.js";
import { refresh } from "./upkeep.js";
import { advice, inPageWords } from "./wording.js";

/** @param {Job} job */
export function outcome(job) {
  const notes = job.notes.map((note) => h("p", { class: "muted" }, prose(inPageWords(note))));
  const told = job.outcome ? success(job, job.outcome) : [job.error && failure(job, job.error)];
  return [...told, ...notes];
}

/**
 * @param {Job} job
 * @param {Outcome} made
 */
function success(job, made) {
  switch (made.kind) {
    case "added":
      return [added(made)];
    case "logged_in":
      return [loggedIn(job, made.sites)];
    case "checked":
      return checked(job.site ?? "", made.tools);
    case "refreshed":
      return refreshed(job.site ?? "", made.tools);
    case "sent":
      return sent(made);
  }
}

/**
 * @param {Job} job
 * @param {Fault} fault
 */
function failure(job, fault) {
  const needsLogin = fault.code === "login_required" || job.kind === "login";
  const tone = fault.code === "interrupted" ? "plain" : "bad";
  return notice(tone, h("p", {}, prose(advice(fault))), needsLogin && logInButton(job));
}

/** @param {Extract<Outcome, {kind: "added"}>} made */
function added({ site, tools, enabled, gaps, closed }) {
  const said = [
    `Compiled ${count(tools, "tool")}, with ${enabled} on.`,
    closed && `A login would open more: ${new URL(closed).pathname} asks for one.`,
    gaps > 0 && `The site's page lists ${count(gaps, "gap")}.`,
  ];
  return notice(
    closed || !enabled ? "warn" : "good",
    h("p", {}, said.filter(Boolean).join(" ")),
    closed && logInButton({ site }),
    link("Review the tools", `#/site/${site}`, closed ? "button" : "button primary"),
  );
}

/**
 * @param {Job} job
 * @param {string[]} sites
 */
function loggedIn({ site, url }, sites) {
  const users = sites.length ? ` It is used by ${sites.join(", ")}.` : "";
  const add = link("Explore the site", "#/add", "button primary");
  add.addEventListener("click", () => offerAddress(url ?? ""));
  const id = site ?? sites[0];
  function explore() {
    location.hash = `#/site/${id}`;
    return refresh(id);
  }
  const again = button("Explore again, logged in", explore, { class: "primary" });
  return notice("good", h("p", {}, `The session is saved.${users}`), id ? again : add);
}

/**
 * @param {string} site
 * @param {Row[]} rows
 */
function checked(site, rows) {
  const faults = rows.filter(({ status }) => status !== "ok" && status !== "skipped");
  const has = (/** @type {string} */ wanted) => rows.some(({ status }) => status === wanted);
  const verdict = notice(
    faults.length ? "bad" : has("ok") ? "good" : "warn",
    h("p", {}, tally(rows)),
    has("login_required") && logInButton({ site }),
    has("drifted") && button("Look for repairs", () => refresh(site), { class: "primary" }),
  );
  return [verdict, toolRows(site, faults.length || has("ok") ? faults : rows)];
}

/**
 * @param {string} site
 * @param {Row[]} rows
 */
function refreshed(site, rows) {
  const news = rows.filter(({ status }) => status !== "ok" && status !== "skipped");
  const has = (/** @type {string[]} */ ...any) => news.some(({ status }) => any.includes(status));
  const said = [
    tally(rows),
    has("new") ? "New tools are off until you switch them on." : "No new tool was found.",
    has("repairable", "updatable") && "A repair waits on its tool's page until you accept it.",
  ];
  const isWell = news.every(({ status }) => ["new", "updated", "updatable"].includes(status));
  const verdict = notice(isWell ? "good" : "warn", h("p", {}, said.filter(Boolean).join(" ")));
  return [verdict, toolRows(site, news)];
}

/** @param {Extract<Outcome, {kind: "sent"}>} made */
function sent({ arguments: values, result }) {
  const pairs = Object.entries(values).map(([name, value]) => `${name}=${plain(value)}`);
  return [
    pairs.length > 0 && h("p", { class: "mono muted" }, pairs.join("  ")),
    ...(result.notes ?? []).map(({ message }) => notice("warn", h("p", {}, prose(message)))),
    result.error ? faultNotice(result.error) : table(result.data),
  ];
}

/**
 * Such as "4 tools: 3 healthy, 1 drifted."
 * @param {Row[]} rows
 */
function tally(rows) {
  const words = rows.map(({ status }) => spelt(status));
  const each = [...new Set(words)].map(
    (word) => `${words.filter((w) => w === word).length} ${word}`,
  );
  return rows.length ? `${count(rows.length, "tool")}: ${each.join(", ")}.` : "It has no tools.";
}

/**
 * @param {string} site
 * @param {Row[]} rows
 */
function toolRows(site, rows) {
  const row = (/** @type {Row} */ { name, status, reason }) =>
    h(
      "li",
      {},
      link(name, `#/site/${site}/${name}`, "mono"),
      label(status),
      h("span", { class: "muted" }, prose(reason)),
    );
  return rows.length > 0 && h("ul", { class: "findings" }, rows.map(row));
}

/** @param {Parameters<typeof logIn>[0]} place */
function logInButton(place) {
  return button("Log in…", () => logIn(place), { class: "primary log-in" });
}

/**
 * @param {string} text
 * @param {string} href
 * @param {string} style
 */
function link(text, href, style) {
  return h("a", { class: style, href }, text);
}
