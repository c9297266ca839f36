// Logging in to a site, and out of it. A password or a key lives only in the dialog's own field.

/** @import { Site } from "./types.js" */

import { ask } from "./api.js";
import * as dialog from "./dialog.js";
import { field, fill, h, textInput, toast } from "./dom.js";
import { report } from "./edits.js";
import { startJob } from "./jobs.js";

/** @typedef {{url: string, way: string, username: string}} Try */

/** @type {Map<number, Try>} What was typed for each job, so that a second try begins with it. */
const tries = new Map();

/**
 * @param {{site: string | null, url?: string | null, id?: number}} place With a job's id, that
 *   login is tried again. The URL is for when there is no site yet.
 */
export async function logIn({ site, url, id }) {
  const last = id === undefined ? undefined : tries.get(id);
  const start = last?.url ?? (site ? await wayInto(site) : null) ?? url ?? "";
  const address = textInput({ id: "login-url", value: start, required: true });
  const username = textInput({ id: "login-username", value: last?.username ?? "" });
  const ways = waysToLogIn(username);
  let way = ways.find((each) => each.key === last?.way) ?? ways[0];
  const inputs = h("div", { class: "inputs" }, way.inputs);
  const radios = ways.map((each) => {
    const oninput = () => ((way = each), fill(inputs, each.inputs));
    const attributes = { type: "radio", name: "way", id: `login-${each.key}`, oninput };
    const radio = h("input", { ...attributes, checked: each === way, autofocus: each === way });
    return h("label", {}, radio, h("strong", {}, each.title), h("small", {}, each.effect));
  });
  const group = h("div", { class: "ways", role: "radiogroup", "aria-label": "How" }, radios);
  const hint = "The site's login page, or any page that leads to it.";
  async function submit() {
    const typed = address.value.trim();
    const job = await startJob("login", { url: typed, site, way: way.given() });
    tries.set(job, { url: typed, way: way.key, username: username.value });
  }
  const contents = [field("Address", address, hint), group, inputs];
  dialog.edit(site ? `Log in to ${site}` : "Log in", contents, { submit, verb: "Log in" });
}

/** @param {string} site */
export async function logOut(site) {
  const said = h("p", {}, LOGGING_OUT);
  if (!(await dialog.confirm(`Log out of ${site}?`, "Log out", said))) return;
  await ask(`sites/${site}/logout`, {}).then(() => toast("The session is deleted."), report);
}

/** @param {HTMLInputElement} username */
function waysToLogIn(username) {
  const secret = (/** @type {string} */ id) =>
    h("input", { id, type: "password", autocomplete: "off", required: true });
  const [password, key] = [secret("login-secret"), secret("login-secret")];
  const folder = textInput({ id: "login-folder", placeholder: "the usual one" });
  const name = textInput({ id: "login-name", placeholder: "X-Api-Key", required: true });
  const places = [
    h("option", { value: "header" }, "A header"),
    h("option", { value: "query" }, "The query"),
  ];
  const place = h("select", { id: "login-place" }, places);
  return [
    {
      key: "window",
      title: "In a window",
      effect: "A browser opens, and you log in as usual. Codes and single sign-on work.",
      inputs: [],
      given: () => ({ by: "window" }),
    },
    {
      key: "password",
      title: "Password",
      effect: "wma fills in the site's form. The password is not stored.",
      inputs: [field("User name", username), field("Password", password)],
      given: () => ({ by: "password", username: username.value || null, password: password.value }),
    },
    {
      key: "chrome",
      title: "From Chrome",
      effect: "Takes this one site's login from your running Chrome, which asks you first.",
      inputs: [field("Chrome's folder (optional)", folder, IN_CHROME)],
      given: () => ({ by: "chrome", folder: folder.value.trim() || null }),
    },
    {
      key: "key",
      title: "API key",
      effect: "It is sent with each request to this address's origin, and to no other.",
      inputs: [field("Sent in", place), field("Name", name), field("Key", key)],
      given: () => ({ by: place.value, name: name.value.trim(), key: key.value }),
    },
  ];
}

/**
 * The page that asked for a login, or else the site's first.
 * @param {string} id
 */
async function wayInto(id) {
  /** @type {Site | null} */
  const site = await ask(`sites/${id}`).catch(() => null);
  return site?.closed ?? site?.summary.entry;
}

const IN_CHROME = "First switch on chrome://inspect/#remote-debugging in Chrome 144 or later.";
const LOGGING_OUT =
  "This deletes the saved session, for every site that uses it. The site itself is not told.";
