//! Answers that are not data: missing records, login pages, bot checks and errors, whatever their
//! status code says.

use std::sync::LazyLock;

use regex::Regex;
use scraper::{ElementRef, Html};
use serde_json::Value;
use url::Url;

use super::barrier::{BRIEF_TEXT, Barrier};
use super::{Response, dom, formats, json};
use crate::outcome::failure::{Code, Failure};
use crate::spec::{Extraction, LINKED_VALUE, MissingBy, Shape};
use crate::text::words::{listed, mentions, squeeze};

pub fn by_status(response: &Response<'_>, text: &str) -> Result<(), Failure> {
    let status = response.status;
    if let Some(barrier) = Barrier::announced(response) {
        return Err(barrier.into());
    }
    if (200..300).contains(&status) {
        return Ok(());
    }
    let wall = instead_of_data(response, text);
    if let Some(wall) = wall.filter(|wall| matches!(wall.code, Code::Blocked | Code::LoginRequired))
    {
        return Err(wall);
    }
    let code = match status {
        404 | 410 => Code::NotFound,
        401 => Code::LoginRequired,
        403 if response.header("retry-after").is_some() => Code::RateLimited,
        403 => Code::Blocked,
        429 => Code::RateLimited,
        503 if response.header("retry-after").is_some() => Code::RateLimited,
        _ => Code::SiteError,
    };
    let said = complaint(text)
        .map(|said| format!(": {}", quoted(&said)))
        .unwrap_or_default();
    let mut failure = failure(code, format!("The site answered {status}{said}."));
    failure.status = Some(status);
    let wait = response
        .header("retry-after")
        .and_then(|text| text.parse::<u32>().ok());
    if let Some(seconds) = wait.filter(|_| code == Code::RateLimited) {
        failure.suggestion = format!("Wait {seconds} s, then try again.");
        failure = failure.retry_after(std::time::Duration::from_secs(seconds.into()));
    }
    Err(failure)
}

/// What a page means when it comes in place of JSON or text.
pub fn instead_of_data(response: &Response<'_>, text: &str) -> Option<Failure> {
    response
        .header("content-type")
        .filter(|kind| kind.contains("html"))?;
    in_page(&dom::parse(text).ok()?, response.url)
}

/// What a page means when it holds none of the expected data.
pub fn in_page(document: &Html, url: &Url) -> Option<Failure> {
    let barrier = Barrier::in_page(document, url).map(Failure::from);
    barrier.or_else(|| error_page(document))
}

/// What a page means when it comes in answer to a write, or in place of a form.
pub fn instead_of_answer(document: &Html, url: &Url) -> Option<Failure> {
    in_page(document, url).filter(|_| is_brief(document))
}

/// Fails for a page whose few rows, if it has any, are only the menu of a wall.
pub(super) fn instead_of_rows(rows: usize, document: &Html, url: &Url) -> Result<(), Failure> {
    let wall = match rows {
        0 => in_page(document, url),
        1..=MENU_ITEMS if is_brief(document) => Barrier::in_page(document, url).map(Failure::from),
        _ => None,
    };
    wall.map_or(Ok(()), Err)
}

fn is_brief(document: &Html) -> bool {
    dom::text(document.root_element()).len() <= BRIEF_TEXT
}

fn error_page(document: &Html) -> Option<Failure> {
    let headings = headings(document);
    let says = |pattern: &Regex| headings.iter().find(|heading| pattern.is_match(heading));
    let (code, heading) = says(&MISSING)
        .map(|heading| (Code::NotFound, heading))
        .or_else(|| says(&BROKEN).map(|heading| (Code::SiteError, heading)))?;
    Some(failure(
        code,
        format!("The site answered with the page {}.", quoted(heading)),
    ))
}

/// Fails for an answer from where the site sends requests for what is missing.
pub(super) fn by_landing(how: &Extraction, url: &Url) -> Result<(), Failure> {
    match &how.missing_by {
        Some(MissingBy::Redirect(path)) if path == url.path() => {
            let message = format!(
                "The site has no such record: it sent the request on to {}.",
                quoted(path)
            );
            Err(failure(Code::NotFound, message))
        }
        _ => Ok(()),
    }
}

