//! The words that allow: those by which a request or a label says that it only reads.
//!
//! A word that is missing here costs a tool, and never a record.

use super::ids::is_id;
use super::message::Message;
use super::signs::{names_a_write, segments};
use super::{Attempt, SOCKET};
use crate::text::words::{is_unspaced, listed, mentions, words};

/// Whether every operation that a POST asks for, or else the end of its path, is a reading verb.
pub(super) fn is_named_a_read(attempt: &Attempt<'_>, message: &Message) -> bool {
    let names = names(attempt, message);
    // In a path, `/shopping-list` is a thing. As an operation, `torrent-get` is a verb.
    let may_end_in_verb = !message.operations.is_empty();
    let is_verb = |word: &String| {
        listed(GETS, word)
            || listed(SEARCHES, word)
            || (attempt.method == SOCKET && listed(LISTENS, word))
    };
    let reads = |name: &String| {
        let words = own_words(name);
        words.first().is_some_and(is_verb) || (may_end_in_verb && words.last().is_some_and(is_verb))
    };
    !names.is_empty() && names.iter().all(reads)
}

/// Whether its name is a verb that is never also the name of something that one makes, as
/// `list`, `filter` and `search` are.
pub(super) fn is_named_a_get(attempt: &Attempt<'_>, message: &Message) -> bool {
    let names = names(attempt, message);
    let gets = |name: &String| own_words(name).iter().any(|word| listed(GETS, word));
    is_named_a_read(attempt, message) && names.iter().all(gets)
}

/// Whether it says what to search for, or which page of a list it wants.
pub(super) fn has_reading_members(message: &Message) -> bool {
    asks_for_a_page(message) || message.members.iter().any(|m| is_reading_key(&m.key))
}

pub(super) fn asks_for_a_page(message: &Message) -> bool {
    let turns_page = |value: &str| {
        let words = words(value);
        (1..=4).contains(&words.len()) && words.iter().any(|word| listed("page next pager", word))
    };
    let mut members = message.members.iter();
    // A server's control is named by those around it, as in `main$pager$ctl02`.
    let is_pagers = |value: &str| {
        let last = value.rsplit('$').next().unwrap_or_default();
        let is_named = mentions(value, "pager") || mentions(last, "next");
        value.contains('$') && !value.contains(' ') && is_named && !names_a_write(last)
    };
    members.any(|m| is_paging_key(&m.key) || turns_page(&m.value) || is_pagers(&m.value))
}

/// Whether it says how many rows it wants.
pub(super) fn asks_for_rows(message: &Message) -> bool {
    message.members.iter().any(|member| {
        member.value.parse::<u32>().is_ok() && listed(SIZE_KEYS, &words(&member.key).concat())
    })
}

pub(super) fn is_reading_key(key: &str) -> bool {
    let words = words(key.split('[').next().unwrap_or_default()).concat();
    is_paging_key(key) || listed(SEARCH_KEYS, &words) || listed(SEARCHES, &words)
}

pub(super) fn is_paging_key(key: &str) -> bool {
    let words = words(key.split('[').next().unwrap_or_default()).concat();
    listed(SIZE_KEYS, &words) || listed(PLACE_KEYS, &words)
}

/// Whether a socket message only opens its protocol, or keeps it open.
pub(super) fn is_greeting(attempt: &Attempt<'_>, message: &Message) -> bool {
    let body = attempt.body.unwrap_or_default();
    // The frames of Engine.IO are a digit or two.
    let is_frame = body.len() <= 2 && body.bytes().all(|byte| byte.is_ascii_digit());
    let greets = |name: &String| listed(GREETINGS, &words(name).concat());
    let is_named = !message.operations.is_empty() && message.operations.iter().all(greets);
    attempt.method == SOCKET && attempt.body.is_some() && (is_frame || is_named)
}

/// Whether it holds a message of SAML or OpenID Connect, which a page posts on by itself.
pub(super) fn resumes_a_login(message: &Message) -> bool {
    let mut members = message.members.iter();
    members.any(|member| listed("SAMLRequest SAMLResponse id_token", &member.key))
}

/// Whether a label is one of those that open a page and do nothing more.
pub fn is_viewing_label(label: &str) -> bool {
    let mut all = words(label);
    all.retain(|word| !word.chars().all(|c| c.is_ascii_digit()));
    let is_verb = |word: &String| listed(VIEWING_VERBS, word);
    let is_noun = |word: &String| listed(VIEWING_NOUNS, word);
    match &all[..] {
        [] => false,
        // "Show on homepage" and "Clear history" do more.
        [word] if word.chars().any(is_unspaced) => {
            let mut verbs = VIEWING_VERBS.split_whitespace();
            is_noun(word) || verbs.any(|verb| word.starts_with(verb) && word.chars().count() <= 5)
        }
        [_] | [_, _] => {
            all.iter().any(is_verb) || all.iter().all(is_noun) || all == ["read", "more"]
        }
        _ => false,
    }
}

/// Whether an address says that it shows a record or a form.
pub(super) fn is_viewing_address(url: &url::Url) -> bool {
    let mut names = segments(url);
    let has_id = names.iter().any(|name| is_id(name)) || url.query_pairs().any(|(_, v)| is_id(&v));
    names.retain(|name| !is_id(name));
    let shows = |name: &String| {
        listed("view show detail details edit change", name)
            || (!has_id && listed("new add create", name))
    };
    names.last().is_some_and(shows)
}

/// What it is called: its operations, or else the last part of its path that is no id.
fn names(attempt: &Attempt<'_>, message: &Message) -> Vec<String> {
    if !message.operations.is_empty() || attempt.method == SOCKET {
        return message.operations.clone();
    }
    let last = segments(attempt.url).into_iter().rfind(|part| !is_id(part));
    let batch = last.iter().flat_map(|last| last.split(','));
    batch.map(str::to_owned).collect()
}

/// The words of a name, without what it is a method of.
fn own_words(name: &str) -> Vec<String> {
    words(name.rsplit(['.', '/', ':']).next().unwrap_or_default())
}

const GETS: &str = "get fetch load lookup find count retrieve paginate detail details";
const SEARCHES: &str = "search query queries list filter browse suggest autocomplete msearch \
    suche suchen recherche rechercher buscar busqueda pesquisar cerca zoeken szukaj";
const LISTENS: &str = "subscribe sub";
const GREETINGS: &str = "ping pong 2probe heartbeat keepalive hello connect connectioninit";
const SEARCH_KEYS: &str = "q keyword keywords term filters sort orderby where";
const SIZE_KEYS: &str = "limit perpage pagesize length take maxresults rows offset skip";
const PLACE_KEYS: &str = "page p start first cursor pagetoken";
const VIEWING_VERBS: &str = "view show see browse inspect edit ansehen anzeigen bearbeiten voir \
    afficher modifier ver mostrar editar visualizza modifica bekijken bewerken zobacz edytuj \
    просмотр посмотреть редактировать 表示 編集 查看 编辑 보기";
const VIEWING_NOUNS: &str = "details detail info overview summary preview history log logs diff \
    changes comments files source tree more all next previous prev older newer back search \
    übersicht vorschau verlauf versionen mehr weiter weiterlesen détails aperçu historique \
    detalles historial detalhes dettagli szczegóły подробнее 詳細 履歴 详情 历史 상세";
