// Whether a page refuses a write.

/** @import { Form } from "./forms.js" */
/** @import { Notes } from "./notes.js" */
/** @import { Sent } from "./refusal.js" */
/** @import { Answer } from "./types.js" */
import { textOf } from "./dom.js";
import { formSending } from "./forms.js";
import { notesOf, notesSince, quotes, withField } from "./notes.js";
import { atLogin, CREATED, doubted, rejected, unknownOutcome, wasSent } from "./refusal.js";
import { byteLength, squeeze } from "./text.js";
import { isBrief, wallIn } from "./walls.js";

/**
 * What a page with a success status says of a write that it accepted. A refusal is thrown.
 * @type {(root: Element, answer: Answer, sent: Sent) => string}
 */
export function saidByPage(root, { url, status, redirected }, sent) {
  const news = notesSince(notesOf(root), sent.earlier);
  if (status === CREATED) return news.good.join(" ");
  const again = formSending(root, url, sent.url, sent.fields);
  // A form that goes elsewhere is the next step, or edits the record that was just made.
  const same = again?.action.pathname === sent.url.pathname ? again : undefined;
  const said = same && refusalInForm(same, news, redirected, sent);
  if (said) throw news.good.length ? doubted(said) : rejected(said);
  const wall = isBrief(root) ? wallIn(root, url) : undefined;
  if (wall?.code === "login_required") throw atLogin(wall, url, sent);
  if (wall?.code === "blocked" && !redirected) throw wall;
  const { good, bad, marked } = notesSince(news, sent.later);
  // A banner also stays if the address asks for it, or the page is there to show it.
  const allStand = news.bad.length && !bad.length && !good.length;
  if (allStand && (url.search || fillsPage(news.bad, root))) throw doubted(quotes(news.bad));
  if (bad.length && !good.length) {
    const isAboutIt = redirected ? sent.later : (same && sent.earlier) || fillsPage(bad, root);
    const isRefused = isAboutIt && !showsRecord(news.texts, bad, sent);
    throw isRefused ? rejected(quotes(bad)) : doubted(quotes(bad));
  }
  // Only now, since a page that shows its errors often has "Error" in its title too.
  if (wall) throw unknownOutcome(wall.message);
  if (again && !good.length && !redirected) {
    if (marked.length) throw doubted(quotes(marked));
    const hasNews = news.texts.length && sent.earlier;
    const what = hasNews ? `the new text ${quotes(news.texts)}` : "no word of success or error";
    const filled = `The site showed the filled form again, with ${what}.`;
    if (again.typed.some(Boolean)) throw unknownOutcome(filled);
  }
  return [...good, ...bad].join(" ");
}

/**
 * The site's words, if the form has come back to be corrected.
 * @type {(form: Form, notes: Notes, redirected: boolean, sent: Sent) => string}
 */
function refusalInForm(form, notes, redirected, sent) {
  const holdsOurs = form.typed.some((value) => wasSent(sent, value));
  const isReturned = holdsOurs && sent.earlier && !redirected && !notes.good.length;
  const remarks = notes.remarks.filter(({ field, text, isMarked }) => {
    if (!form.names.includes(field)) return false;
    if (isMarked) return holdsOurs || sent.earlier;
    // Text that repeats an argument may be a preview of it.
    return isReturned && !sent.values.some((one) => byteLength(one) > 2 && text.includes(one));
  });
  if (remarks.length) return quotes(remarks.map(withField));
  return isReturned ? quotes([...notes.bad, ...notes.marked]) : "";
}

/**
 * Whether a page has little else to say.
 * @type {(banners: string[], root: Element) => boolean}
 */
const fillsPage = (banners, root) => 2 * byteLength(banners.join("")) > byteLength(textOf(root));

/**
 * Whether the page has gained the longest argument, other than in an error.
 * @type {(texts: string[], banners: string[], sent: Sent) => boolean}
 */
function showsRecord(texts, banners, { values }) {
  const bySize = values.map(squeeze).sort((a, b) => byteLength(a) - byteLength(b));
  const longest = bySize.at(-1) ?? "";
  const others = texts.filter((text) => !banners.some((banner) => banner.includes(text)));
  return byteLength(longest) > 2 && others.some((text) => text.includes(longest));
}
