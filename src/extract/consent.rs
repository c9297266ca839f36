//! Pages that ask for consent to cookies, and the answer that agrees to least.

use std::sync::LazyLock;

use regex::Regex;
use scraper::{ElementRef, Html};
use url::Url;

use super::dom;
use super::walls::pattern;
use crate::text::words::{listed, says};

/// Of a dialog's buttons, the one that closes it while agreeing to least. None accepts everything.
pub fn least_consent<T>(buttons: &[T], label: impl Fn(&T) -> &str) -> Option<usize> {
    let saying = |list: &&str| {
        let mut labels = buttons.iter().map(&label);
        labels.position(|own| says(own, list) || listed(list, own))
    };
    [REFUSE, NECESSARY, CLOSE].iter().find_map(saying)
}

pub fn speaks_of_consent(text: &str) -> bool {
    SUBJECT.is_match(text)
}

/// Whether a page is nothing but the question, at an address that a site sends its visitors to.
pub fn is_wall(document: &Html, url: &Url) -> bool {
    let leads_back = |value: &str| value.starts_with('/') || value.starts_with("http");
    if !url.query_pairs().any(|(_, value)| leads_back(&value))
        && !speaks_of_consent(&url[..url::Position::AfterPath])
    {
        return false;
    }
    let root = document.root_element();
    let whole = dom::text(root).len();
    let mut fields = dom::tagged(root, &["input", "textarea"]);
    if whole > LONGEST_WALL || fields.any(takes_text) {
        return false;
    }
    let heading = dom::tagged(root, &["h1"]).next();
    let mut buttons = root
        .descendent_elements()
        .filter(|e| is_button(*e))
        .take(MOST_BUTTONS);
    buttons.any(|button| {
        let is_question = |block: &ElementRef<'_>| {
            let text = dom::text(*block);
            text.len() > SHORTEST_QUESTION && speaks_of_consent(&text)
        };
        dom::ancestors(button)
            .find(is_question)
            .is_some_and(|block| match heading {
                Some(heading) => dom::ancestors(heading).any(|around| around == block),
                None => dom::text(block).len() * 2 > whole,
            })
    })
}

fn is_button(element: ElementRef<'_>) -> bool {
    dom::tag(element) == "button" || element.attr("type") == Some("submit")
}

fn takes_text(field: ElementRef<'_>) -> bool {
    listed(
        "text search email password",
        field.attr("type").unwrap_or("text"),
    )
}

pub const SUBJECT_WORDS: &str = "cookie|consent|gdpr|çerez|eväste|ciasteczk|куки|クッキー|쿠키";
static SUBJECT: LazyLock<Regex> = LazyLock::new(|| pattern(SUBJECT_WORDS));

const LONGEST_WALL: usize = 6000;
/// A button's own label may have the word.
const SHORTEST_QUESTION: usize = 40;
const MOST_BUTTONS: usize = 20;

const REFUSE: &str = "reject decline deny refuse disagree ablehnen refuser rechazar rejeitar \
    rifiuta weigeren odrzuć отклонить 拒否 拒绝";
const NECESSARY: &str = "necessary essential required notwendige erforderliche nécessaires \
    necesarias necessari noodzakelijke";
const CLOSE: &str = "close dismiss skip later × ✕ schließen fermer cerrar fechar chiudi sluiten \
    закрыть 閉じる 关闭";
