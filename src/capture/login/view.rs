//! What a page shows of a login, and what that means once the form has been sent.

use std::sync::LazyLock;

use regex::Regex;
use serde::Deserialize;
use url::Url;

use super::Error;
use crate::spec::target::Target;

/// What `login.js` reports.
#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct View {
    pub user: Option<Target>,
    pub user_is_filled: bool,
    pub password: Option<Target>,
    pub submit: Option<Target>,
    /// Controls that may bring up the form, the likeliest first.
    pub openers: Vec<Target>,
    /// Links to a login page, seen or not.
    pub links: Vec<Url>,
    /// The text of an error message.
    pub complaint: String,
    pub asks_code: bool,
    pub has_captcha: bool,
    pub offers_logout: bool,
}

impl View {
    /// Judges the page that followed the password. `status` answered the request that carried it.
    pub fn verdict(&self, text: &str, status: Option<u16>) -> Result<(), Error> {
        let is_brief = text.len() < BRIEF;
        let line = text.lines().find(|line| is_brief && REFUSAL.is_match(line));
        let said = match self.complaint.is_empty() {
            true => line.unwrap_or_default().trim(),
            false => &self.complaint,
        };
        let is_refusal = REFUSAL.is_match(said) || status.is_some_and(|status| status >= 400);
        if self.has_captcha && (self.password.is_some() || is_brief) && !self.offers_logout {
            Err(Error::Challenge("a captcha"))
        } else if self.asks_code && self.password.is_none() && !is_refusal {
            Err(Error::Challenge("a one-time code"))
        } else if self.offers_logout && status.is_none_or(|status| status < 400) {
            Ok(())
        } else if self.password.is_some() || self.user.is_some() || is_refusal {
            Err(Error::Rejected(said.to_owned()))
        } else {
            Ok(())
        }
    }
}

const BRIEF: usize = 600;

static REFUSAL: LazyLock<Regex> = LazyLock::new(|| {
    let fault = "invalid|incorrect|wrong|bad|unknown|not (valid|correct|match)|failed|denied";
    let what = "password|credentials|user ?name|log ?in|sign.?in|authentication|access";
    let pattern = format!(r"(?i)\b({fault})\b.{{0,30}}({what})|({what}).{{0,30}}\b({fault})\b");
    Regex::new(&pattern).expect("the pattern is valid")
});

#[cfg(test)]
mod tests {
    use super::*;

    fn verdict(text: &str, status: u16, change: impl FnOnce(&mut View)) -> Result<(), Error> {
        let mut view = View::default();
        change(&mut view);
        view.verdict(text, Some(status))
    }

    #[test]
    fn a_refusal_is_seen_with_or_without_the_form() {
        let rejected = |said: &str| Err(Error::Rejected(said.to_owned()));
        assert_eq!(verdict("Welcome back", 302, |_| {}), Ok(()));
        assert_eq!(verdict("", 401, |_| {}), rejected(""));
        assert_eq!(
            verdict("Shop\nWrong password.\nGo back", 200, |_| {}),
            rejected("Wrong password.")
        );
        let field = serde_json::from_str(r#"{"role": "textbox", "name": "", "css": "input"}"#);
        let again = |view: &mut View| (view.password, view.complaint) = (field.ok(), "Nein".into());
        assert_eq!(verdict("", 200, again), rejected("Nein"));
    }

    #[test]
    fn a_notice_on_the_page_after_a_login_is_no_refusal() {
        let notice = |view: &mut View| view.complaint = "3 builds have errors".into();
        assert_eq!(verdict("Dashboard", 302, notice), Ok(()));
        let inside = |view: &mut View| view.offers_logout = true;
        assert_eq!(verdict("Last failed login: Monday", 302, inside), Ok(()));
    }

    #[test]
    fn a_second_factor_is_not_a_wrong_password() {
        let code = verdict("", 302, |view| view.asks_code = true);
        assert_eq!(code, Err(Error::Challenge("a one-time code")));
    }
}
