// The number of rows that an answer says there are in all.

/** @import { Source } from "./extract.js" */
/** @import { Answer, Extraction } from "./types.js" */
import { tagged, textOf } from "./dom.js";
import { plainText, pointed } from "./json.js";

/** @type {(how: Extraction, source: Source, answer: Answer) => number | undefined} */
export function statedTotal({ total }, { root, body }, { headers }) {
  if (total?.header !== undefined) return countIn(headers.get(total.header)?.split("/").at(-1));
  if (total?.json !== undefined) return countIn(plainText(pointed(body, total.json)));
  if (!total?.text?.pattern || !root) return undefined;
  const pattern = new RegExp(total.text.pattern, "u");
  const counts = tagged(root, total.text.at).map((one) => countIn(pattern.exec(textOf(one))?.[1]));
  return counts.find((count) => count !== undefined);
}

/**
 * A whole number, whose digits may be grouped in threes by any one mark.
 * @param {string} [text]
 */
function countIn(text = "") {
  const digits = text.replace(/\D/g, "");
  const isCount = /^(\d+|\d{1,3}([,. '\u00a0\u202f]\d{3})+)$/.test(text.trim());
  return isCount && digits.length <= 12 ? Number(digits) : undefined;
}
