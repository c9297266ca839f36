// A site being edited. The server holds the edits; this is the page's latest sight of them.

/** @import { Edit, Result, Site } from "./types.js" */

import { asFault, ask } from "./api.js";

export class Draft {
  /** Changes are sent one at a time, each with the revision that the last one gave. */
  #queue = Promise.resolve();
  #pulse = "";

  /**
   * @param {Site} site
   * @param {() => void} onChange
   */
  constructor(site, onChange) {
    this.site = site;
    this.id = site.summary.id;
    this.onChange = onChange;
  }

  /**
   * @param {"edit" | "undo" | "save" | "reload" | "discard"} action
   * @param {Edit} [edit]
   */
  change(action, edit) {
    return this.#inTurn(async () => {
      try {
        this.#take(await this.#post(action, { edit }));
      } catch (thrown) {
        if (asFault(thrown).code === "stale") this.#take(await ask(`sites/${this.id}`));
        throw thrown;
      }
    });
  }

  /**
   * Catches up with the file, and with other tabs.
   * @param {() => boolean} [mayChange] False while the person is being asked about what they see.
   */
  refresh(mayChange = () => true) {
    return this.#inTurn(async () => {
      const site = await ask(`sites/${this.id}`);
      if (!mayChange()) this.#pulse = "";
      else if (JSON.stringify(site) !== JSON.stringify(this.site)) this.#take(site);
    });
  }

  /**
   * As {@link refresh}, if a cheaper question shows that something has changed.
   * @param {() => boolean} mayChange
   */
  async keepUp(mayChange) {
    const pulse = await ask(`sites/${this.id}/pulse`);
    if (pulse === this.#pulse) return;
    this.#pulse = pulse;
    await this.refresh(mayChange).catch((thrown) => {
      this.#pulse = "";
      throw thrown;
    });
  }

  /** @param {Edit} edit */
  check(edit) {
    return this.#post("check", { edit });
  }

  /**
   * @param {string} tool
   * @param {Record<string, unknown>} values
   * @param {string} [agreedAt] The revision at which the person confirmed the call, if they did.
   * @param {string} [ticket] Names the job that a confirmed call is.
   * @returns {Promise<Result>}
   */
  async call(tool, values, agreedAt, ticket) {
    await this.#queue;
    const agreement = agreedAt && { confirmed: true, revision: agreedAt, ticket };
    try {
      const result = await this.#post("try", { tool, arguments: values, ...agreement });
      // A failure may have changed the tool's health.
      if (result.error) await this.refresh().catch(() => {});
      return result;
    } catch (thrown) {
      if (asFault(thrown).code === "stale") await this.refresh();
      throw thrown;
    }
  }

  /**
   * @param {string} action
   * @param {object} body
   */
  #post(action, body) {
    return ask(`sites/${this.id}/${action}`, { revision: this.site.revision, ...body });
  }

  /** @param {Site} site */
  #take(site) {
    this.site = site;
    this.onChange();
  }

  /** @param {() => Promise<void>} work */
  #inTurn(work) {
    const done = this.#queue.then(work);
    this.#queue = done.catch(() => {});
    return done;
  }
}
