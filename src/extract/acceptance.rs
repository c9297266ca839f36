//! Whether a site accepted a write. Many say no with a success status, so the answer is read.

use scraper::{ElementRef, Html};
use serde_json::Value;

use super::forms::{self, Kind};
use super::walls::{self, quoted};
use super::{Response, Row, dom, formats, json};
use crate::failure::{Code, Failure};
use crate::words::mentions;

/// What is known of a write besides its answer.
pub struct Sent<'a> {
    pub url: &'a url::Url,
    /// The names of the fields that its template sets.
    pub fields: &'a [&'a str],
    pub was_redirected: bool,
    /// What the form's page said before.
    pub earlier: &'a Notes,
}

/// A page's messages to whoever sent its form.
#[derive(Debug, Default)]
pub struct Notes {
    good: Vec<String>,
    /// Flash messages that are marked as errors.
    bad: Vec<String>,
    /// Anything else marked as an error or an alert, which means one only beside the form.
    doubtful: Vec<String>,
}

/// The record of an accepted write, or why it was not one.
pub fn read(response: &Response<'_>, text: &str, sent: &Sent<'_>) -> Result<Row, Failure> {
    let answer = formats::json(text);
    let is_page = response
        .header("content-type")
        .is_some_and(|kind| kind.contains("html"));
    let page = (answer.is_none() && is_page)
        .then(|| dom::parse(text).ok())
        .flatten();
    let mut record = Row::from_iter([
        ("outcome".to_owned(), "accepted".into()),
        ("http_status".to_owned(), response.status.into()),
        ("url".to_owned(), response.url.as_str().into()),
    ]);
    if let Err(failure) = walls::by_status(response, text) {
        return Err(by_status(
            response.status,
            failure,
            answer.as_ref(),
            page.as_ref(),
            sent,
        ));
    }
    if let Some(answer) = answer {
        if let Some(said) = complaint(&answer, 0) {
            return Err(in_json(&answer, &said));
        }
        record.extend(json::tidy(&answer).map(|answer| ("answer".to_owned(), answer)));
    } else if let Some(page) = page {
        let said = in_page(&page, response, sent)?;
        record.extend(said.map(|said| ("message".to_owned(), said.into())));
    } else if response
        .header("content-type")
        .is_some_and(|kind| kind.contains("json"))
        && !text.trim().is_empty()
    {
        return Err(unknown("The site's answer is cut off, or is not JSON."));
    } else if (1..=LONGEST_NOTE).contains(&text.trim().len()) {
        record.insert("message".to_owned(), text.trim().into());
    }
    Ok(record)
}

/// The failure for a write that was sent, with nothing to show whether it took effect.
pub fn unknown(what: &str) -> Failure {
    Failure::new(
        Code::OutcomeUnknown,
        format!("The write was sent, and may have taken effect. {what}"),
        "Read the site to find out, before sending it again.",
    )
}

impl Notes {
    pub fn of(page: &Html) -> Self {
        let mut notes = Self::default();
        for element in page.root_element().descendent_elements() {
            let own = marks(element);
            let is_bad = mentions(&own, BAD)
                || element
                    .attr("id")
                    .is_some_and(|id| mentions(id, "error errors"));
            let is_good = mentions(&own, GOOD);
            if !(is_bad || is_good || mentions(&own, "alert")) || !is_message(element) {
                continue;
            }
            let parent = dom::ancestors(element)
                .next()
                .map(marks)
                .unwrap_or_default();
            let flashes = mentions(&own, FLASH) || mentions(&parent, FLASH);
            let list = match (is_good, is_bad, flashes) {
                (_, true, true) => &mut notes.bad,
                (true, false, true) => &mut notes.good,
                (true, false, false) => continue,
                _ => &mut notes.doubtful,
            };
            let text = dom::text(element);
            if (2..=LONGEST_NOTE).contains(&text.len()) && list.len() < MOST_NOTES {
                list.retain(|outer| !outer.contains(&text));
                list.push(with_field(element, text));
            }
        }
        notes
    }

    fn since(mut self, earlier: &Self) -> Self {
        self.good.retain(|note| !earlier.good.contains(note));
        self.bad.retain(|note| !earlier.bad.contains(note));
        self.doubtful
            .retain(|note| !earlier.doubtful.contains(note));
        self
    }

    fn objections(&self) -> Option<String> {
        let all = [&self.bad[..], &self.doubtful].concat();
        (!all.is_empty()).then(|| {
            all.iter()
                .take(6)
                .map(|note| quoted(note))
                .collect::<Vec<_>>()
                .join(", ")
        })
    }
}

