// wma's advice names commands and options. This puts it in terms of what the page has.

/**
 * Only for wma's own sentences, never for a site's or an agent's text.
 * @param {string} text
 */
export function inPageWords(text) {
  return REWORDINGS.reduce((said, [pattern, words]) => said.replace(pattern, words), text);
}

/**
 * What happened, and what to do next.
 * @param {{message: string, suggestion: string}} fault
 */
export function advice({ message, suggestion }) {
  return inPageWords(`${message} ${suggestion}`);
}

/** @type {[RegExp, string][]} In order: whole sentences, and then what they may have left. */
const REWORDINGS = [
  [/Choose another(?: name)? with --id, .*/, "Type another Id, or remove the site that has it."],
  [/Give the API's URL with --entry\./, "Type the API's URL as the Address."],
  [/open it with --allow-local (\S+)/, "start the dashboard with `wma ui --allow-local $1`."],
  [/Add --allow-local (\S+) to `wma call`.*/, "Remove the site, and import it with the Address $1"],
  [/; --max-pages \d+ goes on/, ""],
  [/Fetch its entry to begin\./, "Explore it for a goal."],

  [/(Or|a program): Log in by hand with `wma login .*/, "$1, log in another way."],
  [/Log in by hand with `wma login .*/, "Log in another way, or import a HAR file."],
  [/Log in with `wma login URL --username NAME`.*/, "Log in another way, or import a HAR file."],
  [/Log in again, and press Enter once .*/, "Try again, or log in another way."],
  [/Answer its prompt in: wma .*/, "Log in with an API key, in the header Authorization."],
  [/Add --username NAME\./, "Type the user name too."],
  [/give --from-chrome=FOLDER\./, "type its path under Chrome's folder."],
  [/Run `wma login [^`]*`, then capture again\./, "Log in, then explore again."],
  [/To store it, run: wma login .*/, "Choose Log in on the site's page to store it."],
  [/(?:The user runs|To log in, the user runs|Run): wma login .*?(?= To refresh |$)/, "Log in."],
  [/the user runs: wma login .*?(?= To refresh |$)/, "log in again."],
  [/(Log in(?: again)?) with `wma login`/, "$1"],

  [/(?:the user runs|run): wma refresh \S+/, "choose Refresh."],
  [/(?:the user runs|run): wma disable \S+ \w+\.?/, "switch it off and save."],
  [/The user removes it with: wma disable \S+ \w+\./, "Switch it off."],
  [/(?:the user runs|they run): wma enable \S+ \w+/, "choose Approve."],
  [/See them with: wma restore .*/, "Open Backups again."],
  [/Run `wma refresh`/, "Refresh"],
  [/give its HAR file to `wma import`/, "drop its HAR file here"],
  [/Otherwise run `wma remove \S+`/, "Otherwise remove it"],
  [/`wma login`/g, "Log in"],
];
