// Expressions in templates: lists of clauses, of which one can go when its argument is omitted.

/** An omitted value stands where it cannot be taken out without taking a condition with it. */
export class Tangled extends Error {}

const ANY_PLACEHOLDER = /\{\{[A-Za-z0-9_.-]*\}\}/g;
const SECTION_KEYWORD = /\s+(?:where|having|(?:group|order)\s+by|limit|offset)\s+/gi;
const COMPARISON = /[=<>~:!]/;
const KEYED_TERM = /^[-+!]?[A-Za-z0-9_.@$-]+[=<>~:!]+[^=<>~:!]/;
const BARE_TERM = /^["'*]*\{\{[^{}]+\}\}["'*]*$/;
const NAMED_CLAUSE = /^[ \t\r\n]*["']?[A-Za-z_@$][A-Za-z0-9_.@$/-]*["']?( *[=<>~:!]|\{\{)/;
const DEEPEST_CLAUSE = 32;

/**
 * A template without the clauses that lose a value. Undefined if nothing is left.
 * @param {string} text
 * @param {(text: string) => boolean} loses
 * @returns {string | undefined}
 */
export function withoutClauses(text, loses, isClause = false, depth = 0) {
  if (!loses(text)) return text;
  if (depth > DEEPEST_CLAUSE) throw new Tangled();
  const outline = outlineOf(text);
  const parts = clausesOf(text, outline);
  let [kept, end] = ["", 0];
  if (parts) {
    for (const [joiner, part] of parts) {
      const rest = withoutClauses(part, loses, true, depth + 1);
      if (rest === undefined) continue;
      if (kept) kept += joiner;
      else if (joiner.trim().toLowerCase() === "where") throw new Tangled();
      else if (joiner.match(SECTION_KEYWORD)) kept += joiner.trimStart();
      kept += rest;
    }
    return kept || undefined;
  }
  for (const [from, to] of spansOf(outline, /\(_*\)/g)) {
    const rest = withoutClauses(text.slice(from + 1, to - 1), loses, isClause, depth + 1);
    if (rest === undefined) continue;
    kept += text.slice(end, from + 1) + rest;
    end = to - 1;
  }
  kept += text.slice(end);
  if (!loses(kept)) return kept;
  if (!isOneCondition(text, outline, isClause)) throw new Tangled();
  return undefined;
}

/**
 * Cuts at the joiners that bind least. Each clause comes with the joiner before it.
 * @param {string} text
 * @param {string} outline
 */
function clausesOf(text, outline) {
  /** @type {(joiners: number[][], fit?: (parts: string[]) => boolean) => string[][] | undefined} */
  const cut = (joiners, fit = () => true) => {
    const each = [[0, 0], ...joiners].map(([from, to], at) => [
      text.slice(from, to),
      text.slice(to, joiners[at]?.[0]),
    ]);
    return joiners.length && fit(each.map(([, part]) => part)) ? each : undefined;
  };
  const sections = spansOf(outline, SECTION_KEYWORD);
  // The `AND` of `BETWEEN 1 AND 9` joins no clauses.
  const ands = spansOf(outline, /\s+and\s+|\s*&&\s*/gi).filter(
    ([from], at, all) => !/\sbetween\s/i.test(outline.slice(all[at - 1]?.[1], from)),
  );
  /** @param {string} term */
  const isKeyed = (term) => KEYED_TERM.test(term) && !/[,;]$/.test(term);
  /** @param {string[]} all */
  const areTerms = (all) => all.some(isKeyed) && all.every((t) => isKeyed(t) || BARE_TERM.test(t));
  /** @param {string} mark */
  const byMark = (mark) =>
    cut(spansOf(outline, new RegExp(`\\s*[${mark}]\\s*`, "g")), (all) =>
      all.every((part) => NAMED_CLAUSE.test(part)),
    );
  return (
    cut(sections.filter(([, to]) => !COMPARISON.test(outline[to] ?? ""))) ??
    cut(spansOf(outline, /\s+or\s+|\s*\|\|\s*/gi)) ??
    cut(ands) ??
    cut(spansOf(outline, /\s+/g), areTerms) ??
    [";", "\\^", "|", "&", ","].map(byMark).find(Boolean)
  );
}

/**
 * Whether nothing but its own value's condition goes with a text.
 * @type {(text: string, outline: string, isClause: boolean) => boolean}
 */
function isOneCondition(text, outline, isClause) {
  const spans = spansOf(outline, /[!-~]+/g);
  if (spans.filter((span) => COMPARISON.test(outline.slice(...span))).length > 1) return false;
  if (!isClause || spans.length < 2) return true;
  const [first, last] = [spans[0], spans[spans.length - 1]].map((span) => text.slice(...span));
  if (KEYED_TERM.test(first) || KEYED_TERM.test(last)) {
    return spans.length === 2 && first.toLowerCase() === "not";
  }
  /** @param {string} word */
  const hasValue = (word) => /\{\{[A-Za-z0-9_.-]+\}\}/.test(word);
  return (hasValue(last) && spans.length <= 5) || (hasValue(first) && spans.length <= 3);
}

/**
 * The text with `_` for its placeholders, and for what quotes and brackets enclose.
 * @param {string} text
 */
function outlineOf(text) {
  let [quote, isEscaped, depth] = ["", false, 0];
  const plain = text.replace(ANY_PLACEHOLDER, (found) => "_".repeat(found.length));
  const each = plain.split("").map((character) => {
    if (isEscaped) isEscaped = false;
    else if (quote && character === "\\") isEscaped = true;
    else if (quote) quote = character === quote ? "" : quote;
    else if ("'\"`".includes(character)) quote = character;
    else if ("([{".includes(character)) return depth++ ? "_" : "(";
    else if (")]}".includes(character)) return depth && !--depth ? ")" : "_";
    else if (!depth && character < "\x80") return character;
    return "_";
  });
  return each.join("");
}

/** @type {(text: string, pattern: RegExp) => number[][]} */
function spansOf(text, pattern) {
  return [...text.matchAll(pattern)].map((found) => [found.index, found.index + found[0].length]);
}
