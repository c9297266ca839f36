// Trying a tool, and showing what it returns.

/** @import { Draft } from "./draft.js" */
/** @import { Result, Tool } from "./types.js" */

import { asFault } from "./api.js";
import { confirm } from "./dialog.js";
import { button, count, faultNotice, fill, h, notice, plain, prose } from "./dom.js";
import { request } from "./edits.js";
import { table } from "./table.js";

/** What was typed for one tool, and its last result. */
export class Trial {
  #element = h("section", { id: "result", "aria-live": "polite" });
  /** @type {{result: Result, milliseconds: number, confirmed: boolean} | undefined} */
  #last;
  #isRunning = false;
  #showsJson = false;

  /**
   * @param {Draft} draft
   * @param {Tool} tool
   */
  constructor(draft, tool) {
    this.draft = draft;
    this.values = new Map(Object.entries(tool.example).map(([name, v]) => [name, plain(v)]));
  }

  /**
   * A write is only a dry run here.
   * @param {Tool} tool
   */
  async run(tool) {
    const asks = tool.effect === "read" && tool.state !== "on" && Boolean(tool.caution);
    if (asks && !(await this.#agrees(tool, "This request could change the site."))) return;
    await this.#call(tool, this.#arguments(tool), asks);
  }

  /** @param {Tool} tool */
  async send(tool) {
    if (!(await this.#agrees(tool, "This really changes the site, and Undo cannot take it back.")))
      return;
    await this.#call(tool, this.#arguments(tool), true);
  }

  /** @param {Tool} tool */
  section(tool) {
    const { result, milliseconds = 0, confirmed = false } = this.#last ?? {};
    const data = result ? result.data : tool.sample;
    const bytes = new TextEncoder().encode(JSON.stringify(result)).length;
    const facts = [
      Array.isArray(data) && count(data.length, "row"),
      count(bytes, "byte"),
      `${milliseconds} ms`,
    ];
    const isDryRun = tool.effect === "write" && result && !result.error && !confirmed;
    if (isDryRun) facts.splice(0, facts.length, "A dry run. Nothing was sent.");
    const about = result ? facts.filter(Boolean).join(" · ") : "As the capture saw it.";
    const flip = () => ((this.#showsJson = !this.#showsJson), this.section(tool));
    const next = () => this.#call(tool, { cursor: result?.next_cursor }, confirmed);
    const heading = h(
      "div",
      { class: "heading" },
      h(
        "h3",
        {},
        result || this.#isRunning ? "Result" : "Sample",
        h("small", {}, this.#isRunning ? "Calling…" : about),
      ),
      result?.next_cursor && button("Next page", next, { id: "next", class: "quiet" }),
      result &&
        button(this.#showsJson ? "Show a table" : "Show JSON", flip, {
          id: "json",
          class: "quiet",
        }),
    );
    const body =
      result && this.#showsJson
        ? h("pre", { tabindex: 0 }, JSON.stringify(result, null, 2))
        : result?.error
          ? faultNotice(result.error)
          : table(data);
    this.#element.hidden = !result && !data && !this.#isRunning;
    this.#element.setAttribute("aria-busy", String(this.#isRunning));
    fill(
      this.#element,
      heading,
      body,
      result?.truncated && notice("plain", h("p", {}, prose(result.truncated))),
    );
    return this.#element;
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
  #agrees(tool, warning) {
    const given = Object.entries(this.#arguments(tool)).filter(([, value]) => value);
    const values = h("div", {}, given.length > 0 && table(Object.fromEntries(given)));
    return confirm(`Send ${tool.name} now?`, "Send it", h("p", {}, warning), request(tool), values);
  }

  /**
   * @param {Tool} tool
   * @param {Record<string, unknown>} values
   * @param {boolean} confirmed
   */
  async #call(tool, values, confirmed) {
    if (this.#isRunning) return;
    this.#isRunning = true;
    this.section(tool);
    const started = performance.now();
    const calling = this.draft.call(tool.name, values, confirmed);
    const result = await calling.catch((thrown) => ({ error: asFault(thrown) }));
    this.#last = { result, milliseconds: Math.round(performance.now() - started), confirmed };
    this.#isRunning = false;
    this.section(tool).scrollIntoView({ block: "nearest" });
  }
}