fn by_status(
    status: u16,
    failure: Failure,
    answer: Option<&Value>,
    page: Option<&Html>,
    sent: &Sent<'_>,
) -> Failure {
    // After a redirect, the status is that of another page.
    let is_unsure = sent.was_redirected && failure.code != Code::LoginRequired;
    match failure.code {
        Code::SiteError if (400..500).contains(&status) && !is_unsure => {
            let in_json =
                answer.map(|answer| quoted(&complaint(answer, 0).unwrap_or(answer.to_string())));
            let in_page = || Notes::of(page?).since(sent.earlier).objections();
            match in_json.or_else(in_page) {
                Some(said) => rejected(format!(
                    "The site rejected the input with status {status}: {said}."
                )),
                None => rejected(failure.message),
            }
        }
        Code::SiteError => unknown(&failure.message),
        _ if is_unsure => unknown(&format!(
            "It redirected to another page. {}",
            failure.message
        )),
        _ => failure,
    }
}

fn in_json(answer: &Value, said: &str) -> Failure {
    let results = answer["data"]
        .as_object()
        .into_iter()
        .flat_map(|data| data.values());
    let has_result = results
        .filter_map(json::tidy)
        .any(|result| complaint(&result, 0).is_none());
    match walls::code_of(said) {
        // A mutation can succeed, and one field of its result still fail.
        _ if has_result && answer["errors"].is_array() => unknown(&format!(
            "The site gave a result, and also {}.",
            quoted(said)
        )),
        Code::SiteError => rejected(format!("The site rejected the input: {}.", quoted(said))),
        code => walls::failure(code, format!("The site reported {}.", quoted(said))),
    }
}

/// The error that an answer reports, at its top or in the result of a mutation or a batch.
fn complaint(value: &Value, depth: usize) -> Option<String> {
    let listed = [
        "userErrors",
        "errorMessage",
        "error_message",
        "validationErrors",
    ];
    let named = listed.iter().find_map(|key| json::tidy(value.get(key)?));
    let named = named.and_then(|error| walls::reported(&serde_json::json!({"error": error})));
    let inner: Vec<&Value> = match value {
        Value::Array(batch) if depth == 0 => batch.iter().collect(),
        _ => value["data"]
            .as_object()
            .into_iter()
            .flat_map(|data| data.values())
            .collect(),
    };
    let within = || inner.iter().find_map(|inner| complaint(inner, depth + 1));
    named.or_else(|| walls::reported(value)).or_else(within)
}

/// What a page says of a write that it accepted.
fn in_page(
    page: &Html,
    response: &Response<'_>,
    sent: &Sent<'_>,
) -> Result<Option<String>, Failure> {
    let notes = Notes::of(page).since(sent.earlier);
    if let Some(wall) = walls::instead_of_answer(page, response.url) {
        let was_turned_away = matches!(wall.code, Code::LoginRequired | Code::Blocked);
        return Err(if was_turned_away {
            wall
        } else {
            unknown(&wall.message)
        });
    }
    let forms = forms::forms(page, response.url);
    let again = forms::sending(&forms, sent.url, sent.fields).filter(|_| !sent.was_redirected);
    let objects = !notes.bad.is_empty() || (again.is_some() && !notes.doubtful.is_empty());
    if let Some(said) = notes
        .objections()
        .filter(|_| objects && notes.good.is_empty())
    {
        return Err(rejected(format!("The site rejected the input: {said}.")));
    }
    let is_typed_in = |field: &forms::Field| {
        matches!(field.kind, Kind::Line(_) | Kind::Prose)
            && field.values.iter().any(|v| !v.is_empty())
    };
    if notes.good.is_empty() && again.is_some_and(|form| form.fields.iter().any(is_typed_in)) {
        return Err(unknown(
            "The site showed the filled form again, with no word of success or error.",
        ));
    }
    Ok([notes.good, notes.bad]
        .concat()
        .into_iter()
        .reduce(|a, b| format!("{a} {b}")))
}

fn marks(element: ElementRef<'_>) -> String {
    ["class", "role"]
        .map(|name| element.attr(name).unwrap_or_default())
        .join(" ")
}

/// Buttons and fields take the same colours as messages, and unused messages wait hidden.
fn is_message(element: ElementRef<'_>) -> bool {
    const CONTROLS: [&str; 6] = ["a", "button", "input", "select", "textarea", "form"];
    let is_hidden = |e: ElementRef<'_>| {
        let hides =
            |class: &str| class.ends_with("hidden") || matches!(class, "hide" | "d-none" | "modal");
        dom::unseen(e) || e.value().classes().any(hides)
    };
    !CONTROLS.contains(&dom::tag(element))
        && dom::tagged(element, &CONTROLS[2..]).next().is_none()
        && !is_hidden(element)
        && !dom::ancestors(element).any(is_hidden)
}

