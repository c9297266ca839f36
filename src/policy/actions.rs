//! The action policy: what a browser may not be made to do unless the user allows it.
//!
//! It reads labels and addresses, so it is a control and not a guarantee.

use url::Url;

use super::signs::{ACTION_KEYS, segments};
use crate::outcome::failure::{Code, Failure};
use crate::text::wording::clip;
use crate::text::words::{listed, squeeze, words};

#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum ActionKind {
    /// Buying, paying, ordering, booking or bidding
    Purchase,
    /// Sending a message, or posting a comment
    #[value(alias = "message")]
    Send,
    /// Deleting something
    Delete,
    /// Changing, making or leaving an account
    Account,
}

/// A click, or a key that acts as one. Enter in a field is a click on its form's default button.
#[derive(Debug, Clone, Copy)]
pub struct Gesture<'a> {
    /// The control's name at the moment of acting, never one that was remembered.
    pub label: &'a str,
    /// The link's address, or the action of the form that it sends.
    pub destination: Option<&'a Url>,
}

/// The kinds that `--allow-action` named.
#[derive(Debug, Clone, Default)]
pub struct AllowedActions(pub Vec<ActionKind>);

impl AllowedActions {
    /// Refuses a gesture of any kind that was not allowed.
    pub fn check(&self, gesture: Gesture<'_>) -> Result<(), Failure> {
        let Some(rule) = gesture.rules().find(|rule| !self.0.contains(&rule.kind)) else {
            return Ok(());
        };
        let label = clip(&squeeze(gesture.label), 80);
        let subject = match label.is_empty() {
            true => "This".to_owned(),
            false => format!("{label:?}"),
        };
        Err(Failure::new(
            Code::Refused,
            format!("{subject} looks like {}, so it was not done.", rule.looks),
            format!(
                "The user can do it themselves, or start wma with --allow-action {}.",
                rule.flag
            ),
        ))
    }
}

impl Gesture<'_> {
    /// The first restricted kind that it looks like.
    pub fn kind(self) -> Option<ActionKind> {
        self.rules().next().map(|rule| rule.kind)
    }

    fn rules(self) -> impl Iterator<Item = &'static Rule> {
        let label = self.label.to_lowercase();
        let names = self.destination.map(names).unwrap_or_default();
        RULES.iter().filter(move |rule| {
            rule.fits_label(&label) || names.iter().any(|name| rule.fits_name(name))
        })
    }
}

/// Entries are parted by white space, and the words of a phrase by `_`.
struct Rule {
    kind: ActionKind,
    flag: &'static str,
    looks: &'static str,
    /// A short label begins with one of these.
    openings: &'static str,
    /// A short label is one of these, and nothing more.
    labels: &'static str,
    /// A short label holds one of these anywhere, as other languages put their verbs.
    foreign: &'static str,
    /// A part of an address is one of these, or a few words that begin with one.
    routes: &'static str,
}

impl Rule {
    fn fits_label(&self, label: &str) -> bool {
        let mut all = words(label);
        all.retain(|word| !listed(FILLER, word));
        let is_about = all.get(1).is_some_and(|word| listed(TOPICS, word));
        let is_view = all.last().is_some_and(|word| listed(VIEWS, word));
        if all.len() > LONGEST_LABEL || is_about || is_view {
            return false;
        }
        // "Save and send" sends, and "Yes, delete" deletes.
        let opens = |at: usize| {
            let follows_lead = at == 0 || listed(LEADS, &all[at - 1]) || label.contains('&');
            follows_lead && begins(&all[at..], self.openings)
        };
        let is_unspaced = |entry: &&str| entry.chars().all(|c| c >= '\u{3040}');
        let mut unspaced = self.foreign.split_whitespace().filter(is_unspaced);
        (0..all.len()).any(|at| opens(at) || begins(&all[at..], self.foreign))
            || listed(self.labels, &all.join("_"))
            || (label.chars().count() <= 16 && unspaced.any(|entry| label.contains(entry)))
    }

    fn fits_name(&self, name: &str) -> bool {
        let all = words(name);
        let is_about = all.get(1).is_some_and(|word| listed(TOPICS, word));
        listed(self.routes, &all.concat())
            || (all.len() <= 2 && !is_about && begins(&all, self.routes))
    }
}

fn begins(words: &[String], phrases: &str) -> bool {
    (1..=words.len().min(3)).any(|length| listed(phrases, &words[..length].join("_")))
}

/// The end of an address's path, and what its query says to do.
fn names(url: &Url) -> Vec<String> {
    let mut names: Vec<String> = segments(url).into_iter().rev().take(2).collect();
    let actions = url.query_pairs().into_owned();
    names.extend(actions.filter_map(|(key, value)| listed(ACTION_KEYS, &key).then_some(value)));
    names
}

