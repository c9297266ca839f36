// Trying a tool, and showing what it returns.

/** @import { Draft } from "./draft.js" */
/** @import { Result, Tool } from "./types.js" */

import { asFault } from "./api.js";
import { confirm } from "./dialog.js";
import { button, count, faultNotice, fill, h, notice, plain, prose } from "./dom.js";
import { report, request, valuesOf } from "./edits.js";
import { sendAsJob } from "./jobs.js";
import { table } from "./table.js";

/**
 * @typedef {object} Call
 * @property {Record<string, unknown>} values
 * @property {boolean} confirmed The person agreed to it, since it may change the site.
 * @property {Record<string, unknown>[]} before The arguments of the pages before it, in order.
 * @property {Result} [result] Absent while it runs.
 * @property {number} [milliseconds]
 */

/** What was typed for one tool, and its latest calls. */
export class Trial {
  #element = h("section", { id: "result", "aria-live": "polite" });
  /** @type {Call[]} The newest first. */
  #calls = [];
  #showsJson = false;
  #tool;

  /**
   * @param {Draft} draft
   * @param {Tool} tool
   */
  constructor(draft, tool) {
    this.draft = draft;
    this.#tool = tool;
    this.values = new Map(Object.entries(tool.example).map(([name, v]) => [name, plain(v)]));
  }

  /**
   * A write is only a dry run here.
   * @param {Tool} tool
   */
  async run(tool) {
    const asks = tool.effect === "read" && tool.state !== "on" && Boolean(tool.caution);
    if (asks) await this.#callIfAgreed(tool, "This request could change the site.");
    else await this.#call(tool, this.#arguments(tool));
  }

  /** @param {Tool} tool */
  send(tool) {
    return this.#callIfAgreed(tool, "This really changes the site, and Undo cannot take it back.");
  }

  /** @param {Tool} tool */
  section(tool) {
    this.#tool = tool;
    const about = h("h3", {}, "Sample", h("small", {}, "As the capture saw it."));
    const sample = [h("div", { class: "heading" }, about), table(tool.sample)];
    const calls = this.#calls.map((call, index) => this.#show(call, index === 0));
    this.#element.hidden = !calls.length && !tool.sample;
    this.#element.setAttribute("aria-busy", String(this.#calls.some(({ result }) => !result)));
    fill(this.#element, calls.length ? calls : sample);
    return this.#element;
  }

  /**
   * @param {Call} call
   * @param {boolean} isNewest
   */
  #show(call, isNewest) {
    const { values, confirmed, before, result } = call;
    const tool = this.#tool;
    const flip = () => ((this.#showsJson = !this.#showsJson), this.section(tool));
    const agreedAt = confirmed ? this.draft.site.revision : undefined;
    const next = () =>
      this.#call(tool, { cursor: result?.next_cursor }, agreedAt, [...before, values]);
    const back = () => this.#call(tool, before[before.length - 1], agreedAt, before.slice(0, -1));
    const flipping = this.#showsJson ? "Show a table" : "Show JSON";
    const heading = h(
      "div",
      { class: "heading" },
      h("h3", {}, isNewest ? "Result" : "Earlier result", h("small", {}, factsOf(tool, call))),
      isNewest &&
        result &&
        before.length > 0 &&
        button("Previous page", back, { id: "previous", class: "quiet" }),
      isNewest && result?.next_cursor && button("Next page", next, { id: "next", class: "quiet" }),
      isNewest && result && button(flipping, flip, { id: "json", class: "quiet" }),
    );
    const given = Object.entries(before[0] ?? values).filter(([, value]) => value);
    const pairs = given.map(([name, value]) => `${name}=${plain(value)}`).join("  ");
    const shown = result?.error ? faultNotice(result.error) : table(result?.data);
    const json = result && h("pre", { tabindex: 0 }, JSON.stringify(result, null, 2));
    return h(
      "div",
      { class: "call" },
      heading,
      pairs && h("p", { class: "given mono muted" }, pairs),
      (result?.notes ?? []).map(({ message }) => notice("warn", h("p", {}, prose(message)))),
      this.#showsJson ? json : shown,
      result?.truncated && notice("plain", h("p", {}, prose(result.truncated))),
    );
  }

  /** @param {Tool} tool */
  #arguments(tool) {
    const isAllowed = (/** @type {import("./types.js").Param} */ { name, type, narrow }) =>
      type === "list" ||
      !narrow.enum ||
      narrow.enum.map(plain).includes(this.values.get(name) ?? "");
    const offered = tool.params.filter((param) => param.offered && isAllowed(param));
    return Object.fromEntries(offered.map(({ name }) => [name, this.values.get(name) ?? ""]));
  }

  /**
   * @param {Tool} tool
   * @param {string} warning
   */
  async #callIfAgreed(tool, warning) {
    const [values, { revision }] = [this.#arguments(tool), this.draft.site];
    const isSending = this.#calls.some(({ confirmed, result }) => confirmed && !result);
    const shown = [
      h("p", {}, warning),
      ...(isSending ? [notice("warn", h("p", {}, STILL_SENDING))] : []),
      request(tool),
      valuesOf(tool.params, values),
    ];
    if (await confirm(`Send ${tool.name} now?`, "Send it", ...shown)) {
      await this.#call(tool, values, revision);
    }
  }

  /**
   * @param {Tool} tool
   * @param {Record<string, unknown>} values
   * @param {string} [agreedAt] The revision of the site that the person agreed to the call at.
   * @param {Call["before"]} [before]
   */
  async #call(tool, values, agreedAt, before = []) {
    /** @type {Call} */
    const call = { values, confirmed: agreedAt !== undefined, before };
    // The answer to what may have changed the site is never passed over.
    const awaited = this.#calls.filter(({ confirmed, result }) => confirmed && !result);
    this.#calls = [call, ...awaited];
    this.section(tool);
    const started = performance.now();
    /** @param {string} [ticket] */
    const ask = (ticket) => this.draft.call(tool.name, values, agreedAt, ticket);
    const answer = call.confirmed ? sendAsJob(ask, () => this.#element.isConnected) : ask();
    call.result = await answer.catch((thrown) => {
      const error = asFault(thrown);
      const isLost = call.confirmed && ["gone", "internal"].includes(error.code);
      return { error: isLost ? { ...error, suggestion: MAY_BE_SENT } : error };
    });
    call.milliseconds = Math.round(performance.now() - started);
    this.section(this.#tool).scrollIntoView({ block: "nearest" });
    // Another tool is shown by now, or the file has changed this one.
    const { error } = call.result;
    if (!this.#element.isConnected && error) report(error);
  }
}

/** @type {(tool: Tool, call: Call) => string} */
function factsOf(tool, { confirmed, before, result, milliseconds }) {
  if (!result) return confirmed ? "Sending…" : "Calling…";
  if (tool.effect === "write" && !confirmed) return "A dry run. Nothing was sent.";
  const facts = [
    before.length > 0 && `page ${before.length + 1}`,
    Array.isArray(result.data) && count(result.data.length, "row"),
    result.total !== undefined && `${result.total} in all`,
    count(new TextEncoder().encode(JSON.stringify(result)).length, "byte"),
    `${milliseconds} ms`,
  ];
  return facts.filter(Boolean).join(" · ");
}

const STILL_SENDING = "An earlier call is still on its way. This sends another.";
const MAY_BE_SENT = "The request may have been sent. Look at the site before you send it again.";
