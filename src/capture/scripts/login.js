// What a page offers and says to someone who wants to log in.

/* exported loginView */
/* global describe, everywhere, finishAnimations, isVisible, nameOf, textOf */

const LOG_IN =
  /\b(log|sign)[ _-]?(in|on)\b|anmeld|einloggen|connexion|connecter|iniciar sesi|acceder|accedi|entrar|inloggen|logga in|zaloguj|вход|войти|ログイン|サインイン|登录|登入|로그인/i;
const LOG_OUT = /\b(log|sign)[ _-]?(out|off)\b|abmelden|déconne|cerrar sesi|выйти|ログアウト|退出/i;
const NOT_A_LOGIN =
  /sign[ _-]?up|regist|create|subscribe|newsletter|forgot|reset|search|cancel|close|show|hide/i;
const ELSEWHERE =
  /google|github|gitlab|facebook|apple|microsoft|twitter|openid|oauth|saml|sso|passkey|link/i;
const USER = /user|login|e-?mail|account|identifi|benutzer/i;
const CODE = /otp|2fa|two.?factor|one.?time|verification|authenticator|passcode|security code/i;
const GO_ON = /^(next|continue|submit|ok|go|weiter|suivant|siguiente)\b/i;
const CONTROLS =
  "a[href], button, summary, input[type=submit], input[type=button], input[type=image], " +
  "[role=button], [role=menuitem], [role=tab], [role=link]";

function loginView() {
  finishAnimations();
  const fields = /** @type {HTMLInputElement[]} */ (everywhere("input")).filter(
    (field) => isVisible(field) && !field.disabled && !field.closest("[aria-hidden=true]"),
  );
  const texts = fields.filter(({ type }) => ["text", "email", "tel", "number"].includes(type));
  const asksCode = (/** @type {HTMLInputElement} */ field) => CODE.test(hintsOf(field));
  const passwords = fields.filter((field) => field.type === "password");
  const password = passwords
    .filter((field) => isLoginPassword(field, passwords) && !asksCode(field))
    .sort((a, b) => Number(namesLogin(b)) - Number(namesLogin(a)))
    .at(0);
  const user = password ? userBefore(password, texts) : texts.find(isFirstStep);
  const last = password ?? user;
  const submit = last && submitFor(last);
  const controls = everywhere(CONTROLS);
  return {
    user: user && !user.readOnly ? describe(user) : null,
    userIsFilled: Boolean(user?.value),
    password: password ? describe(password) : null,
    submit: submit ? describe(submit) : null,
    openers: openers(controls).map(describe),
    links: controls.flatMap(loginLink),
    complaint: complaint(),
    asksCode: [...texts, ...passwords].some(asksCode),
    hasCaptcha: everywhere("[class*=captcha i], [src*=captcha i], .cf-turnstile").some(
      (element) => isVisible(element) && !element.closest(".grecaptcha-badge"),
    ),
    offersLogout: controls.some((e) => LOG_OUT.test(`${e.textContent} ${e.getAttribute("href")}`)),
  };
}

/** @param {HTMLInputElement} field */
function hintsOf(field) {
  return [field.name, field.id, field.autocomplete, nameOf(field)].join(" ");
}

/**
 * The form around a field, or else the smallest part of the page that also holds a button.
 * @param {Element} field
 */
function formOf(field) {
  let at = field.parentElement;
  while (at?.parentElement && !at.querySelector("button:not([aria-label]), [type=submit]")) {
    at = at.parentElement;
  }
  return field.closest("form") ?? at ?? document.body;
}

/** @param {HTMLInputElement} field */
function namesLogin(field) {
  const form = formOf(field);
  const submit = submitFor(field);
  const names = [form.getAttribute("action"), form.getAttribute("id"), submit && nameOf(submit)];
  return LOG_IN.test(names.join(" "));
}

/**
 * Filling a form that makes an account, or changes a password, would be a write.
 * @param {HTMLInputElement} field
 * @param {HTMLInputElement[]} all
 */