/// "Required" says little without the name of the one field beside it.
fn with_field(note: ElementRef<'_>, text: String) -> String {
    let named = dom::ancestors(note).take(2).find_map(|around| {
        let fields = dom::tagged(around, &["input", "select", "textarea"]);
        let mut fields = fields.filter(|field| field.attr("type") != Some("hidden"));
        fields
            .next()
            .filter(|_| fields.next().is_none())?
            .attr("name")
    });
    named.map_or(text.clone(), |name| format!("{name}: {text}"))
}

fn rejected(message: String) -> Failure {
    let suggestion = "Correct the arguments and call again, with a new request_id if you gave one.";
    Failure::new(Code::Rejected, message, suggestion)
}

const BAD: &str = "error errors errorlist errornote invalid danger negative failure";
const GOOD: &str = "success positive updated";
const FLASH: &str = "flash alert message messages messagelist msg notice notification toast banner \
    callout errornote";
const LONGEST_NOTE: usize = 400;
const MOST_NOTES: usize = 20;

#[cfg(test)]
mod tests {
    use super::*;

    /// The code and message of a failure, or `accepted` and the record.
    fn verdict(status: u16, body: &str, was_redirected: bool) -> String {
        let kind = if body.starts_with('<') {
            "text/html"
        } else {
            "application/json"
        };
        let headers = &[(http::header::CONTENT_TYPE, kind.parse().unwrap())]
            .into_iter()
            .collect();
        let url = &"https://site.test/notes".parse().unwrap();
        let earlier = &Notes::of(&dom::parse("<p class='alert error'>Cookies are off.").unwrap());
        let sent = Sent {
            url,
            fields: &["title"],
            was_redirected,
            earlier,
        };
        let response = Response {
            url,
            status,
            headers,
            body: body.as_bytes(),
        };
        match read(&response, body, &sent) {
            Ok(record) => format!("accepted {}", Value::Object(record)),
            Err(failure) => format!("{:?} {}", failure.code, failure.message),
        }
    }

    #[test]
    fn an_answer_is_read_for_whether_the_write_was_taken() {
        let form = |note: &str| {
            format!("<form method=post><div>{note}<input name=title value=x></div></form>")
        };
        let required = form("<ul class=errorlist><li>Too short.</ul>");
        let (stays, saved) = (
            form(""),
            form("<p class='alert alert-success' role=alert>Saved.</p>"),
        );
        let unused =
            "<p class='flash error' hidden>Failed.</p><a class='btn btn-danger alert'>Delete</a>";
        for (status, body, was_redirected, kind, said) in [
            (
                201,
                r#"{"id": 7, "errors": []}"#,
                false,
                "accepted",
                r#""answer":{"id":7}"#,
            ),
            (204, "", false, "accepted", "204"),
            (200, &saved, false, "accepted", "Saved."),
            (200, &stays, true, "accepted", ""),
            (
                200,
                "<table><tr><td class=error>failed</table>",
                true,
                "accepted",
                "",
            ),
            (
                200,
                "<p class='alert error'>Cookies are off.",
                true,
                "accepted",
                "",
            ),
            (200, unused, true, "accepted", ""),
            (200, &required, false, "Rejected", "title: Too short."),
            (422, &required, false, "Rejected", "title: Too short."),
            (
                200,
                "<p class=flash-error>Name is taken.",
                true,
                "Rejected",
                "Name is taken.",
            ),
            (
                400,
                r#"{"title": ["is blank"]}"#,
                false,
                "Rejected",
                "is blank",
            ),
            (200, r#"{"success": false}"#, false, "Rejected", ""),
            (
                200,
                r#"{"data": {"add": {"userErrors": [{"message": "No."}]}}}"#,
                false,
                "Rejected",
                "No.",
            ),
            (
                200,
                r#"[{"data": {"add": {"__typename": "LimitError"}}}]"#,
                false,
                "Rejected",
                "LimitError",
            ),
            (
                200,
                r#"{"data": {"add": {"id": 1}}, "errors": ["Slow."]}"#,
                false,
                "OutcomeUnknown",
                "Slow.",
            ),
            (200, &stays, false, "OutcomeUnknown", "filled form again"),
            (200, r#"{"id": "#, false, "OutcomeUnknown", "cut off"),
            (502, "", false, "OutcomeUnknown", "502"),
            (404, "", true, "OutcomeUnknown", "redirected"),
            (404, "", false, "NotFound", "404"),
            (
                200,
                "<h1>Log in</h1><input type=password>",
                true,
                "LoginRequired",
                "",
            ),
        ] {
            let verdict = verdict(status, body, was_redirected);
            assert!(
                verdict.starts_with(kind) && verdict.contains(said),
                "{body}: {verdict}"
            );
        }
    }
}
