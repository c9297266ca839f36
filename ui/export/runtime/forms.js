// The form that a write sends, as a browser would send it when it is left alone.

/** @import { Pair } from "./types.js" */
import { baseOf, tagged } from "./dom.js";

/**
 * `typed` is what its text fields hold.
 * @typedef {{action: URL, presets: Pair[], names: (string | null)[], typed: string[]}} Form
 */

/**
 * The form that is most likely to post these names to `action`. The first wins a tie.
 * @type {(root: Element, url: URL, action: URL, names: string[]) => Form | undefined}
 */
export function formSending(root, url, action, names) {
  const candidates = [...root.querySelectorAll("form")].flatMap((form) => {
    const written = form.getAttribute("action")?.trim();
    const target = written ? URL.parse(written, baseOf(root, url)) : url;
    // A field named `elements` hides that property of the form.
    const controls = [...Reflect.get(HTMLFormElement.prototype, "elements", form)];
    const enabled = controls.filter((control) => !control.matches(":disabled"));
    const shared = names.filter((name) => enabled.some((one) => one.getAttribute("name") === name));
    const isSamePlace = target?.origin === action.origin && target.pathname === action.pathname;
    if (!target || !(shared.length * 2 > names.length || (isSamePlace && !names.length))) return [];
    const posts = form.matches("[method=post]");
    const fit = (2 * Number(isSamePlace) + Number(posts)) * (names.length + 1) + shared.length;
    return [{ form, target, fit, enabled }];
  });
  const [best] = candidates.sort((a, b) => b.fit - a.fit);
  if (!best) return undefined;
  const { form, target, enabled } = best;
  const own = enabled.map((control) => control.getAttribute("name"));
  return { action: target, presets: presetsOf(form), names: own, typed: typedIn(form) };
}

/** @type {(form: HTMLFormElement) => Pair[]} */
function presetsOf(form) {
  const secrets = tagged(form, "input[type=password]").map((field) => field.getAttribute("name"));
  return [...new FormData(form)].flatMap(([name, value]) => {
    if (typeof value !== "string" || secrets.includes(name)) return [];
    return [[name, value.replace(/\r?\n/g, "\r\n")]];
  });
}

/** @param {HTMLFormElement} form */
function typedIn(form) {
  const fields = [...form.querySelectorAll("input"), ...form.querySelectorAll("textarea")];
  const isForText = (/** @type {string} */ type) => !/^(password|number)$/.test(type);
  const typed = fields.filter((one) => one.matches("[name]:read-write") && isForText(one.type));
  return typed.map((one) => one.value);
}
