//! Recognizing a page that stands in front of the content: a bot check, a paywall, a login or a
//! request for consent.

use std::sync::LazyLock;

use regex::Regex;
use scraper::{ElementRef, Html};
use url::Url;

use super::walls::{SLIGHT_TEXT, headings, pattern, source};
use super::{Response, consent, dom};
use crate::outcome::failure::{Code, Failure};
use crate::text::words::{listed, mentions};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Barrier {
    BotCheck,
    Paywall,
    Login,
    Consent,
}

impl Barrier {
    /// What a response's head says, whatever its body is.
    pub fn announced(response: &Response<'_>) -> Option<Self> {
        let challenges = |name| matches!(response.header(name), Some("challenge" | "captcha"));
        let names = ["cf-mitigated", "x-amzn-waf-action", "x-vercel-mitigated"];
        let bot_check = names.into_iter().any(challenges).then_some(Self::BotCheck);
        bot_check.or((response.status == 402).then_some(Self::Paywall))
    }

    pub fn in_page(document: &Html, url: &Url) -> Option<Self> {
        let root = document.root_element();
        let page = Page {
            root,
            headings: headings(document),
            text: dom::text(root),
        };
        if page.checks_for_bots() {
            Some(Self::BotCheck)
        } else if page.asks_to_pay() {
            Some(Self::Paywall)
        } else if page.asks_to_log_in(url) {
            Some(Self::Login)
        } else {
            consent::is_wall(document, url).then_some(Self::Consent)
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::BotCheck => "a bot check",
            Self::Paywall => "a paywall",
            Self::Login => "a login page",
            Self::Consent => "a page that asks for consent",
        }
    }

    /// Whether a call failed at this barrier.
    pub fn caused(self, failure: &Failure) -> bool {
        failure.message == Failure::from(self).message
    }
}

impl From<Barrier> for Failure {
    fn from(barrier: Barrier) -> Self {
        let message = format!("The site answered with {}.", barrier.name());
        let suggestion = match barrier {
            Barrier::Login => return super::walls::failure(Code::LoginRequired, message),
            Barrier::BotCheck => {
                "wma does not pass bot checks. Use the site's own API, or ask its owner to allow wma."
            }
            Barrier::Consent => {
                "wma only declines, and this page has no way to. The user can answer it in the window of `wma login`."
            }
            Barrier::Paywall => {
                "If the user has a subscription, they can hand it over with `wma login`."
            }
        };
        Self::new(Code::Blocked, message, suggestion)
    }
}

/// The patterns by which a barrier is known, by name, for an exported script to share.
pub fn signs() -> [(&'static str, String); 9] {
    [
        ("consent", consent::SUBJECT_WORDS.to_owned()),
        ("check_script", source(&CHECK_SCRIPT)),
        ("asides", ASIDES.to_owned()),
        ("check_heading", source(&CHECK_HEADING)),
        ("check_text", source(&CHECK_TEXT)),
        ("check_widget", WIDGETS.join("|")),
        ("pay", source(&PAY)),
        ("login", source(&LOGIN)),
        ("login_demand", source(&LOGIN_DEMAND)),
    ]
}

struct Page<'a> {
    root: ElementRef<'a>,
    headings: Vec<String>,
    text: String,
}

