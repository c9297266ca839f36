// How a snapshot writes one element: its role, its name, its ref and its state.

/* exported headOf */
/* global squeeze, startOf, refOf, isControl, isDisabled, isPassword, fieldValue, FIELD_ROLES */
/* global drawnIcon, lookOf */

const LONGEST_VALUE = 200;
const MOST_OPTIONS = 12;

/**
 * Text from the page, in a form that cannot end its quotes or its line.
 * @param {string} text
 */
function quote(text) {
  const unseen = /[\p{Cc}\u2028\u2029\u202a-\u202e\u2066-\u2069\u{e0000}-\u{e007f}]/gu;
  return JSON.stringify(text.toWellFormed()).replace(unseen, "");
}

/**
 * An element as a snapshot writes it, as in `checkbox "Glazed" [e4] checked`.
 * @param {Element} element
 * @param {Identity} identity
 */
function headOf(element, identity) {
  const { role, name } = identity;
  const words = [role || element.localName];
  if (name) words.push(quote(name));
  words.push(`[${refOf(element, identity)}]`);
  if (!name && isControl(role)) words.push(...hintOf(element));
  return [...words, ...statesOf(element, role)].join(" ");
}

/**
 * What the markup says of a control that has no name.
 * @param {Element} element
 */
function hintOf(element) {
  // A star's state is in any of its classes.
  const isOneOfMany = [element.previousElementSibling, element.nextElementSibling].some(
    (beside) => beside && drawnIcon(beside),
  );
  const look = isOneOfMany && drawnIcon(element) && lookOf(element);
  if (look) return [`hint=${quote(look)}`];
  const icon = element.querySelector("svg, i, span:empty");
  const classes = [...(icon ?? element).classList].filter((name) => !/\d/.test(name));
  const names = ["name", "data-testid", "id"].map((name) => element.getAttribute(name));
  const hint = [...names, icon?.getAttribute("data-testid"), classes.at(-1)].find(Boolean);
  return hint ? [`hint=${quote(hint.slice(0, 30))}`] : [];
}

/**
 * @param {Element} element
 * @param {string} role
 */
function statesOf(element, role) {
  const input = element instanceof HTMLInputElement ? element : null;
  const aria = (/** @type {string} */ name) => element.getAttribute(`aria-${name}`);
  const details = element.localName === "summary" ? element.closest("details") : null;
  const states = Object.entries({
    checked: input?.checked || aria("checked") === "true",
    mixed: input?.indeterminate || aria("checked") === "mixed",
    selected: aria("selected") === "true",
    pressed: aria("pressed") === "true",
    current: ![null, "false"].includes(aria("current")),
    expanded: aria("expanded") === "true" || details?.open,
    collapsed: aria("expanded") === "false" || details?.open === false,
    ascending: aria("sort") === "ascending",
    descending: aria("sort") === "descending",
    disabled: isControl(role) && isDisabled(element),
    readonly: element.matches("[readonly]"),
    required: element.matches(":required"),
    invalid: aria("invalid") === "true" || element.matches(":is(input, textarea):user-invalid"),
    modal: element.matches(":modal, [aria-modal=true]"),
    broken: element instanceof HTMLImageElement && element.complete && !element.naturalWidth,
    password: isPassword(element),
  }).flatMap(([state, holds]) => (holds ? [state] : []));

  if (input && /^(file|date|time|month|week|color|datetime-local)$/.test(input.type)) {
    states.push(input.type);
  }
  const hasValue = FIELD_ROLES.has(role) || role === "progressbar" || input?.type === "file";
  const value = hasValue ? fieldValue(element) : "";
  const cut = value.length > LONGEST_VALUE ? "…" : "";
  const shown = `value=${quote(startOf(value, LONGEST_VALUE) + cut)}`;
  if (value) states.push(isPassword(element) ? "filled" : shown);
  for (const end of role === "slider" || role === "spinbutton" ? ["min", "max"] : []) {
    const limit = element.getAttribute(end) ?? aria(`value${end}`);
    if (limit) states.push(`${end}=${Number(limit)}`);
  }
  if (input && states.includes("invalid") && input.validationMessage && !isPassword(input)) {
    states.push(`error=${quote(input.validationMessage.slice(0, LONGEST_VALUE))}`);
  }
  if (element instanceof HTMLSelectElement) states.push(optionList(element, MOST_OPTIONS));
  return states;
}

/**
 * @param {HTMLSelectElement} select
 * @param {number} most
 */
function optionList(select, most) {
  const labels = [...select.options].map((option) => startOf(squeeze(option.label), 60));
  const more = labels.length > most ? ` +${labels.length - most}` : "";
  return `options=${quote(labels.slice(0, most).join("|"))}${more}`;
}