/// Fails for a page that is not the record that was asked for.
pub(super) fn instead_of_record(
    how: &Extraction,
    document: &Html,
    url: &Url,
) -> Result<(), Failure> {
    let is_missing = |heading: &&String| {
        how.missing
            .as_ref()
            .is_some_and(|missing| match missing.split_once(LINKED_VALUE) {
                Some((before, after)) => heading
                    .strip_prefix(before)
                    .is_some_and(|rest| rest.ends_with(after)),
                None => *heading == missing,
            })
    };
    let headings = headings(document);
    if let Some(missing) = headings.iter().find(is_missing) {
        let message = format!("The site answered with the page {}.", quoted(missing));
        return Err(failure(Code::NotFound, message));
    }
    let Some(wall) = in_page(document, url) else {
        return Ok(());
    };
    if matches!(wall.code, Code::LoginRequired | Code::Blocked) {
        return Err(wall);
    }
    let at = dom::selector(if how.at.is_empty() { "body" } else { &how.at })?;
    let Some(main) = document.select(&at).next() else {
        return Err(wall);
    };
    // A record may be about an error, so its heading counts only when nothing shows it to be one.
    let knows_missing = how.missing.is_some() || how.missing_by.is_some();
    let is_known = knows_missing && wall.code == Code::NotFound && !headings.iter().any(is_bare);
    let is_record = dom::text(main).len() >= SLIGHT_TEXT
        || how
            .found
            .as_ref()
            .is_some_and(|found| found.is_in_page(document))
        || is_known
        || is_record_of_error(document, main);
    if is_record { Ok(()) } else { Err(wall) }
}

/// Whether a page whose heading speaks of an error says more than that, and labels its values.
pub fn is_record_of_error(document: &Html, main: ElementRef<'_>) -> bool {
    dom::tagged(main, &["dt", "th"]).nth(1).is_some() && !headings(document).iter().any(is_bare)
}

fn is_bare(heading: impl AsRef<str>) -> bool {
    let heading = heading.as_ref();
    heading.split(' ').count() <= BARE_WORDS
        && (MISSING.is_match(heading) || BROKEN.is_match(heading))
}

/// Whether JSON that speaks of a failure has an id, and more members than an error would.
pub fn is_record_of_failure(data: &Value) -> bool {
    let keys = data
        .as_object()
        .into_iter()
        .flat_map(|members| members.keys());
    data.get("id").is_some() && keys.filter(|key| !listed(ABOUT_FAILURE, key)).count() > 2
}

/// Whether a JSON record that speaks of a failure has the members of a record all the same.
fn is_whole_record(how: &Extraction, data: &Value) -> Option<bool> {
    let own = how
        .fields
        .values()
        .filter(|field| !field.extra && !listed(ABOUT_FAILURE, field.at.trim_start_matches('/')));
    let pointers: Vec<&str> = own
        .filter_map(|field| field.at.split("/*").next())
        .collect();
    let has = pointers
        .iter()
        .filter(|at| data.pointer(at).is_some_and(|value| !value.is_null()));
    match (has.count(), pointers.len()) {
        (_, 0) => is_record_of_failure(data).then_some(true),
        (has, all) if has > 1 && has * 2 >= all => Some(true),
        (0 | 1, 3..) => Some(false),
        _ => None,
    }
}

