// The shapes that the runtime works with. Those of a tool are described in specs/spec.schema.json.

/** @typedef {any} Json */
/** @typedef {Record<string, Json>} Row */

/**
 * @typedef {object} Site
 * @property {string} id
 * @property {string} entry
 * @property {string[]} origins Where the tools are offered.
 * @property {string[]} credentialed Other origins that get their cookies.
 * @property {string[]} local Origins that are not paced.
 * @property {Tool[]} tools
 * @property {Record<string, string>} words wma's own lists of words, and its patterns.
 */

/**
 * @typedef {object} Tool
 * @property {string} name
 * @property {string} description
 * @property {"read" | "write"} effect
 * @property {{properties: Record<string, Json>, required?: string[]}} input_schema
 * @property {Record<string, Param>} params
 * @property {Record<string, {from: string, take: Json}>} tokens
 * @property {Template} request
 * @property {Extraction} result
 * @property {Paging | null} paging
 * @property {number | null} proved_size The rows on a page that the proof saw another follow.
 * @property {{quota: string, backoff: string, status: string} | null} meter
 */

/**
 * @typedef {object} Param
 * @property {boolean} required
 * @property {Json} fallback What is sent when the argument is omitted, or null.
 * @property {Row} wire
 * @property {boolean} spans_segments
 * @property {string | null} joined_by
 * @property {boolean} fixed Whether a review has chosen its value.
 * @property {{ids: string | null}} [look_up] Only a label of `wire` or an id is taken.
 * @property {boolean} restricted Whether a review has limited it.
 */

/**
 * @typedef {object} Template
 * @property {string} method
 * @property {string} origin
 * @property {string} path
 * @property {Row} [query]
 * @property {Record<string, string>} [headers]
 * @property {{json?: Json, form?: Row, multipart?: Row, text?: string}} [body]
 * @property {{path: string, query?: Row}} [form_page]
 */

/**
 * @typedef {object} Extraction
 * @property {"json" | "xml" | "events" | "html" | "table" | "text"} format
 * @property {"rows" | "record"} shape
 * @property {string} at
 * @property {Record<string, Field>} fields
 * @property {string} [script]
 * @property {string} [markup]
 * @property {string[]} [without]
 * @property {string} [subject]
 * @property {boolean} [only_prose]
 * @property {string} [links_from]
 * @property {string} [missing]
 * @property {"status" | {redirect: string}} [missing_by]
 * @property {Marker} [found]
 * @property {Marker} [no_results]
 * @property {OnlyHit} [only_hit]
 * @property {string[]} [numbers]
 * @property {{json?: string, header?: string, text?: {at: string, pattern: string}}} [total]
 * @property {number} [most_rows]
 * @property {string} [charset]
 * @property {boolean} [reversed]
 * @property {boolean} [only_listed]
 * @property {boolean} [reads_all] Set for a call that wants more than the listed fields.
 * @property {Record<string, string>} [labels]
 * @property {string[]} [extra]
 */

/** @typedef {{at: string, text?: string}} Marker */

/**
 * @typedef {object} OnlyHit
 * @property {string} [address]
 * @property {Marker} [found]
 * @property {boolean} [lists_others]
 * @property {string} [at]
 * @property {Record<string, Field>} [fields]
 */

/**
 * @typedef {object} Field
 * @property {string} [at]
 * @property {string} [attribute]
 * @property {boolean} [own_text]
 * @property {boolean} [in_next]
 * @property {boolean} [heading]
 * @property {string} [pattern] In JavaScript's syntax.
 * @property {string} [link]
 * @property {string} [type]
 * @property {Record<string, Field>} [fields]
 * @property {boolean} [extra]
 */

/** @typedef {{next: Json, first?: Json, more?: string, size?: number}} Paging */
/** @typedef {[string, string | null]} Pair */
/** @typedef {{method: string, url: URL, headers: Map<string, string>, body?: string}} Filled */
/** @typedef {{url: URL, status: number, headers: Headers, text: string, redirected: boolean}} Answer */

/** @typedef {{value?: Json, url?: URL}} Next The paging value, or the link, of a later page. */

/**
 * @typedef {object} Page
 * @property {Row[]} rows A record is its only row.
 * @property {Next} [next] Where the site says that there is a next page, or this one is full.
 * @property {Next} [beyond] Where the next page would be, when nothing shows whether there is one.
 * @property {boolean} [saysMore]
 * @property {number} [total]
 * @property {number} [quota]
 */

/** @typedef {{code: string, message: string}} Note */
/** @typedef {{cursor?: Cursor, isDoubtful?: boolean, isForeign?: boolean, note?: Note}} After */
/** @typedef {{at: Cursor, page: Page, notes: Note[], after?: After}} Leaf A page, open at a place. */

/**
 * Where a result begins.
 * @typedef {object} Cursor
 * @property {Row} [a] The call's arguments.
 * @property {Json} [p] The site's paging value, or its link from the path on.
 * @property {[number, number, string]} [d] The trail of the earlier pages.
 * @property {number} [n] The number of rows returned so far, from all pages.
 * @property {number} [t] The total that the site last stated.
 * @property {string} [l] The mark of the last row returned from this page.
 * @property {number} [r] The number of the page's rows already returned.
 * @property {number[]} [w] A place inside the record, or inside that row.
 */

/**
 * @typedef {object} Envelope
 * @property {"ok"} status
 * @property {Json} data
 * @property {number} [total]
 * @property {Note[]} [notes]
 * @property {string} [next_cursor]
 * @property {string} [truncated]
 * @property {number} [quota_remaining]
 */

export {};
