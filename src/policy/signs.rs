//! The words that refuse: those by which a URL, a body or a label gives away that it changes
//! something. They add to what is held. Nothing is sent merely for lacking them.

use percent_encoding::percent_decode_str;
use url::Url;

use super::message::Message;
use super::{Attempt, SOCKET, graphql};
use crate::text::words::{listed, mentions, words};

/// Query, form and JSON keys whose value says what the script is to do.
pub const ACTION_KEYS: &str = "do action act cmd command op operation method _method mode task \
    func function fn module controller route view tab verb rm";

/// Why a link must not be followed, if it must not.
pub fn risky_link(url: &Url, label: &str) -> Option<&'static str> {
    if url_acts(url) {
        return Some(URL_ACTS);
    }
    if is_guarded(url) {
        return Some(GUARDED);
    }
    label_acts(label, false).then_some(LABEL_ACTS)
}

pub(super) fn is_guarded(url: &Url) -> bool {
    url.query_pairs().any(|(key, value)| {
        let key = key.to_lowercase();
        value.len() >= 8 && GUARD_KEYS.iter().any(|sign| key.contains(sign))
    })
}

/// Why a button must not be clicked, if it must not.
pub fn risky_control(label: &str) -> Option<&'static str> {
    label_acts(label, true).then_some(LABEL_ACTS)
}

/// Whether a URL names an action that no page is likely to be named after.
pub(super) fn url_acts(url: &Url) -> bool {
    let acts = |text: &str| {
        // `Kill_Bill` is spelt as an article's title, and as no route is.
        let is_capital =
            |word: &str| word.starts_with(char::is_uppercase) && word.contains(char::is_lowercase);
        let is_title = text.contains('_') && text.split('_').all(is_capital);
        if is_title
            && url.query().is_none()
            && super::ids::ids(url).is_empty()
            && url.path().ends_with(&format!("/{text}"))
        {
            return false;
        }
        let words = words(text);
        let ends = [words.first(), words.last()];
        listed(ACTS, &words.concat())
            || (words.len() <= 3 && ends.iter().flatten().any(|word| listed(ACTS, word)))
    };
    // An app fetches the template of its "publish" form as a file.
    let ending = url.path().rsplit_once('.').map(|(_, ending)| ending);
    if url.query().is_none_or(|query| !query.contains('='))
        && ending.is_some_and(|e| listed(TEMPLATES, e))
    {
        return false;
    }
    let route = url.fragment().filter(|fragment| fragment.contains('/'));
    let in_route = route.is_some_and(|route| route.split('/').any(acts));
    let in_query = url.query_pairs().any(|(key, value)| {
        let switch = listed(ACTS, &words(&key).concat());
        // `edit_user` may open a form, and `set_config` never does.
        let sets = matches!(&words(&value)[..], [verb, _, ..] if listed("set save", verb));
        switch || (listed(ACTION_KEYS, &key.to_lowercase()) && (sets || acts(&value)))
    });
    let adds = |pair: &[String]| listed(LISTS, &pair[0]) && pair[1] == "add";
    in_route
        || in_query
        || segments(url).windows(2).any(adds)
        || segments(url).iter().rev().take(3).any(|s| acts(s))
}

/// Why a request is a write whatever caused it, if it is.
pub fn says_it_writes(attempt: &Attempt<'_>) -> Option<&'static str> {
    let operations = graphql::operations(attempt.url, attempt.body);
    if operations.iter().any(graphql::Operation::writes) {
        Some("a GraphQL mutation")
    } else if attempt.carries_sample() {
        Some("it carries what wma typed into a form")
    } else if attempt.is_posted() {
        let is_query = graphql::only_reads(attempt.url, attempt.body);
        (!is_query && post_writes(attempt)).then_some("its path or body says that it writes")
    } else {
        let only_reads = listed("GET HEAD OPTIONS", &attempt.method.to_ascii_uppercase());
        (only_reads && url_acts(attempt.url)).then_some(URL_ACTS)
    }
}

/// Whether a script's request, made once the password was taken, writes and is no step of the login.
/// An app may log out if a request that it needs fails, so one that might be a read is not counted.
pub fn writes_after_login(attempt: &Attempt<'_>) -> bool {
    let path = attempt.url.path().replace(['-', '_'], "");
    let keeps_settings = attempt.is_posted() && mentions(&path, "settings preferences prefs");
    let replaces = listed("PUT PATCH DELETE", attempt.method);
    graphql::operations(attempt.url, attempt.body).is_empty()
        && !mentions(
            &path,
            "login signin auth oauth oauth2 sso saml session sessions token",
        )
        && (keeps_settings || replaces || says_it_writes(attempt).is_some())
}

/// Whether the fields that a control adds to its form name a write. A grid may be named after
/// anything, where another field says that its page is turned.
pub fn posts_back_a_write<'a>(fields: impl Iterator<Item = (&'a String, &'a String)>) -> bool {
    let own = |text: &'a String| match text.contains("$ctl") || text.matches('$').count() > 1 {
        true => text.rsplit('$').next().unwrap_or_default(),
        false => text.as_str(),
    };
    let fields: Vec<[&str; 2]> = fields
        .map(|(name, value)| [own(name), own(value)])
        .collect();
    let writes = |field: &[&str; 2]| field.iter().any(|text| names_a_write(text));
    let turns = |field: &[&str; 2]| !writes(field) && mentions(field[1], "page");
    let acts = |field: &[&str; 2]| field.iter().any(|text| mentions(text, ACTS));
    fields.iter().any(acts) || (fields.iter().any(writes) && !fields.iter().any(turns))
}

