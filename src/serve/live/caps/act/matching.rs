//! Which control some words mean, by a table of scores. Pure.

use super::instruction::Deed;
use super::phrase::{Description, plain_words, readings};
use crate::browser::live::{Control, FieldKind, Selector};
use crate::model::grammar::singular;
use crate::text::words::{listed, words};

// How well the words fit a name. Only the best of these counts.
/// The same letters, whatever their case and spacing.
const SAME_NAME: i32 = 100;
/// The same words but for order, articles and plurals, or a usual other name.
const SAME_MEANING: i32 = 85;
/// All the words are in the name, which loses `EXTRA_WORD` for each other one.
const PART_OF_NAME: i32 = 80;
const EXTRA_WORD: i32 = -4;
/// All the words are in what the markup calls it, or in the text beside a field with no name.
const HINTED: i32 = 70;
/// Only a role was said, as in "the checkbox".
const ANY_NAME: i32 = 55;
/// A likely slip, or some of the words. This is enough to be offered, and never to be acted on.
const RESEMBLES: i32 = 30;

// What is added to that.
const ROLE_AS_SAID: i32 = 15;
/// Links are often drawn as buttons or tabs, and buttons as links.
const ROLE_ALIKE: i32 = 0;
const OTHER_ROLE: i32 = -40;
const CONTEXT_MISSING: i32 = -60;
/// A reading that sets words aside yields to one in which they are all the name.
const HAS_ORDINAL_OR_CONTEXT: i32 = -1;
const BEHIND_A_MODAL: i32 = -40;
/// A field is seldom what is clicked, when a button has its name.
const FIELD_CLICKED: i32 = -15;

/// The least score that is acted on, and the least lead over the next control.
const SURE: i32 = 65;
const LEAD: i32 = 14;
const WORTH_OFFERING: i32 = 10;
const FAR_BEHIND: i32 = 40;
const MOST_CANDIDATES: usize = 6;

pub enum Choice<'a> {
    Sure(&'a Control),
    /// The candidates, best first.
    Unsure(Vec<&'a Control>),
}

/// A whole sentence may also be a name, as "Clear filters" is beside a field named "Filter".
pub fn choose<'a>(
    sentence: &str,
    phrase: &str,
    deed: &Deed,
    controls: &'a [Control],
) -> Choice<'a> {
    let choice = by_phrase(phrase, deed, controls);
    let said = plain_words(sentence);
    let is_namesake = |one: &&Control| one.names.iter().any(|name| plain_words(name) == said);
    let others = match &choice {
        Choice::Sure(control) => std::slice::from_ref(control),
        Choice::Unsure(candidates) => candidates,
    };
    match controls.iter().find(is_namesake) {
        Some(namesake) if !others.iter().any(is_namesake) => {
            let all = [&[namesake], others].concat();
            Choice::Unsure(all.into_iter().take(MOST_CANDIDATES).collect())
        }
        _ => choice,
    }
}

/// The option of a `<select>` that fits some words best.
pub fn option_named<'a>(phrase: &str, select: &'a Control) -> Option<&'a str> {
    let readings = readings(phrase);
    let fit = |option: &&String| readings.iter().map(|one| name_fit(&one.name, option)).max();
    select
        .options
        .iter()
        .rev()
        .max_by_key(fit)
        .map(String::as_str)
}

