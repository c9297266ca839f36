// Adding a site: by exploring it, or from a HAR file.

/** @import { Job } from "./types.js" */

import { asFault, ask } from "./api.js";
import { button, count, faultNotice, field, fill, h, notice, prose, textInput } from "./dom.js";

/** @type {File | undefined} */
let chosen;
let showChoice = () => {};

/**
 * Takes a file that was dropped on any page.
 * @param {File} [file]
 */
export function offerFile(file) {
  chosen = file;
  showChoice();
}

/** @returns {Promise<import("./main.js").Page>} */
export async function addPage() {
  /** @type {Job | null} */
  const last = await ask("job");
  const url = textInput({ id: "url", autofocus: true, placeholder: "example.org/catalog" });
  const goal = textInput({ id: "goal", placeholder: "search the catalogue and read its entries" });
  const id = textInput({ id: "id", placeholder: "from the address", maxlength: "20" });
  const verify = h("input", { type: "checkbox", id: "verify" });
  const picker = h("input", { type: "file", id: "file", accept: ".har,.json", hidden: true });
  picker.addEventListener("change", () => offerFile(picker.files?.[0]));
  const drop = h("div", { class: "drop" });
  const hint = h("small");
  const start = h("button", { class: "primary", id: "start" });
  const progress = h("section", { id: "progress" });
  const address = field("Address", url);
  address.append(hint);
  const fields = h(
    "fieldset",
    { class: "card" },
    address,
    h("div", { class: "pair" }, field("Goal (optional)", goal), field("Id (optional)", id)),
    drop,
    picker,
    h("footer", {}, start),
  );

  showChoice = () => {
    url.required = !chosen;
    fill(hint, chosen ? WITH_FILE : WITHOUT_FILE);
    fill(start, chosen ? "Import the file" : "Explore the site");
    if (!chosen) {
      picker.value = "";
      const choose = button("Choose a file", () => picker.click(), { id: "choose" });
      return fill(drop, h("p", {}, "Or drop a HAR file from your browser here.", choose));
    }
    const remove = button("Remove", () => offerFile(), { id: "choose" });
    const size = `${Math.ceil(chosen.size / 1000).toLocaleString("en")} kB`;
    fill(
      drop,
      h("p", {}, h("strong", {}, chosen.name), size, remove),
      h("label", {}, verify, "Prove its reads against the live site"),
    );
  };

  /** @param {Promise<Job>} started */
  async function follow(started) {
    fields.disabled = true;
    try {
      const job = await watch(await started, progress);
      if (job.made) offerFile();
    } catch (thrown) {
      fill(progress, faultNotice(asFault(thrown)));
    }
    fields.disabled = false;
    (progress.querySelector("a") ?? url).focus();
  }

  /** @param {Event} event */
  function onsubmit(event) {
    event.preventDefault();
    const typed = Object.entries({ url: url.value, goal: goal.value, id: id.value });
    const order = Object.fromEntries(typed.map(([k, v]) => [k, v.trim()]).filter(([, v]) => v));
    if (!chosen) return follow(ask("job", order));
    const whole = JSON.stringify({ ...order, name: chosen.name, verify: verify.checked });
    fill(progress, h("p", { class: "loading" }, "Reading the file…"));
    return follow(ask(`job/file?${new URLSearchParams({ order: whole })}`, chosen));
  }

  showChoice();
  if (last && !last.made && !last.error) follow(Promise.resolve(last));
  const heading = h("div", { class: "heading" }, h("h1", {}, "Add a site"));
  const form = h("form", { onsubmit }, fields);
  return { element: h("div", { class: "column" }, heading, form, progress) };
}

/**
 * Shows a job until it ends, or its page is left.
 * @param {Job} job
 * @param {HTMLElement} element
 */
async function watch(job, element) {
  const [title, log, rest] = [h("h2"), h("pre", { class: "log" }), h("div", { class: "stack" })];
  const stop = button("Stop and compile", () => ask("job/stop", {}), { id: "stop" });
  const [time, bar] = [h("span", { class: "muted" }), h("progress", { "aria-label": "Working" })];
  const heading = h("div", { class: "heading" }, title, time, stop);
  fill(element, h("div", { class: "card" }, heading, bar, log, rest));
  element.scrollIntoView({ block: "nearest" });
  do {
    fill(title, job.subject);
    fill(time, `${job.seconds} s`);
    fill(log, job.lines.join("\n"));
    log.scrollTop = log.scrollHeight;
    fill(rest, ending(job), job.notes.map(note));
    stop.disabled = job.stopping;
    if (job.made || job.error) {
      [stop, bar, log].forEach((part) => part.remove());
      break;
    }
    job = await ask(`job?after=${job.version}`);
  } while (element.isConnected);
  return job;
}

/** @param {string} text */
function note(text) {
  return h("p", { class: "muted" }, prose(text));
}

/** @param {Job} job */
function ending({ made, error }) {
  if (!made) return error && faultNotice(error);
  const said = `Compiled ${count(made.tools, "tool")}, with ${made.enabled} on. Writes start off.`;
  const review = h("a", { class: "button primary", href: `#/site/${made.id}` }, "Review the tools");
  return notice("good", h("p", {}, said), review);
}

const WITHOUT_FILE = "Begin at a page that lists or searches the data. Exploring sends no writes.";
const WITH_FILE = "Optional. It picks the site out of the file, and opens it if it is local.";
