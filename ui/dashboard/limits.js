// Narrowing an argument.

/** @import { Draft } from "./draft.js" */
/** @import { Param, Tool } from "./types.js" */

import { field, fill, growingInput, h, plain, textInput } from "./dom.js";
import { form } from "./edits.js";

/**
 * @param {Draft} draft
 * @param {Tool} tool
 * @param {Param} param
 */
export function narrow(draft, tool, param) {
  const ways = waysToNarrow(param);
  let way = ways.find((each) => each.isSet) ?? ways[0];
  const inputs = h("div", { class: "inputs" }, way.inputs);
  const radios = ways.map((each) => {
    const oninput = () => ((way = each), fill(inputs, each.inputs));
    const attributes = { type: "radio", name: "way", id: `way-${each.key}`, oninput };
    const radio = h("input", { ...attributes, checked: each === way, autofocus: each === way });
    return h("label", {}, radio, h("strong", {}, each.title), h("small", {}, each.effect));
  });
  const now = h("p", { class: "muted" }, `Now: ${param.summary}.`);
  const group = h("div", { class: "ways", role: "radiogroup", "aria-label": "How" }, radios);
  const edit = () => ({ edit: "narrow", tool: tool.name, param: param.name, to: way.to() });
  form(draft, `Limit ${param.name}`, [now, group, inputs], edit);
}

/**
 * @typedef {object} Way
 * @property {string} key
 * @property {string} title
 * @property {string} effect
 * @property {boolean} isSet
 * @property {HTMLElement[]} inputs
 * @property {() => unknown} to
 */

/**
 * @param {Param} param
 * @returns {Way[]}
 */
function waysToNarrow(param) {
  const now = param.narrow;
  const fixed = valueInput(param, param.choices, "limit-fixed", plain(now.fixed));
  const fallback = valueInput(param, param.choices, "limit-default", plain(now.default));
  const [least, most] = /** @type {const} */ (["minimum", "maximum"]).map((end) =>
    h("input", { id: `limit-${end}`, type: "number", step: "any", value: plain(now[end]) }),
  );
  const bound = (/** @type {HTMLInputElement} */ end) => (end.value ? end.valueAsNumber : null);
  const ways = [
    {
      key: "fixed",
      title: "Fix its value",
      effect: "One value is always sent, and the agent is not offered it.",
      isSet: "fixed" in now,
      inputs: [field("Value", fixed)],
      to: () => (fixed.value.trim() ? { fixed: fixed.value } : refuse("Give the value to send.")),
    },
    !param.required && {
      key: "hidden",
      title: "Hide it",
      effect: "The agent is not offered it.",
      isSet: Boolean(now.hidden),
      inputs: [],
      to: () => "hidden",
    },
    {
      key: "default",
      title: "Set a default",
      effect: "It is sent when the agent gives no value.",
      isSet: "default" in now,
      inputs: [field("Default", fallback)],
      to: () =>
        fallback.value || "default" in now
          ? { default: fallback.value || null }
          : refuse("Give the default."),
    },
    ["integer", "number"].includes(param.type) && {
      key: "range",
      title: "Set a range",
      effect: "Numbers outside it are refused.",
      isSet: "minimum" in now || "maximum" in now,
      inputs: [field("At least", least), field("At most", most)],
      to: () =>
        least.value || most.value || "minimum" in now || "maximum" in now
          ? { range: { minimum: bound(least), maximum: bound(most) } }
          : refuse("Give one end of the range, or both."),
    },
    param.type !== "boolean" && {
      key: "choices",
      title: "Set choices",
      effect: "Other values are refused.",
      isSet: "enum" in now,
      ...choices(param),
    },
    Object.keys(now).length > 0 && {
      key: "open",
      title: "Lift the limits",
      effect: "It is as it was compiled.",
      isSet: false,
      inputs: [],
      to: () => "open",
    },
  ];
  return ways.filter((way) => way !== false);
}

/**
 * @param {string} suggestion
 * @returns {never}
 */
function refuse(suggestion) {
  throw { message: "Nothing is filled in.", suggestion };
}

/**
 * Boxes to tick where the site has a fixed vocabulary, and lines to type where it has none.
 * @param {Param} param
 */
function choices(param) {
  if (!param.choices.length) {
    const lines = h("textarea", { id: "limit-choices", rows: 4 });
    lines.value = (param.narrow.enum ?? []).map(plain).join("\n");
    const typed = () => lines.value.split("\n").map((line) => line.trim());
    const to = () =>
      lines.value.trim() || param.narrow.enum
        ? { choices: typed().filter(Boolean) }
        : refuse("Give at least one choice.");
    return { inputs: [field("One on each line", lines)], to };
  }
  const allowed = param.narrow.enum ?? param.choices;
  const boxes = param.choices.map((c) =>
    h("input", { type: "checkbox", checked: allowed.includes(c) }),
  );
  const chips = boxes.map((box, at) =>
    h("label", { class: "chip" }, box, plain(param.choices[at])),
  );
  const to = () => {
    const ticked = param.choices.filter((_, at) => boxes[at].checked);
    if (!ticked.length) throw { message: "No choice is left.", suggestion: "Tick at least one." };
    return { choices: ticked };
  };
  return { inputs: [h("div", { class: "chips" }, chips)], to };
}

/**
 * A menu where a parameter has few values, and a text box otherwise.
 * @param {Param} param
 * @param {unknown[]} allowed
 * @param {string} id
 * @param {string} value
 */
export function valueInput(param, allowed, id, value) {
  const values = (param.type === "boolean" ? [true, false] : allowed).map(plain);
  if (param.type === "list") return textInput({ id, value, placeholder: "one, another" });
  if (!values.length)
    return param.type === "string" ? growingInput(id, value) : textInput({ id, value });
  const option = (/** @type {string} */ v) =>
    h("option", { value: v, selected: v === value }, v || "(none)");
  return h("select", { id }, [...new Set(["", ...values])].map(option));
}
