// Finds forms that are not searches, with or without a form element, and fills them in.

/* exported drafts, enter, foldedForms, sender, showValues, unfold */
/* global ancestry, describe, everywhere, finishAnimations, isVisible, nameOf, selectorOf, squeeze */

/** @typedef {{fields: HTMLElement[], button: Element}} Draft */

const DRAFT_FIELDS =
  'textarea, select, [contenteditable=""], [contenteditable="true"], ' +
  "input:not([type=hidden], [type=submit], [type=button], [type=image], [type=reset], [type=file])";
const DRAFT_BUTTONS = 'button, [role="button"], input[type=submit], input[type=button]';
const SENDS = /^(save|submit|create|add|post|send|comment|reply|update|publish|report)\b/i;
const STEPS_ASIDE = /\b(cancel|back|preview|discard|delete|remove|close|search|filters?)\b/i;
const SEARCH_FIELD = '[type=search], [role=searchbox], [role=search] *, [name="q"]';

/** @type {Draft[]} What `drafts` last found. */
let foundDrafts = [];

/** The forms on show, those in a dialog first. */
function drafts() {
  finishAnimations();
  const fields = /** @type {HTMLElement[]} */ (everywhere(DRAFT_FIELDS)).filter(
    (field) =>
      isVisible(field) &&
      !field.matches(`:disabled, [readonly], ${SEARCH_FIELD}`) &&
      !/^(search|filter)\b/i.test(nameOf(field)),
  );
  const isSubmit = (/** @type {Element} */ e) =>
    e.matches("form :is(button, input)[type=submit], form button:not([type])");
  const rank = (/** @type {Element} */ button) =>
    (button.closest('dialog, [role="dialog"]') ? 0 : 4) +
    (isSubmit(button) ? 0 : 2) +
    // A form's first button is the one that Enter presses, whatever the others are called.
    (isSubmit(button) || SENDS.test(nameOf(button)) ? 0 : 1);
  const buttons = everywhere(DRAFT_BUTTONS)
    .filter((e) => isVisible(e) && (isSubmit(e) || SENDS.test(nameOf(e))))
    .filter((e) => !STEPS_ASIDE.test(nameOf(e)))
    .sort((a, b) => rank(a) - rank(b));
  foundDrafts = [];
  for (const button of buttons) {
    const own = fieldsOf(button, fields);
    const isTaken = foundDrafts.some((draft) => draft.fields.some((field) => own.includes(field)));
    const hasPassword = own.some((field) => field.matches("[type=password]"));
    if (own.some(takesText) && !isTaken && !hasPassword) foundDrafts.push({ fields: own, button });
  }
  return foundDrafts.map(({ fields, button }) => ({
    button: describe(button),
    fields: fields.map((field) => ({
      target: describe(field),
      type: field instanceof HTMLInputElement ? field.type : takesText(field) ? "text" : "select",
    })),
  }));
}

/** The forms that a closed section or tab hides. A dialog's is told its record as it opens. */
function folded() {
  const isLayer = (/** @type {Element} */ e) =>
    e.matches('dialog, [role$="dialog"], [class*="modal" i], [class*="dialog" i]') ||
    /fixed|absolute/.test(getComputedStyle(e).position);
  return everywhere("form").filter((form) => {
    const fields = [...Element.prototype.querySelectorAll.call(form, DRAFT_FIELDS)];
    const hiding = ancestry(form).filter((e) => !e.checkVisibility());
    return (
      hiding.length > 0 &&
      !hiding.some(isLayer) &&
      !Element.prototype.matches.call(form, '[method="get" i], [action]:not([method])') &&
      fields.some((field) => takesText(field) && !field.matches(SEARCH_FIELD)) &&
      !fields.some((field) => field.matches("[type=password]"))
    );
  });
}