fn by_phrase<'a>(phrase: &str, deed: &Deed, controls: &'a [Control]) -> Choice<'a> {
    let named = Selector::from(phrase.to_owned());
    if let Some(control) = controls.iter().find(|one| one.selector() == named) {
        return Choice::Sure(control);
    }
    let able: Vec<&Control> = controls.iter().filter(|one| can_take(one, deed)).collect();
    let mut best = vec![i32::MIN; able.len()];
    for reading in readings(phrase) {
        let scores: Vec<i32> = able.iter().map(|one| score(&reading, deed, one)).collect();
        for (best, score) in best.iter_mut().zip(by_ordinal(scores, reading.ordinal)) {
            *best = score.max(*best);
        }
    }
    let mut ranked: Vec<(i32, &Control)> = best.into_iter().zip(able).collect();
    let top = ranked.iter().map(|(score, _)| *score).max().unwrap_or(0);
    ranked.retain(|(score, _)| *score >= WORTH_OFFERING.max(top.saturating_sub(FAR_BEHIND)));
    ranked.sort_by_key(|(score, _)| -score);
    let mut rivals: Vec<(i32, &Control)> = Vec::new();
    for (score, control) in ranked {
        // Links to one address are one choice.
        let is_known =
            control.link.is_some() && rivals.iter().any(|(_, one)| one.link == control.link);
        if !is_known && rivals.len() < MOST_CANDIDATES {
            rivals.push((score, control));
        }
    }
    // With no verb, nothing says what a box or a list is to be set to.
    let needed = |control: &Control| match deed {
        Deed::Named if control.kind != FieldKind::Other => i32::MAX,
        Deed::Named => SAME_MEANING,
        _ => SURE,
    };
    let next = rivals.get(1).map_or(0, |(score, _)| *score);
    match rivals.first() {
        Some(&(score, control)) if score >= needed(control) && score - next >= LEAD => {
            Choice::Sure(control)
        }
        _ => Choice::Unsure(rivals.into_iter().map(|(_, control)| control).collect()),
    }
}

fn can_take(control: &Control, deed: &Deed) -> bool {
    use FieldKind::{Box, File, Line, Other, Picker, Select, Slider, Text};
    match deed {
        Deed::Type { .. } => matches!(control.kind, Line | Text | Picker | Slider),
        Deed::Tick(_) => control.kind == Box,
        Deed::Choose(_) => {
            control.kind == Select || listed("combobox button clickable", &control.role)
        }
        Deed::Set(_) => !matches!(control.kind, File | Other) || control.role == "combobox",
        Deed::Open => control.kind != Box,
        Deed::Named => matches!(control.kind, Other | Box | Select),
        Deed::Pick => matches!(control.kind, Select | Box | Other),
        Deed::Click | Deed::DoubleClick | Deed::RightClick | Deed::Hover | Deed::Reveal => true,
    }
}

fn score(reading: &Description, deed: &Deed, control: &Control) -> i32 {
    let is_pressable = |roles: &str| roles.split(' ').any(|role| listed(PRESSABLE, role));
    let role = match reading.roles {
        None => 0,
        Some(roles) if listed(roles, &control.role) => ROLE_AS_SAID,
        Some(roles) if is_pressable(roles) && is_pressable(&control.role) => ROLE_ALIKE,
        Some(_) => OTHER_ROLE,
    };
    let name = match deed {
        _ if reading.name.is_empty() && role != ROLE_AS_SAID => 0,
        Deed::Pick if control.kind == FieldKind::Select => {
            let fits = control
                .options
                .iter()
                .map(|option| name_fit(&reading.name, option));
            // Of several options that hold the words, none is sure.
            fits.map(|fit| {
                if fit < SAME_MEANING {
                    fit.min(RESEMBLES)
                } else {
                    fit
                }
            })
            .max()
            .unwrap_or(0)
        }
        _ if reading.name.is_empty() => ANY_NAME,
        _ => control_fit(&reading.name, control),
    };
    if name == 0 {
        return 0;
    }
    let has_context = reading.context.is_empty()
        || holds_all(
            &plain_words(&format!("{} {}", control.beside, control.places)),
            &reading.context,
        );
    let is_field = matches!(control.kind, FieldKind::Line | FieldKind::Text);
    let added = [
        (
            reading.ordinal.is_some() || !reading.context.is_empty(),
            HAS_ORDINAL_OR_CONTEXT,
        ),
        (!has_context, CONTEXT_MISSING),
        (control.is_behind_modal, BEHIND_A_MODAL),
        (
            matches!(deed, Deed::Click | Deed::Open) && is_field && reading.roles.is_none(),
            FIELD_CLICKED,
        ),
    ];
    name + role
        + added
            .iter()
            .filter(|(holds, _)| *holds)
            .map(|(_, points)| points)
            .sum::<i32>()
}

