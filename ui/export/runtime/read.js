// A read: its cursor resumed, its listing opened, its fields chosen and its result bounded.

/** @import { After, Cursor, Envelope, Row, Tool } from "./types.js" */
import { checkArguments } from "./arguments.js";
import { decodeCursor } from "./cursor.js";
import { Bounder } from "./envelope.js";
import { invalid } from "./failure.js";
import { checkFields, chosenFields, listsAll, readsAll } from "./fields.js";
import { isSame, member } from "./json.js";
import { keepPage, knownAfter, lookAhead, openListing } from "./listing.js";

/** @type {(tool: Tool, given: Row) => Promise<Envelope>} */
export async function runRead(tool, given) {
  const at = given.cursor ? resume(tool, given) : { a: given };
  const fields = at.a?.fields ?? [];
  const how = { ...tool.result, reads_all: readsAll(tool.result, fields) };
  if (listsAll(how)) checkFields(how, fields, []);
  const reader = { ...tool, result: how };
  const leaf = await openListing(reader, at);
  if (given.fields && leaf.page.rows.length) checkFields(how, fields, leaf.page.rows);
  const rows = leaf.page.rows.map((row) => chosenFields(how, fields, row));
  /** @param {After} after */
  const bound = (after) => {
    const bounder = new Bounder(tool, leaf, after);
    const isListing = how.shape === "rows" && how.format !== "text";
    return isListing ? bounder.rows(rows) : bounder.partOf(rows[0] ?? {}, false);
  };
  const after = knownAfter(reader, leaf);
  let envelope = bound(after);
  const reachesEnd = (leaf.at.r ?? 0) + (envelope.data.length ?? 1) >= rows.length;
  if (after.cursor && after.isDoubtful && reachesEnd) {
    envelope = bound(await lookAhead(reader, leaf, after.cursor));
  }
  if (envelope.truncated) keepPage(reader, leaf);
  return envelope;
}

/**
 * Arguments beside a cursor must be those that it was made with. Only `fields` may change.
 * @type {(tool: Tool, given: Row) => Cursor}
 */
function resume(tool, { cursor, ...others }) {
  const at = decodeCursor(tool, cursor);
  for (const [name, value] of Object.entries(others)) {
    if (isSame(member(at.a, name) ?? member(tool.params, name)?.fallback, value)) continue;
    if (name !== "fields" || at.w?.length) {
      throw invalid(
        `\`${name}\` differs from the call that gave this cursor.`,
        "Pass the cursor alone to continue, or leave it out to start again.",
      );
    }
    at.a = { ...at.a, fields: value };
  }
  checkArguments(tool, at.a ?? {});
  return at;
}