/// Fails for JSON that reports an error, or lacks the data.
pub(super) fn in_json(how: &Extraction, root: &Value) -> Result<(), Failure> {
    let data = root.pointer(&how.at);
    let has_fields = |data: &Value| {
        let mut fields = how.fields.values();
        how.fields.is_empty() || fields.any(|field| data.pointer(&field.at).is_some())
    };
    let record = data.filter(|data| how.shape == Shape::Record && reported(data).is_some());
    let is_whole = record.and_then(|data| is_whole_record(how, data));
    let present = data.is_some_and(|data| match how.shape {
        Shape::Rows => json::items(data).next().is_some(),
        Shape::Record => is_whole
            .unwrap_or_else(|| !data.is_null() && has_fields(data) && error_type(data).is_none()),
    });
    // A flag beside the data is about the request. Within a record, it is about the record.
    let is_own_flag = how.at.is_empty() && is_whole == Some(true);
    let refused = !is_own_flag && ["ok", "success"].iter().any(|flag| root[flag] == false);
    if present && !refused {
        return Ok(());
    }
    // The error may sit at any level on the way to the data.
    let ends = how
        .at
        .match_indices('/')
        .map(|(end, _)| end)
        .chain([how.at.len()]);
    let levels: Vec<&Value> = ends
        .filter_map(|end| root.pointer(&how.at[..end]))
        .collect();
    if let Some(said) = levels.iter().find_map(|level| reported(level)) {
        let code = code_of(&said);
        return Err(failure(
            code,
            format!("The site reported {}.", quoted(&said)),
        ));
    }
    let is_blank = |value: &Value| json::tidy(value).is_none();
    let nothing = levels.last().is_some_and(|deepest| is_blank(deepest));
    // An XML list with no items has no element for them.
    let no_items =
        how.format == crate::spec::Format::Xml && levels.len() == how.at.matches('/').count();
    match how.shape {
        Shape::Rows if nothing || no_items => Ok(()),
        Shape::Record if nothing => Err(failure(
            Code::NotFound,
            "The site has no such record.".into(),
        )),
        _ => Err(unreadable()),
    }
}

/// The kind of failure that a site's own words describe.
pub(super) fn code_of(said: &str) -> Code {
    match () {
        () if STALE.is_match(said) => Code::Drifted,
        () if NO_SUCH.is_match(said) => Code::NotFound,
        () if DENIED.is_match(said) => Code::LoginRequired,
        () if CHALLENGED.is_match(said) => Code::Blocked,
        () => Code::SiteError,
    }
}

pub fn unreadable() -> Failure {
    failure(
        Code::Drifted,
        "The answer does not have the shape that this tool reads.".into(),
    )
}

/// The page's title and main headings.
pub fn headings(document: &Html) -> Vec<String> {
    let found = dom::tagged(document.root_element(), &["title", "h1", "h2"]);
    let texts = found.map(|heading| squeeze(&heading.text().collect::<String>()));
    texts.filter(|text| !text.is_empty()).take(5).collect()
}

/// The error that a JSON value reports, as text.
pub fn reported(value: &Value) -> Option<String> {
    let message = |from: &Value| {
        let keys = ["message", "detail", "msg", "title", "code"];
        keys.iter()
            .find_map(|key| from[key].as_str().map(str::to_owned))
    };
    if let Some(kind) = error_type(value) {
        return Some(format!("{kind}: {}", message(value).unwrap_or_default()));
    }
    let error = ["errors", "error"]
        .iter()
        .find_map(|key| json::tidy(value.get(key)?));
    match error.filter(|error| *error != false && *error != 0) {
        Some(Value::Array(errors)) => {
            Some(message(&errors[0]).unwrap_or_else(|| json::plain(&errors[0])))
        }
        // A code alone says less than the sentence beside it.
        Some(Value::String(said)) if message(value).is_some_and(|m| value["code"] == m) => {
            Some(format!("{}: {said}", json::plain(&value["code"])))
        }
        Some(error) => message(&error)
            .or_else(|| message(value))
            .or_else(|| Some(json::plain(&error))),
        None => {
            let failed =
                value["ok"] == false || value["success"] == false || value["status"] == "error";
            failed.then(|| message(value).unwrap_or_else(|| "a failure".to_owned()))
        }
    }
}

fn error_type(value: &Value) -> Option<&str> {
    let kind = value["__typename"].as_str()?;
    (kind.ends_with("Error") || kind.contains("NotFound")).then_some(kind)
}