static RULES: [Rule; 4] = [
    Rule {
        kind: ActionKind::Purchase,
        flag: "purchase",
        looks: "a purchase",
        openings: "buy purchase pay checkout donate preorder pre_order place_order submit_order \
            confirm_order complete_order order_now confirm_payment submit_payment make_payment \
            complete_payment authorize_payment proceed_checkout continue_checkout book_now \
            confirm_booking complete_booking reserve_now place_bid bid_now subscribe_now \
            start_subscription upgrade_plan upgrade_now transfer_money transfer_funds send_money \
            send_payment",
        labels: "check_out check_out_now rent_now",
        foreign: "kaufen bezahlen zahlungspflichtig acheter payer comprar pagar acquista paga \
            kopen betalen afrekenen kup купить оплатить 購入 注文を確定 购买 支付 구매 결제",
        routes: "checkout buy buynow purchase pay placeorder",
    },
    Rule {
        kind: ActionKind::Send,
        flag: "send",
        looks: "sending a message",
        openings: "send resend reply publish tweet retweet repost invite post_comment post_reply \
            post_message post_review post_answer post_question submit_comment submit_reply \
            submit_review submit_message submit_feedback add_comment",
        labels: "post comment post_now",
        foreign: "senden absenden abschicken antworten envoyer répondre publier enviar responder \
            publicar invia rispondi verzenden versturen wyślij отправить ответить 送信 发送 보내기 전송",
        routes: "send sendmail sendmessage reply",
    },
    Rule {
        kind: ActionKind::Delete,
        flag: "delete",
        looks: "a deletion",
        openings: "delete remove destroy erase purge wipe empty_trash empty_bin move_trash \
            drop_table drop_database confirm_deletion confirm_removal",
        labels: "",
        foreign: "löschen entfernen supprimer effacer eliminar borrar excluir apagar elimina \
            cancella verwijderen usuń удалить 削除 删除 삭제",
        routes: "delete destroy remove purge erase",
    },
    Rule {
        kind: ActionKind::Account,
        flag: "account",
        looks: "a change to an account",
        openings: "change_password reset_password update_password set_password save_password \
            change_email update_email change_username update_account save_account update_profile \
            save_profile close_account delete_account deactivate create_account sign_up signup \
            log_out logout log_off sign_out signout unsubscribe cancel_subscription \
            cancel_membership cancel_account revoke transfer_ownership enable_two_factor \
            disable_two_factor enable_2fa disable_2fa generate_token regenerate_token",
        labels: "register register_now register_account",
        foreign: "abmelden ausloggen registrieren passwort_ändern déconnexion déconnecter \
            cerrar_sesión registrarse uitloggen wyloguj выйти ログアウト 退会 注销 登出 로그아웃",
        routes: "logout logoff signout unsubscribe deactivate changepassword passwordchange \
            closeaccount deleteaccount",
    },
];

const LONGEST_LABEL: usize = 7;
const FILLER: &str = "a an the my your this to new";
const LEADS: &str = "and then yes ok confirm permanently really click";
/// After a verb, these make it the name of a page about the action.
const TOPICS: &str = "history policy guide help faq terms date status rate rates count";
/// Removing or sending one of these changes only what is shown.
const VIEWS: &str = "filter filters query search sort sorting selection";

#[cfg(test)]
mod tests {
    use super::ActionKind::{Account, Delete, Purchase, Send};
    use super::*;

    fn labelled(label: &str) -> Gesture<'_> {
        let destination = None;
        Gesture { label, destination }
    }

    #[test]
    fn labels_give_away_their_kind() {
        for (kind, labels) in [
            (
                Some(Purchase),
                "Buy now|Place your order|Pay €12.50|Confirm and pay|Jetzt kaufen|購入する",
            ),
            (
                Some(Send),
                "Send|Save & send|Post a comment|Post|Nachricht senden",
            ),
            (
                Some(Delete),
                "Delete|Yes, delete it|Permanently remove|Move to trash|Eintrag löschen",
            ),
            (
                Some(Account),
                "Change my password|Sign out|Close account|Create an account",
            ),
            (
                None,
                "Search|Next||Order by date|Purchase history|Remove filter|Posts|Post office|\
                 Sent|Log in|Submit|Send query|Book reviews|How to delete a file|\
                 Remove the old kiln from the second workshop before spring comes",
            ),
        ] {
            for label in labels.split('|') {
                assert_eq!(labelled(label).kind(), kind, "{label}");
            }
        }
    }

    #[test]
    fn a_bland_label_is_judged_by_where_it_leads() {
        for (path, kind) in [
            ("/cart/place-order", Some(Purchase)),
            ("/items/3/delete/", Some(Delete)),
            ("/index.php?do=sendMessage", Some(Send)),
            ("/user/log-out", Some(Account)),
            ("/search?q=delete", None),
            ("/purchase-history", None),
            ("/blog/send-in-the-clowns", None),
        ] {
            let url = Url::parse("https://site.test").unwrap().join(path).unwrap();
            let (label, destination) = ("Go", Some(&url));
            assert_eq!(Gesture { label, destination }.kind(), kind, "{path}");
        }
    }

    #[test]
    fn each_kind_that_a_gesture_has_must_be_allowed() {
        let check = |kinds: &[ActionKind]| {
            let verdict = AllowedActions(kinds.to_vec()).check(labelled("Delete my account"));
            verdict.map_err(|failure| failure.to_string())
        };
        assert!(check(&[]).unwrap_err().contains("--allow-action delete"));
        let second = check(&[Delete]).unwrap_err();
        assert!(second.contains("--allow-action account"));
        assert_eq!(check(&[Delete, Account]), Ok(()));
    }
}
