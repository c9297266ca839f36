// What a site's tools are known to lack.

/** @import { Site } from "./types.js" */

import { show } from "./dialog.js";
import { button, h, notice, prose } from "./dom.js";
import { logIn } from "./login.js";
import { table } from "./table.js";
import { explore } from "./upkeep.js";
import { inPageWords } from "./wording.js";

/** @param {Site} site */
export function showGaps({ summary, gaps, unused }) {
  const exploring = (/** @type {string} */ goal) => () => (close(), explore(summary.id, goal));
  const rows = gaps.map(({ sentence, goal }) =>
    h(
      "li",
      { class: "heading" },
      h("span", {}, prose(inPageWords(sentence))),
      goal && button("Explore for it…", exploring(goal), { class: "quiet" }),
    ),
  );
  const requests = unused.map(({ request, reason }) => ({ request, why: inPageWords(reason) }));
  const details = h(
    "details",
    { class: "values unused", open: !gaps.length },
    h("summary", {}, "Requests of the first capture that gave no tool"),
    table(requests),
  );
  const contents = [
    h("p", { class: "muted" }, gaps.length ? WAYS_OUT : NONE),
    h("ul", { class: "plain-list" }, rows),
    ...(unused.length ? [details] : []),
  ];
  const further = button("Explore further…", exploring(""), { class: "primary" });
  const close = show(`Gaps of ${summary.id}`, contents, further);
}

/**
 * Offers a login where the tools or the capture have lacked one.
 * @param {Site} site
 */
export function loginOffer({ summary, closed }) {
  const isWalled = closed && summary.session === "none";
  const said =
    (summary.session === "missing" && "This site was captured logged in, and has no session.") ||
    (isWalled && `A login would open more: ${new URL(closed).pathname} asks for one.`);
  const offer = button("Log in…", () => logIn({ site: summary.id }), { id: "offered-login" });
  return said && notice("warn", h("p", {}, said), offer);
}

const WAYS_OUT = "Explore further for what is missing, or ask your agent to draft a tool for it.";
const NONE = "No gap is known. The site may still have parts that the capture never saw.";