/// The site's own words in an error response.
fn complaint(text: &str) -> Option<String> {
    if let Some(value) = formats::json(text) {
        let said = ["message", "detail", "error_message"]
            .iter()
            .find_map(|key| value[key].as_str());
        return reported(&value).or(said.map(str::to_owned));
    }
    let document = dom::parse(text).ok()?;
    let root = document.root_element();
    let notes = root.descendent_elements().filter(|e| {
        e.attr("role") == Some("alert") || e.attr("class").is_some_and(|c| mentions(c, "error"))
    });
    let brief = notes
        .chain([root])
        .map(dom::text)
        .find(|t| (1..SLIGHT_TEXT).contains(&t.len()));
    brief.or_else(|| headings(&document).into_iter().next())
}

pub(super) fn quoted(said: &str) -> String {
    let short: String = squeeze(said)
        .chars()
        .filter(|c| !c.is_control())
        .take(200)
        .collect();
    format!("\"{short}\"")
}

pub fn failure(code: Code, message: String) -> Failure {
    let suggestion = match code {
        Code::NotFound => "Check the id against a listing or a search.",
        Code::LoginRequired => {
            "This needs a logged-in session, which wma does not have for the site."
        }
        Code::Blocked => "The site does not allow this request. Open it in a browser to see why.",
        Code::RateLimited => "Wait before calling again.",
        Code::Drifted => "The site may have changed. Capture it again.",
        _ => "Check the arguments, or try again later.",
    };
    Failure::new(code, message, suggestion)
}

/// The patterns by which an error is known, by name, for an exported script to share.
pub fn signs() -> [(&'static str, String); 7] {
    [
        ("about_failure", ABOUT_FAILURE.to_owned()),
        ("missing", source(&MISSING)),
        ("broken", source(&BROKEN)),
        ("says_drifted", source(&STALE)),
        ("says_not_found", source(&NO_SUCH)),
        ("says_login_required", source(&DENIED)),
        ("says_blocked", source(&CHALLENGED)),
    ]
}

/// What [`pattern`] was given.
pub(super) fn source(pattern: &Regex) -> String {
    pattern.as_str().trim_start_matches("(?i)").to_owned()
}

pub fn pattern(source: &str) -> Regex {
    Regex::new(&format!("(?i){source}")).expect("the patterns below are valid")
}

pub(super) const SLIGHT_TEXT: usize = 300;
const MENU_ITEMS: usize = 8;
/// A heading of no more words than "404 Not Found" says nothing else.
const BARE_WORDS: usize = 3;
/// The members that an error has as well as a record.
const ABOUT_FAILURE: &str = "ok success status error errors message msg detail title code type";

static MISSING: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        "^((error:? )?404|no such |([a-z]+ ){0,2}(not found|does not exist|doesn.t exist)|(seite )?nicht gefunden|(page )?introuvable|(página )?no encontrad)",
    )
});
static BROKEN: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        "^((an? )?((internal|server|application|database|unexpected|fatal) )*error( (has )?occurred| [0-9]{3})?($|[:.!]| [-|])|(oops.? )?something went wrong|5[0-9][0-9] [a-z]+ (server|gateway|unavailable)|service (temporarily )?unavailable|down for maintenance|fehler$|erreur$)",
    )
});
static STALE: LazyLock<Regex> =
    LazyLock::new(|| pattern("persisted.?query|cannot query field|unknown argument"));
static NO_SUCH: LazyLock<Regex> = LazyLock::new(|| {
    pattern("not.?found|no.?such|does.?n.?t exist|does not exist|could not (be )?f(ou|i)nd")
});
static DENIED: LazyLock<Regex> = LazyLock::new(|| {
    pattern("unauthori[sz]ed|unauthenticated|not (logged|signed|authenticated)|login required")
});
static CHALLENGED: LazyLock<Regex> = LazyLock::new(|| pattern("captcha|bot detect|are (a )?human"));