impl Page<'_> {
    fn checks_for_bots(&self) -> bool {
        if self.text.len() > BRIEF_TEXT {
            return false;
        }
        // A contact or login form may have a captcha too, but it asks for something else as well.
        let fields = dom::tagged(self.root, &["input", "textarea"]);
        let asks_more = fields
            .filter(|e| !names_a_challenge(*e) && !dom::unseen(*e))
            .any(|field| {
                dom::tag(field) == "textarea"
                    || matches!(field.attr("type"), Some("password" | "email"))
            });
        let is_bare = self.text.len() < 2 * SLIGHT_TEXT && !asks_more;
        let widgets = &["div", "form", "iframe", "img", "input"];
        // A site may keep an empty place for one on every page. Its page then has other ways on.
        let is_linked = dom::tagged(self.root, &["a"]).nth(FEWEST_LINKS).is_some();
        let is_empty =
            |e: ElementRef<'_>| dom::tag(e) == "div" && e.child_elements().next().is_none();
        let is_page = is_linked
            || self.text.is_empty()
            || dom::tagged(self.root, &["main", "table"]).any(|e| dom::text(e).len() > 80);
        let stands = |e: ElementRef<'_>| {
            let is_unseen = std::iter::once(e)
                .chain(dom::ancestors(e))
                .any(dom::is_hidden);
            !is_unseen
                && e.attr("type") != Some("hidden")
                && e.attr("data-size") != Some("invisible")
                && (!is_empty(e) || !is_page || !is_linked && e.attr("data-sitekey").is_some())
        };
        let has_widget =
            || dom::tagged(self.root, widgets).any(|e| names_a_challenge(e) && stands(e));
        let has_script = || {
            let scripts = dom::tagged(self.root, &["script"]);
            let mut own = scripts.map(|script| String::from_iter(script.text()));
            !is_linked && own.any(|code| CHECK_SCRIPT.is_match(&code))
        };
        self.headings
            .iter()
            .any(|heading| CHECK_HEADING.is_match(heading))
            || (is_bare && (CHECK_TEXT.is_match(&self.text) || has_widget() || has_script()))
    }

    /// One prompt, set apart from the text. A listing may have one in each row, and is no wall.
    fn asks_to_pay(&self) -> bool {
        if !(1..=2).contains(&PAY.find_iter(&self.text).count()) {
            return false;
        }
        let blocks = dom::tagged(
            self.root,
            &["h1", "h2", "h3", "h4", "p", "div", "a", "button"],
        );
        let mut shown = blocks.filter(|e| {
            // An offer in a page's menus and margins stands in place of nothing.
            let mut around = std::iter::once(*e).chain(dom::ancestors(*e));
            !around.any(|e| dom::unseen(e) || listed("nav header footer aside", dom::tag(e)))
        });
        shown.any(|block| {
            let text = dom::text(block);
            let is_marked = mentions(block.attr("class").unwrap_or_default(), "paywall gate");
            let prompt = PAY.find(&text).filter(|_| text.len() < SLIGHT_TEXT);
            prompt.is_some_and(|prompt| is_marked || prompt.start() <= PROMPT_LEAD)
        })
    }

    fn asks_to_log_in(&self, url: &Url) -> bool {
        let address = format!("{} {}", url.path(), url.query().unwrap_or_default());
        let at_login = mentions(
            &address.replace(['-', '_'], ""),
            "login signin logon auth sso session",
        );
        let mut top = self.headings.iter().take(2);
        let inputs = dom::tagged(self.root, &["input"]);
        let mut passwords = inputs
            .filter(|input| input.attr("type") == Some("password"))
            .peekable();
        if passwords.peek().is_some() {
            if let Some(content) = self
                .content()
                .filter(|content| passwords.all(|input| is_beside(input, *content)))
            {
                return self.demands_login(content, url);
            }
            // A page with much to say has its form in a menu or a dialog.
            let is_headed = self.text.len() < 2 * BRIEF_TEXT && top.any(|h| LOGIN.is_match(h));
            return at_login || is_headed || self.text.len() < SLIGHT_TEXT;
        }
        // The first step of a login may ask only for a name, or offer only other sites' buttons.
        let at_login = mentions(
            &url.path().replace(['-', '_'], ""),
            "login signin logon authorize",
        );
        let demands = |heading: &String| {
            LOGIN_DEMAND.is_match(heading) || (at_login && LOGIN_HEADING.is_match(heading))
        };
        self.text.len() < 2 * SLIGHT_TEXT && top.any(demands)
    }

    /// The page's `main`, or else what holds its first heading that is in no sidebar.
    fn content(&self) -> Option<ElementRef<'_>> {
        let main = dom::tagged(self.root, &["main"]).next();
        let mut headings = dom::tagged(self.root, &["h1", "h2"]);
        let heading = || headings.find(|heading| !dom::ancestors(*heading).any(is_aside));
        let content = main
            .or_else(heading)
            .filter(|content| !dom::text(*content).is_empty())?;
        match dom::tag(content) {
            "main" => Some(content),
            _ => dom::ancestors(content).next(),
        }
    }

    /// Whether a page that has a login form at its side is about logging in.
    fn demands_login(&self, content: ElementRef<'_>, url: &Url) -> bool {
        let asked = url
            .query_pairs()
            .any(|(key, value)| key != "action" && LOGIN.is_match(&value));
        let parts =
            dom::tagged(content, &["h1", "h2", "p"]).filter(|e| !dom::ancestors(*e).any(is_aside));
        let texts: Vec<String> = parts.take(3).map(dom::text).collect();
        let title = dom::tagged(self.root, &["title"])
            .next()
            .map(|title| title.text().collect());
        let is_brief = dom::text(content).len() < SLIGHT_TEXT;
        // A search for "login" has the word in its heading.
        mentions(&url.path().replace(['-', '_'], ""), "login signin logon")
            || (is_brief && !asked && texts.iter().chain(&title).any(|text| LOGIN.is_match(text)))
    }
}

