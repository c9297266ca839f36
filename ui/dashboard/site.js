// A site's page: its tools on one side, and the chosen one on the other.

/** @import { Fault, Tool } from "./types.js" */

import { asFault, ask } from "./api.js";
import { showClients } from "./clients.js";
import { isOpen } from "./dialog.js";
import {
  button,
  byId,
  count,
  faultNotice,
  fill,
  h,
  notice,
  prose,
  textInput,
  toast,
} from "./dom.js";
import { Draft } from "./draft.js";
import { describe, remove, rename, report, toggle, toggleButton } from "./edits.js";
import { loginOffer, showGaps } from "./gaps.js";
import { condition, label, spelt } from "./labels.js";
import { logIn, logOut } from "./login.js";
import { facts } from "./sites.js";
import { toolPane } from "./tool.js";
import { Trial } from "./trial.js";
import { check, explore, refresh, removeSite, showBackups } from "./upkeep.js";
import { advice } from "./wording.js";

/**
 * @param {string} id
 * @returns {Promise<import("./main.js").Page>}
 */
export async function sitePage(id) {
  const draft = new Draft(await ask(`sites/${id}`), draw);
  const head = h("div", { class: "site-head" });
  const banner = h("div", { class: "banner" });
  const list = h("ul", { "aria-label": "Tools" });
  const pane = h("section", { class: "pane", "aria-label": "The chosen tool" });
  const filter = textInput({ id: "filter", placeholder: "Filter", "aria-label": "Filter tools" });
  const side = h("nav", { class: "tools" }, h("div", { class: "filter" }, filter), list);
  const element = h("div", { class: "site" }, head, banner, side, pane);
  /** @type {Map<string, Trial>} */
  const trials = new Map();
  // A position, so that the choice outlives a rename.
  let chosen = 0;
  /** @type {Fault | undefined} */
  let unsaved;
  /** @type {Fault | undefined} Why the file cannot be read now. */
  let unreadable;
  /** A tool that the address names, and that this page has yet to hear of. */
  let awaited = "";

  /** @returns {Tool | undefined} */
  const tool = () => draft.site.tools[chosen];
  const shown = () => {
    const words = filter.value.toLowerCase().split(/\s+/);
    const matches = (/** @type {Tool} */ t) => {
      const text = `${t.name} ${t.description}`.toLowerCase();
      const health = [condition(t), t.health?.status ?? "unchecked"];
      const marks = [t.state, t.effect, t.proof, ...health, t.change && "change"];
      const labels = marks.flatMap((mark) => (mark ? [mark, ...spelt(mark).split(" ")] : []));
      return words.every((w) => labels.includes(w) || (!COMMON.includes(w) && text.includes(w)));
    };
    return draft.site.tools.filter(matches);
  };

  function draw() {
    const arrived = draft.site.tools.findIndex((each) => each.name === awaited);
    if (arrived >= 0) [chosen, awaited] = [arrived, ""];
    chosen = Math.max(0, Math.min(chosen, draft.site.tools.length - 1));
    const name = tool()?.name;
    if (element.isConnected && element.classList.contains("opened")) {
      history.replaceState(null, "", name ? `#/site/${id}/${name}` : `#/site/${id}`);
      element.classList.toggle("opened", Boolean(name));
    }
    drawHead();
    drawList();
    drawPane();
  }

  function drawHead() {
    const { summary, edits, outdated } = draft.site;
    const isClean = String(edits.length === 0);
    const saving = edits.length ? `Save ${count(edits.length, "edit")}` : "Saved";
    const actions = [
      button("Connect a client", () => showClients(draft), { id: "connect" }),
      button("Undo", undo, { id: "undo", "aria-disabled": isClean, title: edits.at(-1) ?? "" }),
      button(saving, save, { id: "save", class: "primary", "aria-disabled": isClean }),
    ];
    const entry = h("h1", { class: "address", title: summary.spec }, summary.entry);
    const about = h("div", { class: "about" }, entry, h("p", { class: "badges" }, facts(summary)));
    fill(head, about, h("div", { class: "actions" }, actions), upkeep());
    const failed = unsaved && advice(unsaved);
    const notSaved = unsaved?.code === "changed_on_disk" ? CONFLICT : failed;
    const trouble = notSaved ?? (outdated && OUTDATED);
    const conflict = edits.length > 0 && trouble && choice(trouble);
    fill(
      banner,
      unreadable ? faultNotice(unreadable) : conflict,
      dropped(),
      loginOffer(draft.site),
      waiting(),
    );
  }

  function upkeep() {
    const { summary, gaps, edits } = draft.site;
    const leave = (/** @type {boolean} */ isGone) => isGone && (location.hash = "#/");
    const isIn = summary.session === "saved";
    /** @type {[string, string, string, () => unknown][]} */
    const actions = [
      [
        "check",
        "Check",
        "Call each tool that is on, and see whether it still works",
        () => check(id),
      ],
      [
        "refresh",
        "Refresh",
        "Explore again, and look for repairs and new tools",
        () => refresh(id),
      ],
      ["explore", "Explore further…", "Find tools for another goal", () => explore(id)],
      ["gaps", `Gaps (${gaps.length})`, "What the tools lack", () => showGaps(draft.site)],
      ["login", isIn ? "Log in again…" : "Log in…", "", () => logIn({ site: id })],
      ["logout", isIn ? "Log out…" : "", "", () => logOut(id).then(wake)],
      ["backups", "Backups…", "Go back to an earlier spec", () => showBackups(id, wake)],
      ["remove", "Remove…", "", () => removeSite(summary, edits.length).then(leave)],
    ];
    const buttons = actions.map(
      ([id, text, title, act]) =>
        text && button(text, act, { id, class: "quiet", title: title || false }),
    );
    return h("div", { class: "upkeep", role: "group", "aria-label": "The whole site" }, buttons);
  }

  /** What waits for the person's word, with the way to the next of it. */
  function waiting() {
    const { tools } = draft.site;
    const kinds = /** @type {const} */ (["draft", "change", "repair"]);
    const counts = kinds.map((kind) => ({ kind, number: tools.filter((t) => t[kind]).length }));
    const said = counts.filter((c) => c.number).map((c) => count(c.number, c.kind));
    const inTurn = [...tools.slice(chosen + 1), ...tools.slice(0, chosen + 1)];
    const next = inTurn.find((t) => kinds.some((kind) => t[kind]));
    if (!next) return false;
    const href = `#/site/${id}/${next.name}`;
    const link =
      next !== tool() && h("a", { class: "button", id: "next-waiting", href }, "Review the next");
    return notice("plain", h("p", {}, `Waiting for your word: ${said.join(", ")}.`), link);
  }

  async function wake() {
    const before = unreadable?.message;
    const fault = await draft.keepUp(() => !isOpen()).then(() => undefined, asFault);
    // A server that has ended is announced for every page.
    unreadable = fault?.code === "gone" ? undefined : fault;
    if (unreadable?.message !== before) drawHead();
  }

  /** @param {string} said */
  function choice(said) {
    const actions = [
      button("Reload, and keep my edits", () => reload("reload"), { id: "reload" }),
      button("Discard my edits", () => reload("discard"), { id: "discard" }),
    ];
    return notice("bad", h("p", {}, prose(said)), actions);
  }

  function dropped() {
    return draft.site.dropped.map((sentence) => notice("warn", h("p", {}, prose(sentence))));
  }

  function drawList() {
    const rows = shown().map(row);
    const none = draft.site.tools.length ? "No tool matches." : "No tools.";
    fill(list, rows, !rows.length && h("li", { class: "muted none" }, none));
  }

  /** @param {Tool} each */
  function row(each) {
    const index = draft.site.tools.indexOf(each);
    const isChosen = index === chosen;
    const link = h(
      "a",
      {
        id: `tool-${index}`,
        href: `#/site/${id}/${each.name}`,
        "aria-current": isChosen && "true",
        tabindex: isChosen ? 0 : -1,
      },
      h(
        "span",
        { class: "name" },
        each.name.split(/(?<=_)/).flatMap((part) => [part, h("wbr")]),
      ),
      draft.site.edited.includes(each.name) && h("span", { class: "dot", title: "Edited" }),
      h("span", { class: "badges" }, marks(each)),
    );
    const control = toggleButton(draft, each, `switch-${index}`);
    control.tabIndex = -1;
    control.addEventListener("mousedown", (event) => event.preventDefault());
    return h("li", { class: each.state }, control, link);
  }

  function drawPane() {
    const now = tool();
    if (!now) return fill(pane, h("p", { class: "muted" }, "This site has no tools."));
    // A result stays with its tool through a rename, and passes to no other request.
    const key = JSON.stringify([chosen, now.request]);
    const trial = trials.get(key) ?? new Trial(draft, now);
    trials.set(key, trial);
    fill(pane, toolPane(draft, now, trial));
  }

  /** @param {Tool | undefined} next */
  function choose(next) {
    if (!next) return;
    if (next !== tool()) awaited = "";
    chosen = draft.site.tools.indexOf(next);
    draw();
    pane.scrollTop = 0;
    document.getElementById(`tool-${chosen}`)?.focus();
  }

  /** @param {number} step */
  function move(step) {
    const tools = shown();
    choose(tools[Math.max(0, tools.findIndex((each) => each === tool()) + step)]);
  }

  async function undo() {
    const last = draft.site.edits.at(-1);
    if (last) await draft.change("undo").then(() => toast(`Undone: ${last}`), report);
  }

  async function save() {
    unsaved = await draft.change("save").then(() => undefined, asFault);
    drawHead();
    if (unsaved) document.getElementById("reload")?.focus();
    else toast("Saved. A running `wma serve` picks this up.");
  }

  /** @param {"reload" | "discard"} how */
  async function reload(how) {
    unsaved = await draft.change(how).then(() => undefined, asFault);
    drawHead();
    byId("save").focus();
  }

  /** @param {(draft: Draft, tool: Tool) => unknown} action */
  const onTool = (action) => () => {
    const now = tool();
    return now && action(draft, now);
  };

  filter.addEventListener("input", drawList);
  side.addEventListener("keydown", (event) => {
    const fromFilter = { Enter: () => choose(shown()[0]), ArrowDown: () => choose(shown()[0]) };
    const fromList = { ArrowDown: () => move(1), ArrowUp: () => move(-1), " ": onTool(toggle) };
    /** @type {Record<string, () => unknown>} */
    const actions = {
      ...(event.target === filter ? fromFilter : fromList),
      Escape: () => ((filter.value = ""), choose(tool())),
    };
    if (!actions[event.key]) return;
    event.preventDefault();
    actions[event.key]();
  });

  return {
    element,
    keys: {
      j: () => move(1),
      k: () => move(-1),
      t: () => document.getElementById("try")?.click(),
      r: onTool(rename),
      d: onTool(describe),
      D: onTool(remove),
      Delete: onTool(remove),
      "/": () => (filter.focus(), filter.select()),
      u: undo,
      s: save,
      c: () => showClients(draft),
      g: () => showGaps(draft.site),
    },
    go(name) {
      element.classList.toggle("opened", Boolean(name));
      const named = draft.site.tools.find((each) => each.name === name);
      awaited = named ? "" : name;
      choose(named ?? tool());
      if (!tool()) draw();
    },
    wake,
    isLive: true,
  };
}

/**
 * A write, a draft and an agent's change are always marked. Beside that, a row has room for what matters most.
 * @param {Tool} tool
 */
function marks(tool) {
  const [isWrite, health] = [tool.effect === "write", condition(tool)];
  const trouble = tool.state === "unapproved" ? tool.state : health !== "ok" && health;
  const agents = tool.draft ? "draft" : tool.change && "change";
  const word = trouble || (!isWrite && !agents && tool.proof);
  return [word, agents, isWrite && "write"].map((each) => each && label(each));
}

/** As text, these would match nearly every tool. */
const COMMON = ["on", "off", "read", "write"];
const OUTDATED = "The spec has changed on disk, and this page still shows it as it was.";
const CONFLICT = "The spec has changed on disk since it was loaded, so nothing was saved.";
