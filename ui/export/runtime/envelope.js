// Fits a page's data into one result, and says how to get what did not fit.

/** @import { After, Cursor, Envelope, Json, Leaf, Row, Tool } from "./types.js" */
import { MAX_CURSOR } from "./arguments.js";
import { encodeCursor, placeOn } from "./cursor.js";
import { partialNote } from "./ending.js";
import { Failure } from "./failure.js";
import { takePart } from "./split.js";
import { jsonSize, listing } from "./text.js";

export const MAX_RESULT = 12_000;
const SHORTEST_CUT = 100;

/** @type {(data: Json) => Envelope} */
export const envelopeOf = (data) => ({ status: "ok", data });

/** A page being turned into results, from the place that its leaf is open at. */
export class Bounder {
  /**
   * @param {Tool} tool
   * @param {Leaf} leaf
   * @param {After} after
   */
  constructor(tool, leaf, after) {
    this.tool = tool;
    this.leaf = leaf;
    this.at = leaf.at;
    this.after = after;
  }

  /** @param {Row[]} rows */
  rows(rows) {
    const first = Math.min(this.at.r ?? 0, rows.length);
    if (rows[first] && this.at.w?.length) return this.partOf(rows[first], true);
    return this.fit((room) => {
      let [end, used] = [first, 1];
      while (end < rows.length && (used += jsonSize(rows[end]) + 1) <= room) end += 1;
      if (end === first && rows[first]) return this.shortened(rows[first], rows.length, room);
      return this.upTo(end, rows.length, rows.slice(first, end));
    });
  }

  /**
   * @param {Row} record
   * @param {boolean} isRow
   */
  partOf(record, isRow) {
    return this.fit((room) => {
      const part = takePart(record, this.at.w ?? [], room);
      if (!part) return undefined;
      const data = isRow ? [part.value] : part.value;
      if (!part.rest) return isRow ? envelopeOf(data) : this.upTo(0, 0, data);
      const envelope = noting(envelopeOf(data), "This is part of a long record.");
      return this.continuing(envelope, this.place(this.at.r ?? 0, part.rest));
    });
  }

  /**
   * A result whose data ends before the row `end`, of the page's `total`.
   * @param {number} end
   * @param {number} total
   * @param {Json} data
   */
  upTo(end, total, data) {
    const envelope = envelopeOf(data);
    if (end < total) {
      const note = `This page has ${total - end} more rows.`;
      return this.continuing(noting(envelope, note), this.place(end, []));
    }
    const { cursor, note, isForeign } = this.after;
    if (isForeign) {
      const said = "The site has more pages, at a link outside this tool. Narrow the arguments.";
      return noting({ ...envelope, notes: [partialNote(said)] }, said);
    }
    if (cursor) return this.continuing(envelope, cursor);
    return note ? { ...envelope, notes: [note] } : envelope;
  }

  /**
   * A row too long for a result of its own, with its longest values cut to one length.
   * @param {Row} row
   * @param {number} total
   * @param {number} room
   */
  shortened(row, total, room) {
    let longest = room >> 1;
    while (jsonSize(shorten(row, longest).short) >= room && longest >= SHORTEST_CUT) longest >>= 1;
    const { short, cut } = shorten(row, longest);
    const [part, index] = [takePart(short, [], room - 2), this.at.r ?? 0];
    const what = cut.length ? `${listing(cut, 200)} shortened` : "some fields are left out";
    const cursor = this.encode(this.place(index, [0]));
    const how = cursor
      ? `To read it whole, pass this as \`cursor\`: ${cursor}`
      : "Ask for fewer `fields`.";
    const note = `This row is too long (${what}). ${how}`;
    return part && noting(this.upTo(index + 1, total, [part.value]), note);
  }

  /**
   * @param {Envelope} envelope
   * @param {Cursor} cursor
   */
  continuing(envelope, cursor) {
    const next_cursor = this.encode(cursor);
    if (!next_cursor) {
      return noting(envelope, "There is more, but the arguments are too long to continue from.");
    }
    const whole = { ...envelope, next_cursor };
    return whole.truncated ? noting(whole, "Pass next_cursor as `cursor` for the rest.") : whole;
  }

  /**
   * Another place on the same page.
   * @param {number} row
   * @param {number[]} within
   */
  place(row, within) {
    return placeOn(this.at, this.leaf.page.rows, row, within);
  }

  /** @param {Cursor} cursor */
  encode(cursor) {
    const text = encodeCursor(this.tool, cursor);
    return text.length <= MAX_CURSOR ? text : undefined;
  }

  /**
   * Cursors and notes depend on where the data ends, so the data's room shrinks until all fits.
   * @param {(room: number) => Envelope | undefined} build
   */
  fit(build) {
    const { rows, quota } = this.leaf.page;
    const given = (this.at.n ?? 0) + Math.max(rows.length - (this.at.r ?? 0), 0);
    for (let room = MAX_RESULT, envelope; room >= 0 && (envelope = build(room));) {
      const notes = [...this.leaf.notes, ...(envelope.notes ?? [])];
      // The rows may have shown the site's total to be too few.
      if (given <= (this.at.t ?? -1)) envelope.total = this.at.t;
      if (notes.length) envelope.notes = notes;
      if (quota !== undefined) envelope.quota_remaining = quota;
      const excess = jsonSize(envelope) - MAX_RESULT;
      if (excess < 0) return envelope;
      room = Math.min(room, jsonSize(envelope.data)) - excess - 1;
    }
    const suggestion = "Ask for other `fields`, or start again without `cursor`.";
    throw new Failure("too_large", "No part of this answer fits in a result.", suggestion);
  }
}

/** @type {(envelope: Envelope, note: string) => Envelope} */
export function noting(envelope, note) {
  return { ...envelope, truncated: envelope.truncated ? `${envelope.truncated} ${note}` : note };
}

/**
 * The row with no value over `longest` bytes, and the names of those that were.
 * @type {(row: Row, longest: number) => {short: Row, cut: string[]}}
 */
function shorten(row, longest) {
  const [short, cut] = [new Map(), /** @type {string[]} */ ([])];
  for (const [name, value] of Object.entries(row)) {
    const part = takePart(value, [], longest);
    if (!part || part.rest) cut.push(name);
    if (part)
      short.set(name, part.rest && typeof value === "string" ? `${part.value}…` : part.value);
  }
  return { short: Object.fromEntries(short), cut };
}