/// Whether a control is at the side of a page's content, where every page may have it.
fn is_beside(control: ElementRef<'_>, content: ElementRef<'_>) -> bool {
    let is_outside = dom::tag(content) == "main" && dom::ancestors(control).all(|e| e != content);
    is_outside || dom::ancestors(control).any(is_aside)
}

fn is_aside(element: ElementRef<'_>) -> bool {
    let mut names = element.value().classes().chain(element.attr("id"));
    match dom::tag(element) {
        "aside" | "nav" | "header" | "footer" | "dialog" => true,
        "html" | "body" | "main" => false,
        _ => names.any(|name| listed(ASIDES, &name.to_lowercase())),
    }
}

fn names_a_challenge(element: ElementRef<'_>) -> bool {
    let names = ["id", "class", "name", "src"]
        .into_iter()
        .filter_map(|name| element.attr(name));
    names
        .map(str::to_lowercase)
        .any(|name| WIDGETS.iter().any(|sign| name.contains(sign)))
}

/// A page with more text than this has content of its own.
pub(super) const BRIEF_TEXT: usize = 1500;
/// How many bytes, as in "Please", may come before a prompt.
const PROMPT_LEAD: usize = 10;
/// A page with more links has a menu.
const FEWEST_LINKS: usize = 2;
const ASIDES: &str =
    "sidebar side-bar side aside sidenav navbar header footer dropdown dropdown-menu modal";
const WIDGETS: [&str; 4] = [
    "captcha",
    "turnstile",
    "challenge-form",
    "challenge-platform",
];

static CHECK_HEADING: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        "^(checking (your browser|if the site connection)|are you a (robot|human)|(please )?verify (that )?you(.re| are) (a )?human|making sure you.re not a bot|pardon our interruption|(just a moment|one more step|attention required|captcha|security check|robot check|human verification|bot (check|verification))($|[.!…]| [|-]| required))",
    )
});
static CHECK_TEXT: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        "(verify|confirm|prove)(ing)? (that )?you(.re| are) (a human|human|not a (ro)?bot)|detected unusual traffic|enable javascript and cookies to continue|(complete|solve) the (captcha|security check)|kein roboter|pas un robot|no eres un robot|вы не робот|ロボットではありません|人机验证",
    )
});
/// It sets a cookie, and asks for the page again.
static CHECK_SCRIPT: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"document\.cookie\s*=[^=][\s\S]{0,300}location(\.reload\(|(\.href)?\s*=\s*(window\.|document\.)?location|\.replace\((window\.)?location)",
    )
});
static PAY: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        "(subscribe|become a (member|subscriber)|upgrade)( now| today)? to (continue|keep reading|unlock|read (the|this) (full|rest|article|story))|to (continue|keep) reading,? (please )?subscribe|this (article|story|post|content) is (only |reserved |exclusively |available )*(for|to) (paid |paying )?subscribers|you.{1,3}ve (reached|used) (all )?your (free |monthly )*(limit of |article limit|articles)|article (est )?réservé aux abonnés|weiterlesen mit abo|suscríbete para seguir leyendo|有料会員限定",
    )
});
static LOGIN: LazyLock<Regex> = LazyLock::new(|| pattern(LOGIN_WORDS));
static LOGIN_HEADING: LazyLock<Regex> = LazyLock::new(|| pattern(&format!("^({LOGIN_WORDS})")));
static LOGIN_DEMAND: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        "^((please |you (must|need to) )?(log ?in|sign ?in) to (continue|view|see|read|access)|(login|sign.?in|authentication) required$|you (must|need to) be (logged|signed) in)",
    )
});
const LOGIN_WORDS: &str =
    "log ?in|sign ?in|anmeld|connexion|iniciar sesi|accedi|вход|ログイン|登录";

