// The documents that the dashboard's server sends.

/** @typedef {{code: string, message: string, suggestion: string}} Fault */

/**
 * @typedef {object} Summary
 * @property {string} id
 * @property {string} spec
 * @property {string} [entry]
 * @property {string} [problem] Why its spec cannot be read. The members below are then absent.
 * @property {number} tools
 * @property {number} enabled
 * @property {number} enabled_writes
 * @property {string} health
 * @property {string | null} checked_at
 * @property {number} repairs
 * @property {"none" | "saved" | "missing"} session
 * @property {boolean} [unsaved]
 */

/**
 * @typedef {object} Site
 * @property {Summary} summary
 * @property {string} revision Names the state that this document shows.
 * @property {Tool[]} tools
 * @property {string[]} edited The tools that have unsaved edits.
 * @property {string[]} edits The unsaved edits, oldest first.
 * @property {boolean} outdated The file has changed since it was loaded.
 * @property {string[]} dropped Edits that no longer fitted after a reload.
 * @property {{sentence: string, goal: string | null}[]} gaps
 * @property {{request: string, reason: string}[]} unused The requests that gave no tool.
 * @property {string | null} closed A page that asked the capture for a login.
 */

/**
 * @typedef {object} Tool
 * @property {string} name
 * @property {"on" | "off" | "draft" | "unapproved"} state
 * @property {"read" | "write"} effect
 * @property {"proved" | "observed" | "failed"} proof
 * @property {string} proof_reason
 * @property {string} description
 * @property {string | null} caution
 * @property {string[]} warnings
 * @property {Param[]} params
 * @property {{name: string, returned: boolean, example: unknown}[]} fields
 * @property {unknown} definition
 * @property {string[]} request
 * @property {string | null} step
 * @property {unknown} sample
 * @property {Record<string, unknown>} example
 * @property {Health | null} health
 * @property {boolean} vanished
 * @property {{drift: string, notes: string[], diff: string} | null} repair
 * @property {Proposal | null} draft Its proof and its whole text, while it is an agent's draft.
 * @property {Proposal | null} change What an agent would make of it.
 * @property {string[]} mentioned_by
 */

/**
 * @typedef {object} Proposal
 * @property {Tool["proof"]} verdict
 * @property {string} reason
 * @property {string[]} tests
 * @property {string[]} notes
 * @property {string | null} caution
 * @property {string} diff
 */

/** @typedef {{status: string, reason?: string, suggestion?: string, checked_at: string}} Health */

/**
 * @typedef {object} Param
 * @property {string} name
 * @property {"string" | "integer" | "number" | "boolean" | "list"} type
 * @property {string} description
 * @property {boolean} required
 * @property {boolean} offered
 * @property {string} summary
 * @property {unknown[]} choices
 * @property {Narrowing} narrow
 * @property {unknown} fallback What is sent when none is given, or null.
 */

/**
 * @typedef {object} Narrowing
 * @property {unknown} [fixed]
 * @property {boolean} [hidden]
 * @property {unknown} [default]
 * @property {number} [minimum]
 * @property {number} [maximum]
 * @property {unknown[]} [enum]
 */

/** @typedef {{edit: string, tool: string} & Record<string, unknown>} Edit */

/**
 * @typedef {object} Result
 * @property {unknown} [data]
 * @property {number} [total]
 * @property {string} [next_cursor]
 * @property {string} [truncated]
 * @property {{code: string, message: string}[]} [notes]
 * @property {Fault} [error]
 */

/**
 * @typedef {object} Job
 * @property {number} id
 * @property {"add" | "login" | "check" | "refresh" | "send"} kind
 * @property {string} title
 * @property {string | null} site
 * @property {string | null} url
 * @property {string | null} ticket What the page that asked for a send calls it.
 * @property {string} started_at
 * @property {number} seconds
 * @property {string[]} lines The latest reports.
 * @property {string[]} notes
 * @property {boolean} running
 * @property {boolean} stopping
 * @property {boolean} waiting The person has yet to say that they are logged in.
 * @property {boolean} dismissed
 * @property {Outcome | null} outcome
 * @property {Fault | null} error
 */

/**
 * @typedef {{kind: "added", site: string, tools: number, enabled: number, gaps: number, closed: string | null}
 *   | {kind: "logged_in", sites: string[]}
 *   | {kind: "checked", tools: Row[]}
 *   | {kind: "refreshed", tools: Row[]}
 *   | {kind: "sent", arguments: Record<string, unknown>, result: Result}} Outcome
 */

/** @typedef {{name: string, status: string, reason: string}} Row */

/** @typedef {{backup: number, made_at: string, before: string}} Backup */

export {};
