// Adding a site: by exploring it, or from a HAR file.

import { asFault } from "./api.js";
import { button, faultNotice, field, fill, h, textInput } from "./dom.js";
import { onJobEnd, startJob } from "./jobs.js";
import { logIn } from "./login.js";

// There is one form for as long as the tab lives, so leaving its page loses nothing.
/** @type {ReturnType<typeof addForm> | undefined} */
let made;
const form = () => (made ??= addForm());

/**
 * Takes a file that was dropped on any page.
 * @param {File} file
 */
export function offerFile(file) {
  form().choose(file);
}

/**
 * Fills in the address, unless one is there.
 * @param {string} address
 */
export function offerAddress(address) {
  form().url.value ||= address;
}

/** @returns {Promise<import("./main.js").Page>} */
export async function addPage() {
  const heading = h("div", { class: "heading" }, h("h1", {}, "Add a site"));
  return { element: h("div", { class: "column" }, heading, form().element) };
}

function addForm() {
  /** @type {File | undefined} */
  let chosen;
  /** @type {{job: number, typed: string[], file?: File} | undefined} */
  let submitted;
  const url = textInput({ id: "url", autofocus: true, placeholder: "example.org/catalog" });
  const goal = textInput({ id: "goal", placeholder: "search the catalogue and read its entries" });
  const id = textInput({ id: "id", placeholder: "from the address", maxlength: "20" });
  const inputs = [url, goal, id];
  const verify = h("input", { type: "checkbox", id: "verify" });
  const picker = h("input", { type: "file", id: "file", accept: ".har,.json", hidden: true });
  picker.addEventListener("change", () => choose(picker.files?.[0] ?? chosen));
  const [drop, hint, refusal] = [
    h("div", { class: "drop" }),
    h("small"),
    h("div", { id: "refusal" }),
  ];
  const start = h("button", { class: "primary", id: "start" });
  const loginFirst = () => logIn({ site: null, url: url.value.trim() });
  const address = field("Address", url);
  address.append(hint);
  const element = h(
    "form",
    { class: "card", onsubmit },
    address,
    h("div", { class: "pair" }, field("Goal (optional)", goal), field("Id (optional)", id)),
    drop,
    picker,
    refusal,
    h("footer", {}, button("Log in first…", loginFirst, { id: "login-first" }), start),
  );

  /** @param {File} [file] */
  function choose(file) {
    chosen = file;
    url.required = !file;
    fill(hint, file ? WITH_FILE : WITHOUT_FILE);
    fill(start, file ? "Import the file" : "Explore the site");
    if (!file) {
      picker.value = "";
      const pick = button("Choose a file", () => picker.click(), { id: "choose" });
      return fill(drop, h("p", {}, "Or drop a HAR file from your browser here.", pick));
    }
    const remove = button("Remove", () => choose(), { id: "choose" });
    const size = `${Math.ceil(file.size / 1000).toLocaleString("en")} kB`;
    fill(
      drop,
      h("p", {}, h("strong", {}, file.name), size, remove),
      h("label", {}, verify, "Prove its reads against the live site"),
    );
  }

  /** @param {Event} event */
  async function onsubmit(event) {
    event.preventDefault();
    const [typed, file] = [inputs.map((input) => input.value), chosen];
    const given = inputs.filter((input) => input.value.trim());
    const order = Object.fromEntries(given.map((input) => [input.id, input.value.trim()]));
    const whole = JSON.stringify({ ...order, name: file?.name, verify: verify.checked });
    fill(refusal, file && h("p", { class: "muted" }, "Reading the file…"));
    start.focus();
    try {
      if (file && /^[^/]*(\/\/)?[^/]*@/.test(url.value)) throw HOLDS_PASSWORD;
      const query = new URLSearchParams({ order: whole });
      const job = await (file ? startJob(`file?${query}`, file) : startJob("add", order));
      submitted = { job, typed, file };
      fill(refusal);
    } catch (thrown) {
      fill(refusal, faultNotice(asFault(thrown)));
    }
  }

  // What made a site is cleared, unless more has been typed or dropped since.
  onJobEnd((job) => {
    if (job.id !== submitted?.job || !job.outcome) return;
    const { typed, file } = submitted;
    inputs.filter((input, at) => input.value === typed[at]).forEach((input) => (input.value = ""));
    if (chosen === file) choose();
    fill(refusal);
  });
  choose();
  return { element, url, choose };
}

const WITHOUT_FILE = "Begin at a page that lists or searches the data. Exploring sends no writes.";
const WITH_FILE = "Optional. It picks the site out of the file, and opens it if it is local.";
/** An import's address travels in a URL, so this is refused before it is sent. */
const HOLDS_PASSWORD = {
  code: "usage",
  message: "The address holds a user name or password.",
  suggestion: "Take it out, and use Log in first.",
};