function isLoginPassword(field, all) {
  const form = formOf(field);
  const submit = submitFor(field);
  const label = submit ? nameOf(submit) : "";
  const isAlone = all.filter((other) => form.contains(other)).length === 1;
  const isNew = field.autocomplete === "new-password" || /sign.?up|regist|create|join/i.test(label);
  return isAlone && (!isNew || LOG_IN.test(label));
}

/**
 * @param {HTMLInputElement} password
 * @param {HTMLInputElement[]} texts
 */
function userBefore(password, texts) {
  const form = formOf(password);
  const before = texts.filter(
    (field) =>
      field.compareDocumentPosition(password) & Node.DOCUMENT_POSITION_FOLLOWING &&
      (form.contains(field) || (!password.form && !field.form && USER.test(hintsOf(field)))),
  );
  return before.findLast((field) => USER.test(hintsOf(field))) ?? before.at(-1);
}

/**
 * Whether a field asks who is logging in, with the password still to come.
 * @param {HTMLInputElement} field
 */
function isFirstStep(field) {
  const submit = submitFor(field);
  const label = submit ? nameOf(submit) : "";
  const page = [location.pathname, document.title, document.querySelector("h1, h2")?.textContent];
  const goesOn = namesLogin(field) || (GO_ON.test(label) && LOG_IN.test(page.join(" ")));
  const isAlone = !formOf(field).querySelector("textarea");
  return goesOn && isAlone && !NOT_A_LOGIN.test(label) && USER.test(field.type + hintsOf(field));
}

/** @param {HTMLInputElement} field */
function submitFor(field) {
  const buttons = [...formOf(field).querySelectorAll("button, input, [role=button]")].filter(
    (button) => button.matches(CONTROLS) && isVisible(button) && !ELSEWHERE.test(nameOf(button)),
  );
  const sends = buttons.filter((button) => Reflect.get(button, "type") === "submit");
  const says = (/** @type {RegExp} */ words) => (/** @type {Element} */ b) => words.test(nameOf(b));
  return (
    sends.find(says(LOG_IN)) ??
    (field.form ? sends.at(0) : undefined) ??
    buttons.find(says(LOG_IN)) ??
    buttons.find(says(GO_ON)) ??
    sends.at(-1)
  );
}

/**
 * Controls that may bring up the login form, the likeliest first.
 * @param {Element[]} controls
 */
function openers(controls) {
  const shown = controls.filter((control) => isVisible(control) && nameOf(control).length < 40);
  const hints = (/** @type {Element} */ control) =>
    [nameOf(control), control.id, control.getAttribute("data-testid")].join(" ");
  const direct = shown.filter((c) => LOG_IN.test(hints(c)) && !ELSEWHERE.test(nameOf(c)));
  const menus = shown.filter(
    (control) => !control.matches("a[href]") && /account|profile|user|menu/i.test(nameOf(control)),
  );
  // A form may first ask how one wants to log in.
  const ways = /** @type {HTMLInputElement[]} */ (everywhere("form input[type=radio]")).filter(
    (way) => isVisible(way) && !way.checked && namesLogin(way) && !ELSEWHERE.test(nameOf(way)),
  );
  return [...ways, ...direct, ...menus.filter((menu) => !NOT_A_LOGIN.test(nameOf(menu)))].slice(
    0,
    8,
  );
}

/**
 * The address of a link to the site's login page, which may be in a closed menu.
 * @param {Element} control
 */
function loginLink(control) {
  if (!(control instanceof HTMLAnchorElement) || control.origin !== location.origin) return [];
  const hints = `${control.textContent} ${control.pathname}`;
  return LOG_IN.test(hints) && !ELSEWHERE.test(hints) ? [control.href] : [];
}

function complaint() {
  const notes = everywhere(
    "[role=alert], [class*=error i], [class*=danger i], [class*=invalid i], [id*=error i]",
  );
  const texts = notes.filter((note) => isVisible(note) && !note.querySelector("input")).map(textOf);
  return texts.find((text) => text.length > 3 && text.length < 400) ?? "";
}