/** For each folded form, what its button and its heading say, and its fields' names. */
function foldedForms() {
  return folded()
    .slice(0, 12)
    .map((form) => {
      const all = (/** @type {string} */ css) => [
        ...Element.prototype.querySelectorAll.call(form, css),
      ];
      const button = all(DRAFT_BUTTONS).find((e) => !e.matches("[type=button]"));
      const headings = ancestry(form).map((e) => e.previousElementSibling);
      const heading = headings
        .slice(0, 3)
        .find((e) => e?.matches("h1, h2, h3, h4, summary, button"));
      const said = [button?.getAttribute("value") ?? button?.textContent, heading?.textContent];
      const names = all("[name]").map((field) => field.getAttribute("name"));
      return {
        css: selectorOf(form),
        label: squeeze(said.join(" ")).slice(0, 80).toWellFormed(),
        fields: names.slice(0, 8).join(" ").slice(0, 200).toWellFormed(),
      };
    });
}

/**
 * Shows a folded form by its style alone, so that none of the page's own code is run.
 * @param {string} css
 */
function unfold(css) {
  for (const element of everywhere(css).slice(0, 1).flatMap(ancestry)) {
    if (element instanceof HTMLDetailsElement) element.open = true;
    if (element instanceof HTMLElement && getComputedStyle(element).display === "none") {
      element.style.setProperty("display", "block", "important");
    }
  }
}

/** Puts the controls' present values in the markup, where a recording of the page has them. */
function showValues() {
  for (const field of everywhere("input:not([type=password], [type=file]), textarea, option")) {
    if (field instanceof HTMLOptionElement) {
      if (field.defaultSelected !== field.selected) field.defaultSelected = field.selected;
    } else if (field instanceof HTMLInputElement && /^(checkbox|radio)$/.test(field.type)) {
      field.defaultChecked = field.checked;
    } else if (field instanceof HTMLInputElement || field instanceof HTMLTextAreaElement) {
      if (field.defaultValue !== field.value) field.defaultValue = field.value;
    }
  }
  document.documentElement.toggleAttribute("data-wma-values", true);
}

/** @param {Element} field */
function takesText(field) {
  return !field.matches("select, [type=checkbox], [type=radio]");
}

/**
 * The fields that a button sends: its form's, or else the nearest that belong to no form.
 * @param {Element} button
 * @param {HTMLElement[]} fields
 */
function fieldsOf(button, fields) {
  const formOf = (/** @type {Element} */ e) => Reflect.get(e, "form") ?? e.closest("form");
  const form = formOf(button);
  const peers = fields.filter((field) => formOf(field) === form);
  if (form)
    return form.matches('[method="get" i], [action]:not([method])') ? [] : peers.slice(0, 40);
  const around = ancestry(button)
    .slice(1, 6)
    .filter((e) => !e.matches("html, body"));
  const scope = around.find((element) => peers.some((field) => element.contains(field)));
  return peers.filter((field) => scope?.contains(field)).slice(0, 40);
}

/**
 * Fills a draft. A field with no text for it is set only if the form could not be sent without.
 * @param {number} index
 * @param {(string | null)[]} texts
 */
function enter(index, texts) {
  foundDrafts[index].fields.forEach((field, at) => {
    const text = texts[at];
    if (text !== null) {
      putText(field, text);
    } else if (field instanceof HTMLSelectElement && field.value === "") {
      field.value = [...field.options].find((o) => o.value !== "" && !o.disabled)?.value ?? "";
    } else if (field instanceof HTMLInputElement && field.validity.valueMissing) {
      field.click();
    } else {
      return;
    }
    for (const type of ["input", "change"]) field.dispatchEvent(new Event(type, { bubbles: true }));
    // A sample need not meet the form's own rules, since it never reaches the site.
    field.closest("form")?.toggleAttribute("novalidate", true);
  });
}

/**
 * @param {HTMLElement} field
 * @param {string} text
 */
function putText(field, text) {
  field.focus();
  if (field instanceof HTMLInputElement) {
    field.value = text;
    return;
  }
  // Editors keep their own model of the text, and learn only of edits made as a person's are.
  if (field instanceof HTMLTextAreaElement) field.select();
  else getSelection()?.selectAllChildren(field);
  document.execCommand("insertText", false, text);
}

/**
 * A draft's button as it is now, since typing may have changed it.
 * @param {number} index
 */
function sender(index) {
  const { button } = foundDrafts[index];
  return button.isConnected ? describe(button) : null;
}
