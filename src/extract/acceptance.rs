//! Whether a site accepted a write. Many say no with a success status, so the answer is read.

use scraper::Html;
use serde_json::Value;

use super::forms::{self, Kind};
use super::notes::{LONGEST_NOTE, Notes};
use super::walls::{self, quoted};
use super::{Response, Row, dom, formats, json};
use crate::failure::{Code, Failure};
use crate::words::{listed, words};

/// What is known of a write besides its answer.
pub struct Sent<'a> {
    pub url: &'a url::Url,
    /// The names of the fields that its template sets.
    pub fields: &'a [&'a str],
    pub was_redirected: bool,
    /// What the form's page said before.
    pub earlier: &'a Notes,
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
        if words(text).first().is_some_and(|word| listed(FAILED, word)) {
            return Err(rejected(format!(
                "The site rejected the input: {}.",
                quoted(text)
            )));
        }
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
    let keys = [
        "userErrors",
        "errorMessage",
        "error_message",
        "validationErrors",
    ];
    let named = keys.iter().find_map(|key| json::tidy(value.get(key)?));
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
    // Deeper down, `status` is more likely that of a record, such as a failed run.
    let says_no = |word: &Value| {
        *word == false
            || word
                .as_str()
                .is_some_and(|word| listed(FAILED, &word.to_lowercase()))
    };
    let refuses = depth == 0
        && value.get("id").is_none()
        && [value, &value["status"], &value["result"]]
            .into_iter()
            .any(says_no);
    let refusal = || refuses.then(|| value.to_string());
    named
        .or_else(|| walls::reported(value))
        .or_else(refusal)
        .or_else(within)
}

/// What a page says of a write that it accepted.
fn in_page(
    page: &Html,
    response: &Response<'_>,
    sent: &Sent<'_>,
) -> Result<Option<String>, Failure> {
    let notes = Notes::of(page).since(sent.earlier);
    let wall = walls::instead_of_answer(page, response.url);
    if let Some(wall) = wall
        .clone()
        .filter(|wall| matches!(wall.code, Code::LoginRequired | Code::Blocked))
    {
        return Err(wall);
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
    // Only now, since a form that shows its errors often has "Error" in its title too.
    if let Some(error_page) = wall {
        return Err(unknown(&error_page.message));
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

fn rejected(message: String) -> Failure {
    let suggestion = "Correct the arguments and call again, with a new request_id if you gave one.";
    Failure::new(Code::Rejected, message, suggestion)
}

const FAILED: &str = "error fail failed failure invalid denied";

#[cfg(test)]
mod tests {
    use super::*;

    /// The code and message of a failure, or `accepted` and the record.
    fn verdict(status: u16, body: &str, was_redirected: bool) -> String {
        let kind = match body.chars().next() {
            Some('<') => "text/html",
            Some('{' | '[') => "application/json",
            _ => "text/plain",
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
            (
                200,
                r#"{"id": 3, "status": "failed"}"#,
                false,
                "accepted",
                "",
            ),
            (200, r#"{"status": "fail"}"#, false, "Rejected", ""),
            (200, "false", false, "Rejected", ""),
            (200, "ERROR: no title", false, "Rejected", "no title"),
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
            (
                200,
                &format!("<title>Error: Add note</title>{required}"),
                false,
                "Rejected",
                "Too short.",
            ),
            (
                200,
                "<h1>Internal error</h1>",
                false,
                "OutcomeUnknown",
                "Internal error",
            ),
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