#[cfg(test)]
mod tests {
    use super::Barrier::{BotCheck, Consent, Login, Paywall};
    use super::*;

    #[test]
    fn a_wall_is_told_from_a_page_that_speaks_of_one() {
        let prose =
            "<p>The kiln was fired twice that week, and both loads came out well.".repeat(30);
        let question = "<p>We and our partners use cookies to measure audiences.<form><button>Reject</button></form>";
        let teasers = "<li><a href=/a>Kilns</a><p>Subscribe to continue reading</li>".repeat(5);
        for (path, html, expected) in [
            (
                "/",
                "<title>Just a moment...</title>".to_owned(),
                Some(BotCheck),
            ),
            (
                "/",
                "<h1>Hello</h1><div class=g-recaptcha></div>".to_owned(),
                Some(BotCheck),
            ),
            (
                "/",
                "<p>Press and hold to confirm you are a human.".to_owned(),
                Some(BotCheck),
            ),
            (
                "/a",
                format!("{prose}<div><h3>Subscribe to continue reading</h3></div>"),
                Some(Paywall),
            ),
            (
                "/a",
                "<h1>Kilns</h1><p>This article is for subscribers only.".to_owned(),
                Some(Paywall),
            ),
            (
                "/login",
                "<h1>Sign in</h1><input type=email>".to_owned(),
                Some(Login),
            ),
            (
                "/a",
                "<h1>Please log in to continue</h1>".to_owned(),
                Some(Login),
            ),
            (
                "/a",
                "<input type=password><div class=h-captcha></div>".to_owned(),
                Some(Login),
            ),
            (
                "/issues/3",
                "<h1>Captcha fails on the second try</h1>".to_owned(),
                None,
            ),
            ("/issues/4", "<h1>Login is slow</h1>".to_owned(), None),
("/", "<p>Hetkinen<script>document.cookie='p='+f();location.reload()</script>".to_owned(), Some(BotCheck)),
("/", "<div id=app></div><div id=captcha-container></div>".to_owned(), None),
("/find", "<a href=/>Home</a><a href=/a>New</a><a href=/b>Help</a><p>No hits<div class=g-recaptcha></div>".to_owned(), None),
("/find", "<p>No hits<div hidden><iframe src=/captcha></iframe></div>".to_owned(), None),
("/m?continue=https://site.test/", format!("<div><h1>Before you go on</h1>{question}</div>"), Some(Consent)),
("/find?back=/", format!("<h1>No hits</h1><div>{question}</div>"), None),
("/review/5", format!("<div><h1>Review</h1>{question}</div>"), None),
            ("/a", format!("<h1>Security check</h1>{prose}"), None),
            (
                "/contact",
                "<textarea></textarea><div class=g-recaptcha></div>".to_owned(),
                None,
            ),
            (
                "/a",
                "<p>Papers that ask you to subscribe to continue lose readers.".to_owned(),
                None,
            ),
            (
                "/a",
                format!("{prose}<div hidden><p>Subscribe to continue</div>"),
                None,
            ),
            ("/", format!("<ul>{teasers}</ul>"), None),
        ] {
            let url = Url::parse("https://site.test").unwrap().join(path).unwrap();
            assert_eq!(
                Barrier::in_page(&dom::parse(&html).unwrap(), &url),
                expected,
                "{html}"
            );
        }
    }
}
