use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::json;

use super::instruction::{Deed, Instruction, parse};
use super::matching::{Choice, choose};
use crate::browser::live::{Chord, Control, Direction};

fn on(phrase: &str, deed: Deed) -> Instruction {
    Instruction::On(phrase.to_owned(), deed)
}

fn typing(text: &str, submit: bool) -> Deed {
    Deed::Type {
        text: text.to_owned(),
        submit,
    }
}

#[test]
fn each_form_of_sentence_is_read() {
    for (sentence, expected) in [
        (
            "Please click on the login button",
            on("the login button", Deed::Click),
        ),
        ("press Home", on("Home", Deed::Click)),
        (
            "press the Home key",
            Instruction::Press(Chord::named("Home")),
        ),
        ("hit ctrl+a", Instruction::Press(Chord::named("Control+a"))),
        (
            "press down arrow",
            Instruction::Press(Chord::named("ArrowDown")),
        ),
        (
            "click 'Review and submit'.",
            on("\"Review and submit\"", Deed::Click),
        ),
        (
            "type made in Delft into Title",
            on("Title", typing("made in Delft", false)),
        ),
        (
            "type \"a in b\" in Find in page, then press Enter",
            on("Find in page", typing("a in b", true)),
        ),
        (
            "enter O'Neil as the name",
            on("the name", typing("O'Neil", false)),
        ),
        (
            "fill in Email with a@b.example",
            on("Email", Deed::Set("a@b.example".into())),
        ),
        (
            "search for blue jugs",
            on("search", typing("blue jugs", true)),
        ),
        (
            "select Large from the size list",
            on("the size list", Deed::Choose("Large".into())),
        ),
        ("turn off Alerts", on("Alerts", Deed::Tick(false))),
        (
            "scroll to the bottom",
            Instruction::Scroll(Direction::Bottom),
        ),
        ("go back", Instruction::Travel(-1)),
        ("log in", on("log in", Deed::Named)),
    ] {
        assert_eq!(parse(sentence), Ok(expected), "{sentence}");
    }
}

#[test]
fn a_sentence_with_two_readings_or_two_steps_is_turned_down() {
    for (sentence, advice) in [
        ("type a in Name and b in City", "in quotes"),
        ("set Title to Road to Delft", "in quotes"),
        ("fill Name with Ines and click Save", "one step"),
        ("search for \"jug\" then open it", "one step"),
        ("go to https://example.org", "browser_open"),
        (" ", "Say one step"),
    ] {
        assert!(
            parse(sentence).is_err_and(|said| said.contains(advice)),
            "{sentence}"
        );
    }
}

#[test]
fn a_control_is_chosen_only_when_it_stands_out() {
    let page = [
        ("link", "other", "Sign in", ""),
        ("searchbox", "line", "Search", ""),
        ("button", "other", "Search", ""),
        ("link", "other", "Edit", "Blue jug Edit"),
        ("link", "other", "Edit", "Red bowl Edit"),
        ("button", "other", "Don't save", ""),
        ("link", "other", "First page", ""),
        ("checkbox", "box", "Remember me", ""),
        ("link", "other", "Issues (12)", ""),
        ("link", "other", "Closed issues of last year", ""),
        ("button", "other", "Clear search", ""),
        ("radio", "box", "Select order 7", ""),
        ("link", "other", "#7", ""),
        ("radio", "box", "Newest on top", ""),
    ];
    let control = |(number, (role, kind, name, beside))| {
        let control = json!({"number": number, "role": role, "kind": kind, "head": "", "names": [name],
            "hints": [], "options": [], "beside": beside, "quotedBeside": "", "places": "", "isBehindModal": false});
        serde_json::from_value(control).unwrap()
    };
    let controls: Vec<Control> = page.into_iter().enumerate().map(control).collect();
    for (sentence, expected) in [
        ("click the login button", Ok(0)),
        ("sign in", Ok(0)),
        ("search for jugs", Ok(1)),
        ("click the search box", Ok(1)),
        ("click Search", Ok(2)),
        ("click Edit in the red bowl row", Ok(4)),
        ("click the edit link next to Blue jug", Ok(3)),
        ("click the second Edit link", Ok(4)),
        ("click first page", Ok(6)),
        ("tick the checkbox", Ok(7)),
        ("open issues", Ok(8)),
        ("click e4", Ok(4)),
        ("click Edit", Err(vec![3, 4])),
        ("click Edit for the green vase", Err(vec![3, 4])),
        ("click the third Edit link", Err(vec![3, 4])),
        ("clear search", Err(vec![10, 1])),
        ("open order #7", Err(vec![12])),
        ("show newest on top", Err(vec![13])),
        ("click save", Err(vec![5])),
        ("click Serach", Err(vec![2, 1])),
        ("do not click Search", Err(vec![])),
        ("check Search", Err(vec![])),
    ] {
        let Ok(Instruction::On(phrase, deed)) = parse(sentence) else {
            panic!("{sentence}");
        };
        let chosen = match choose(sentence, &phrase, &deed, &controls) {
            Choice::Sure(control) => Ok(control.number),
            Choice::Unsure(all) => Err(all.iter().map(|one| one.number).collect()),
        };
        assert_eq!(chosen, expected, "{sentence}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default()
    })]

    #[test]
    fn quoted_text_is_typed_as_it_is(text in "( in | into |and press Enter|then|'|\n|[^\"\u{fdd0}-\u{fdd3}]){0,12}") {
        let sentence = format!("type \"{text}\" into Notes");
        prop_assert_eq!(parse(&sentence), Ok(on("Notes", typing(&text, false))));
    }

    #[test]
    fn any_sentence_is_read_or_turned_down_with_advice(
        sentence in "(type |click |press |set |select | in | to |the |last |box|\"|'|\\+| |\u{fdd0}|\\PC){0,12}"
    ) {
        match parse(&sentence) {
            Ok(Instruction::On(phrase, deed)) => {
                prop_assert!(!phrase.is_empty() && !phrase.contains('\u{fdd0}'), "{phrase:?}");
                prop_assert!(matches!(choose(&sentence, &phrase, &deed, &[]), Choice::Unsure(none) if none.is_empty()));
            }
            Ok(_) => prop_assert!(sentence.trim_start().starts_with("press")),
            Err(advice) => prop_assert!(advice.ends_with('.')),
        }
    }
}
