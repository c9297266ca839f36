// The server's jobs: following them, and showing each until it is put away.

/** @import { Job } from "./types.js" */

import { asFault, ask } from "./api.js";
import { button, byId, faultNotice, fill, h, notice } from "./dom.js";
import { report } from "./edits.js";
import { outcome } from "./outcomes.js";

/** @type {Job[]} The newest first. */
let jobs = [];
/** @type {Map<number, {state: string, element: HTMLElement}>} */
const cards = new Map();
/** @type {Set<(job: Job) => unknown>} */
const listeners = new Set();
/** @type {Map<string, "awaited" | "shown">} The sends whose answers this page shows itself. */
const tickets = new Map();
/** @type {number | undefined} The job that this page started last, whose end takes the focus. */
let own;

/**
 * @param {"add" | "login" | "check" | "refresh" | `file?${string}`} kind
 * @param {object} body
 * @returns {Promise<number>} The job's id.
 */
export async function startJob(kind, body) {
  const { job } = await ask(`jobs/${kind}`, body);
  own = job;
  return job;
}

/**
 * Calls back with each job that ends from now on.
 * @param {(job: Job) => unknown} listener
 */
export function onJobEnd(listener) {
  listeners.add(listener);
}

/**
 * Keeps a send out of sight while its own page waits for it. If that page is gone by the time of
 * the answer, the answer is shown here.
 * @template T
 * @param {(ticket: string) => Promise<T>} send
 * @param {() => boolean} isInSight
 */
export async function sendAsJob(send, isInSight) {
  const ticket = crypto.randomUUID();
  tickets.set(ticket, "awaited");
  try {
    return await send(ticket);
  } finally {
    if (isInSight()) tickets.set(ticket, "shown");
    else tickets.delete(ticket);
    draw();
  }
}

/** It never ends. A hidden tab asks nothing, which leaves the browser's connections to the others. */
export async function followJobs() {
  for (let version = "", isFirst = true; ;) {
    try {
      if (document.hidden) await next("visibilitychange");
      const answer = await ask(`jobs?after=${version}`);
      const hadEnded = new Set(jobs.filter((job) => !job.running).map((job) => job.id));
      ({ jobs, version } = answer);
      const ended = isFirst ? [] : jobs.filter((job) => !job.running && !hadEnded.has(job.id));
      isFirst = false;
      draw();
      ended.forEach(announce);
    } catch (thrown) {
      const fault = asFault(thrown);
      // A page that lacks the token says so itself.
      const isTold = fault.code === "refused" && isFirst;
      cards.clear();
      fill(byId("jobs"), !isTold && faultNotice(fault));
      await new Promise((resume) => setTimeout(resume, RETRY_MS));
    }
  }
}

/** @returns {Promise<import("./main.js").Page>} */
export async function jobsPage() {
  const list = h("div", { class: "stack", id: "history" });
  async function wake() {
    /** @type {{jobs: Job[]}} */
    const { jobs } = await ask("jobs");
    const ended = jobs.filter((job) => !job.running).map(record);
    fill(list, ended, !ended.length && notice("plain", h("p", {}, "No job has ended yet.")));
  }
  await wake();
  const heading = h("div", { class: "heading" }, h("h1", {}, "Jobs"));
  return {
    element: h("div", { class: "column" }, heading, list),
    wake: () => wake().catch(report),
  };
}

/** @param {Job} job */
function announce(job) {
  listeners.forEach((listener) => listener(job));
  const isFree = document.activeElement?.matches("body, main, #start, #jobs *");
  const step = cards.get(job.id)?.element.querySelector(".primary");
  if (job.id === own && isFree && step instanceof HTMLElement) step.focus();
}

function draw() {
  for (const job of jobs.filter((job) => !job.running && !job.dismissed)) {
    if (tickets.get(job.ticket ?? "") === "shown") tell(job, "dismiss");
  }
  const shown = jobs.filter((job) => !job.dismissed && !tickets.has(job.ticket ?? ""));
  const elements = shown.map(card);
  const tray = byId("jobs");
  const isSame = (/** @type {Element} */ child, /** @type {number} */ at) => child === elements[at];
  if (tray.children.length !== elements.length || ![...tray.children].every(isSame)) {
    fill(tray, elements);
  }
}

/**
 * A card is made anew only when its buttons change, so that progress cannot swallow a click.
 * @param {Job} job
 */
function card(job) {
  const state = JSON.stringify([job.running, job.stopping, job.waiting]);
  let kept = cards.get(job.id);
  if (kept?.state !== state) {
    kept = { state, element: job.running ? running(job) : ended(job) };
    cards.set(job.id, kept);
  }
  const [time, log] = [".time", ".log"].map((part) => kept.element.querySelector(part));
  if (time) fill(time, `${job.seconds} s`);
  if (log) fill(log, job.lines.slice(-LINES_SHOWN).join("\n"));
  return kept.element;
}

/** @param {Job} job */
function running(job) {
  const stopping = job.kind === "add" ? "Stop and compile" : "Stop";
  const stop = button(stopping, () => tell(job, "stop"), { id: "stop", disabled: job.stopping });
  const done = button("I am logged in", () => tell(job, "proceed"), {
    id: "proceed",
    class: "primary",
  });
  return h(
    "div",
    { class: "job" },
    heading(job, job.kind !== "send" && stop),
    job.waiting
      ? notice("plain", h("p", {}, IN_THE_WINDOW), done)
      : [h("progress", { "aria-label": "Working" }), h("pre", { class: "log" })],
  );
}

/** @param {Job} job */
function ended(job) {
  const dismiss = () => tell(job, "dismiss");
  const close = button("Dismiss", dismiss, { class: "quiet dismiss" });
  const element = h("div", { class: "job", role: "status" }, heading(job, close), outcome(job));
  // Its link is the next step, which needs the room.
  element.querySelector("a.button")?.addEventListener("click", dismiss);
  return element;
}

/** @param {Job} job */
function record(job) {
  const started = new Date(job.started_at).toLocaleTimeString();
  const when = h("span", { class: "muted" }, `${started} · ${job.seconds} s`);
  const title = h("div", { class: "heading" }, h("h2", {}, job.title), when);
  return h("div", { class: "card" }, title, outcome(job));
}

/**
 * @param {Job} job
 * @param {HTMLElement | false} action
 */
function heading(job, action) {
  const time = h("span", { class: "muted time" });
  return h("div", { class: "heading" }, h("h2", {}, job.title), time, action);
}

/**
 * @param {Job} job
 * @param {"stop" | "proceed" | "dismiss"} action
 */
function tell(job, action) {
  return ask(`jobs/${job.id}/${action}`, {}).catch(report);
}

/** @param {string} event */
function next(event) {
  return new Promise((resolve) => document.addEventListener(event, resolve, { once: true }));
}

const LINES_SHOWN = 3;
const RETRY_MS = 2000;
const IN_THE_WINDOW = "Log in in the window that has opened. Leave it open, and come back here.";
