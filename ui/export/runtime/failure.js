// Why a call gave no data, with the codes that wma gives.

/** @type {Record<string, string>} */
const SUGGESTIONS = {
  not_found: "Check the id against a listing or a search.",
  login_required: "The user logs in to the site in this browser.",
  blocked: "The site does not allow this request. Open its page to see why.",
  rate_limited: "Wait before calling again.",
  drifted: "The site may have changed. The user runs `wma refresh`, and exports it again.",
  rejected: "Correct the arguments and call again.",
  outcome_unknown:
    "Do not send it again yet. Give the site time to finish, then read it. Only if the change is not there, call again.",
};

export class Failure extends Error {
  /**
   * @param {string} code
   * @param {string} message
   * @param {string} [suggestion]
   */
  constructor(code, message, suggestion) {
    super(message);
    this.code = code;
    this.suggestion = suggestion ?? SUGGESTIONS[code] ?? "Check the arguments, or try again later.";
    /** @type {number | undefined} */
    this.retryAfter = undefined;
    /** @type {number | undefined} The HTTP status that said so. */
    this.status = undefined;
  }

  /** Whether the site turned the visitor away, whatever was asked for. */
  get isBarrier() {
    return this.code === "blocked" || this.code === "login_required";
  }
}

/** @type {(message: string, suggestion: string) => Failure} */
export const invalid = (message, suggestion) =>
  new Failure("invalid_arguments", message, suggestion);

export const unreadable = () =>
  new Failure("drifted", "The answer does not have the shape that this tool reads.");

/** @type {(message: string, seconds: number) => Failure} */
export function paused(message, seconds) {
  const failure = new Failure("rate_limited", message, `Wait ${seconds} s, then try again.`);
  failure.retryAfter = seconds * 1000;
  return failure;
}

/**
 * Throws a failure, if there is one.
 * @param {Failure | undefined} failure
 */
export function raise(failure) {
  if (failure) throw failure;
}