fn post_writes(attempt: &Attempt<'_>) -> bool {
    let message = Message::of(attempt);
    let outermost = || message.members.iter().filter(|member| member.depth == 0);
    let says_so = outermost().any(|member| {
        let words = words(&member.key);
        let is_button = words.len() <= 2 && words.iter().any(|word| listed(WRITING_KEYS, word));
        let overrides =
            member.key == "_method" && !listed("get post", &member.value.to_lowercase());
        is_button || overrides || mentions(&member.key, SECRET_KEYS)
    });
    let mut names: Vec<String> = message.operations.clone();
    if attempt.method == SOCKET {
        // On a socket, to subscribe is to listen.
        names.retain(|name| !mentions(name, "subscribe unsubscribe"));
    } else {
        names.extend(segments(attempt.url).into_iter().rev().take(3));
    }
    let actions = outermost().filter(|member| listed(ACTION_KEYS, &member.key));
    names.extend(
        actions
            .filter(|_| attempt.method != SOCKET)
            .map(|m| m.value.clone()),
    );
    let mut batched = names.iter().flat_map(|name| name.split(','));
    says_so || batched.any(names_a_write)
}

/// Whether a route or operation name holds a writing verb, and does not begin with a reading one.
pub(super) fn names_a_write(name: &str) -> bool {
    let words = words(name);
    let writes = |word: &String| listed(ACTS, word) || listed(WRITES, word);
    let joined = words.iter().any(|word| listed("and or", word));
    let reads = !joined && words.first().is_some_and(|word| listed(READS, word));
    writes(&words.concat()) || (!reads && words.iter().any(writes))
}

pub(super) fn label_acts(label: &str, button: bool) -> bool {
    let lower = label.to_lowercase();
    let words = words(&lower);
    if words.len() > 5 {
        return false;
    }
    let verb = |word: &str| listed(ACTS, word) || listed(LABELS, word);
    let opening = words.iter().take(2).cloned().collect::<String>();
    let first = words.first().map_or("", String::as_str);
    let harmless = first == "toggle" && mentions(&lower, "navigation menu sidebar search filter");
    let about_filters = mentions(&lower, "filter filters search");
    !harmless
        && (verb(first)
            || verb(&opening)
            || words.iter().any(|word| listed(FOREIGN, word))
            || UNSPACED.iter().any(|word| lower.contains(word))
            || (button && !about_filters && listed(BUTTONS, first)))
}

/// The path's segments, decoded and without file extensions.
pub(super) fn segments(url: &Url) -> Vec<String> {
    let parts = url.path().split('/').filter(|part| !part.is_empty());
    let decoded = parts.map(|part| percent_decode_str(part).decode_utf8_lossy().into_owned());
    let bare = |part: String| match part.rsplit_once('.') {
        Some((stem, ending)) if listed(ENDINGS, ending) => stem.to_owned(),
        _ => part,
    };
    decoded.map(bare).collect()
}

pub(super) const GUARDED: &str = "it carries a token that guards an action";
pub(super) const LABEL_ACTS: &str = "its label names an action";
pub(super) const URL_ACTS: &str = "its URL names an action";

/// Verbs that mean an action even in the URL of a GET.
pub const ACTS: &str = "logout logoff signout signoff delete del destroy remove purge erase toggle \
    unsubscribe subscribe deactivate activate disable enable revoke approve reject cancel confirm \
    unfollow unwatch unstar unlike upvote downvote vote revert restore reset shutdown restart reboot \
    terminate kill ban unban unlock unpublish publish reopen addtocart markread markasread \
    markallread uninstall impersonate";
/// "Add" puts a record on one of these at once, with no form between.
pub const LISTS: &str = "cart basket bag wishlist watchlist favorite favorites favourite favourites \
    compare friend friends";
/// A form that is sent to one of these only changes what is shown.
pub const VIEWS: &str = "search query find filter diff compare preview";
/// Verbs that mean a write in a POST.
const WRITES: &str = "create add new insert save update edit set put patch modify change write \
    upload import send submit reply comment register signup login signin checkout purchase buy pay \
    like follow star watch mark move rename merge close archive assign invite launch start stop \
    execute trigger apply clear sync store install";
const READS: &str = "search query queries find get list fetch lookup load read filter browse \
    suggest autocomplete msearch select view show count results";
/// First words of a link that acts at once.
const LABELS: &str = "mark follow watch star like pin unpin buy pay purchase empty clear leave";
/// First words of a button that acts.
const BUTTONS: &str = "save submit send post create add update apply upload import launch run \
    rerun re execute start stop pause resume retry reload refresh sync materialize deploy merge \
    archive move rename assign invite share order checkout book donate install wipe drop report \
    fork duplicate clone accept decline block lock flag sign login log register";
const FOREIGN: &str = "abmelden ausloggen löschen entfernen kaufen déconnexion déconnecter \
    supprimer acheter eliminar borrar salir comprar excluir apagar sair elimina esci cancella \
    verwijderen uitloggen afmelden usuń wyloguj удалить выйти выход";
const UNSPACED: [&str; 9] = [
    "ログアウト",
    "削除",
    "購入",
    "退出",
    "注销",
    "登出",
    "删除",
    "로그아웃",
    "삭제",
];
const GUARD_KEYS: [&str; 6] = ["csrf", "xsrf", "nonce", "sectok", "sesskey", "authenticity"];
const TEMPLATES: &str = "ejs hbs mustache tpl";
const SECRET_KEYS: &str = "password passwd pwd";
const WRITING_KEYS: &str = "save delete destroy remove create update publish";
pub const ENDINGS: &str = "php asp aspx jsp do action cgi html htm json pl py";
