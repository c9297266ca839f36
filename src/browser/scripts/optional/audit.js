// Runs axe-core, which is loaded before this script, on one document.

/* exported auditChoices, auditDocument */
/* global elementOf, identify, headOf, quote, squeeze, startOf, contentText, isPassword */

/**
 * @typedef {{element?: Element, any: AxeCheck[], all: AxeCheck[], none: AxeCheck[]}} AxeNode
 * @typedef {{message: string}} AxeCheck
 * @typedef {{id: string, impact: string | null, help: string, nodes: AxeNode[]}} AxeRule
 * @typedef {object} Axe
 * @property {string} version
 * @property {() => {ruleId: string, tags: string[]}[]} getRules
 * @property {(within: Node, options: object) => Promise<Record<string, AxeRule[]>>} run
 */

const MOST_NODES = 50;
/** Rules about a page as a whole, which a frame is not. */
const RULES_OF_PAGES =
  "bypass document-title html-has-lang landmark-one-main page-has-heading-one region";

function loadedAxe() {
  return /** @type {Axe} */ (Reflect.get(globalThis, "axe"));
}

/** The names of the rules, and their tags. */
function auditChoices() {
  const rules = loadedAxe().getRules();
  return [...new Set([...rules.flatMap(({ tags }) => tags), ...rules.map(({ ruleId }) => ruleId)])];
}

/**
 * @param {number | null} scope
 * @param {string[]} only Names of rules, or tags.
 */
async function auditDocument(scope, only) {
  const axe = loadedAxe();
  // Each frame is audited by itself, so none is left untested.
  const off = ["frame-tested", ...(window === top ? [] : RULES_OF_PAGES.split(" "))];
  const chosen = axe
    .getRules()
    .filter(({ ruleId, tags }) => [ruleId, ...tags].some((name) => only.includes(name)))
    .map(({ ruleId }) => ruleId);
  const results = await axe.run(scope === null ? document : elementOf(scope), {
    ...(only.length > 0 && { runOnly: { type: "rule", values: chosen } }),
    rules: Object.fromEntries(off.map((id) => [id, { enabled: false }])),
    resultTypes: ["violations", "incomplete"],
    // Otherwise it would fetch style sheets and media.
    preload: false,
    iframes: false,
    elementRef: true,
    selectors: false,
  });
  const findings = (/** @type {string} */ kind) =>
    results[kind].filter(({ id }) => !off.includes(id)).map(findingOf);
  return {
    version: axe.version,
    violations: findings("violations"),
    undecided: findings("incomplete"),
    passed: results.passes.map(({ id }) => id),
  };
}

/** @param {AxeRule} rule */
function findingOf({ id, impact, help, nodes }) {
  const elements = nodes.slice(0, MOST_NODES).flatMap(({ element, any, all, none }) => {
    if (!element) return [];
    const identity = identify(element);
    const isSaid = identity.name || element.matches("html, body") || isPassword(element);
    const text = isSaid ? "" : startOf(contentText(element), 60);
    const why = startOf(squeeze([...all, ...none, ...any][0]?.message ?? ""), 250);
    return [[headOf(element, identity) + (text && ` text=${quote(text)}`), quote(why)]];
  });
  return { rule: id, impact: impact ?? "minor", help, count: nodes.length, elements };
}