/// Of the controls that fit best, only the one in that place keeps its score.
fn by_ordinal(scores: Vec<i32>, ordinal: Option<isize>) -> Vec<i32> {
    let Some(ordinal) = ordinal else {
        return scores;
    };
    let best = scores.iter().copied().max().unwrap_or(0);
    let mut equals = (0..scores.len()).filter(|at| best - scores[*at] < LEAD);
    let meant = match ordinal {
        1.. => equals.nth(ordinal.unsigned_abs() - 1),
        _ => equals.next_back(),
    };
    let kept = |(at, score): (usize, &i32)| {
        if Some(at) == meant {
            *score
        } else {
            RESEMBLES.min(*score)
        }
    };
    scores.iter().enumerate().map(kept).collect()
}

fn control_fit(wanted: &[String], control: &Control) -> i32 {
    let named = control
        .names
        .iter()
        .map(|name| name_fit(wanted, name))
        .max();
    let is_nameless_field = named.is_none() && control.kind != FieldKind::Other;
    let beside = is_nameless_field.then_some(&control.beside);
    let mut hints = control.hints.iter().chain(beside).map(|hint| words(hint));
    // The markup of a link or button that has a name says too little about what it does.
    let takes_hints = named.is_none() || control.kind != FieldKind::Other;
    let is_hinted = takes_hints
        && hints.any(|hint| holds_all(&hint, wanted) || hint.concat() == wanted.concat());
    named.unwrap_or(0).max(if is_hinted { HINTED } else { 0 })
}

fn name_fit(wanted: &[String], name: &str) -> i32 {
    let whole = plain_words(name);
    // A count or a shortcut in brackets is no part of what a control is called.
    let bare = plain_words(name.split(['(', '[']).next().unwrap_or(name));
    if !wanted.is_empty() && [whole.concat(), bare.concat()].contains(&wanted.concat()) {
        return SAME_NAME;
    }
    let weighty = |all: &[String]| -> Vec<String> {
        all.iter()
            .filter(|word| !listed(LIGHT, word))
            .cloned()
            .collect()
    };
    let (name, wanted) = (weighty(&whole), weighty(wanted));
    let [joined, bare, said] = [name.concat(), weighty(&bare).concat(), wanted.concat()];
    if wanted.is_empty() || name.is_empty() {
        return 0;
    }
    let are_synonyms = SYNONYMS
        .iter()
        .any(|all| listed(all, &bare) && listed(all, &said));
    let is_part = holds_all(&name, &wanted);
    let is_reversed = name
        .iter()
        .any(|word| listed(REVERSING, word) && !wanted.contains(word));
    let shared = wanted
        .iter()
        .filter(|word| holds_all(&name, std::slice::from_ref(word)))
        .count();
    match () {
        () if are_synonyms || bare == said || (is_part && holds_all(&wanted, &name)) => {
            SAME_MEANING
        }
        () if is_part && !is_reversed => {
            let extra = name.len().saturating_sub(wanted.len()) as i32;
            RESEMBLES.max(PART_OF_NAME + EXTRA_WORD * extra)
        }
        () if shared * 2 >= wanted.len() || joined.contains(&said) => RESEMBLES,
        () if said.len() < 40 && strsim::normalized_damerau_levenshtein(&joined, &said) >= 0.7 => {
            RESEMBLES
        }
        () => 0,
    }
}

fn holds_all(text: &[String], wanted: &[String]) -> bool {
    let is_same =
        |a: &String, b: &String| a == b || (a.get(..2) == b.get(..2) && singular(a) == singular(b));
    wanted
        .iter()
        .all(|word| text.iter().any(|own| is_same(own, word)))
}

const PRESSABLE: &str = "button link clickable tab menuitem";
const LIGHT: &str = "the a an this my your";
/// A name with one of these does not do what the rest of it says.
const REVERSING: &str = "not dont no never without cancel undo stop out off forgot forgotten";
/// Names for one thing, without their spaces.
const SYNONYMS: [&str; 8] = [
    "login signin logon",
    "logout signout logoff",
    "register signup createaccount",
    "settings preferences",
    "username user userid loginname",
    "email emailaddress",
    "next nextpage",
    "previous prev previouspage",
];
