//! Whether a documented GET only reads. Many start, send or open something, so it takes evidence.

use serde_json::Value;

use super::operation::{Inputs, Operation};
use super::result::Answer;
use super::routes::{self, SLOT, is_resource, is_root};
use crate::infer::singular;
use crate::spec::Shape;
use crate::wording::clip;
use crate::words::{listed, words};

struct Get<'a> {
    operation: &'a Operation<'a>,
    answer: &'a Answer,
    route: Vec<&'a str>,
    needs_query: bool,
}

/// What shows that it only reads, or else why it may not.
pub fn evidence(
    operation: &Operation<'_>,
    inputs: &Inputs<'_>,
    answer: &Answer,
) -> Result<&'static str, &'static str> {
    let responses = &operation.own["responses"];
    if responses.get("201").is_some()
        || (responses.get("202").is_some() && responses.get("200").is_none())
    {
        return Err("it answers that something was made or begun");
    }
    let required = || inputs.iter().filter(|(_, input)| input.is_required);
    if required().any(|((_, name), _)| listed(COMMANDS, &name.to_lowercase())) {
        return Err("a parameter says what it is to do");
    }
    let get = Get {
        operation,
        answer,
        route: routes::route(operation.path),
        needs_query: required().any(|((place, _), _)| *place == "query"),
    };
    let found = get.by_answer().or_else(|| get.by_place());
    (found.or_else(|| get.by_name())).ok_or("nothing in the document shows that it only reads")
}

impl Get<'_> {
    /// A record alone is no evidence, since an action often answers with what it acted on.
    fn by_answer(&self) -> Option<&'static str> {
        if self.answer.result.shape == Shape::Rows {
            return Some("it answers with a list");
        }
        let named = self.route.strip_suffix(&[SLOT]).unwrap_or(&self.route);
        let noun = words(named.last()?).concat();
        let kind = words(self.answer.type_name.as_ref()?).concat();
        let is_named = noun == kind || singular(&noun) == kind;
        (is_named && self.answer.is_record()).then_some("its path names what it answers with")
    }

    fn by_place(&self) -> Option<&'static str> {
        let Operation { routes, item, .. } = self.operation;
        if self.answer.is_receipt() {
            return None;
        }
        let is_item = match &self.route[..] {
            [above @ .., last] if *last == SLOT && above.last().is_some_and(|s| *s != SLOT) => {
                routes.is_documented(above)
                    && (routes.is_collection(above) || self.answer.is_record())
            }
            _ => false,
        };
        let takes_records = item["post"]["responses"].get("201").is_some()
            || item["post"]["requestBody"]["required"] == true;
        if is_item || routes.is_record(&self.route) {
            Some("its path is that of an item in a collection")
        } else if is_resource(item) {
            Some("other methods change what is at its path")
        } else if self.needs_query {
            None
        } else if routes.is_collection(&self.route) || (takes_records && item.get("put").is_none())
        {
            Some("its path is that of a collection")
        } else {
            self.route
                .is_empty()
                .then_some("its path is the API's root")
        }
    }

    fn by_name(&self) -> Option<&'static str> {
        let own = self.operation.own;
        let text = |value: &Value| clip(value.as_str().unwrap_or_default(), LONGEST_NAME);
        let (summary, id) = (text(&own["summary"]), words(&text(&own["operationId"])));
        // Generators write "GET /path", and `getPath`, whatever the operation does.
        let mut tokens = summary.split_whitespace();
        let is_prose = tokens.nth(1).is_some_and(|token| !token.starts_with('/'));
        let is_generated =
            (self.route.iter().flat_map(|one| words(one))).all(|word| id.contains(&word));
        let gets = id.first().is_some_and(|word| word == "get");
        if is_prose && asks(&words(&summary)) {
            return Some("its summary says that it reads");
        }
        if asks(&id) && (!gets || (!is_generated && self.answer.is_record())) {
            return Some("its name says that it reads");
        }
        let last = self.route.iter().rposition(|segment| *segment != SLOT)?;
        let (above, name) = (&self.route[..last], self.route[last]);
        let name = name.strip_suffix(".json").unwrap_or(name);
        let (space, name) = name.rsplit_once('.').unwrap_or(("", name));
        let name = words(name);
        // After an unknown word, a noun may be the object of a verb, as in `/clear/logs`.
        let stands_alone = is_root(above)
            || above.last() == Some(&SLOT)
            || self.operation.routes.is_collection(above);
        let is_noun = matches!(&name[..], [word] if listed(NOUNS, word) || singular(word) != *word);
        let is_plain = !self.answer.is_receipt() || name.iter().all(|word| listed(NOUNS, word));
        let takes_little = self.route.len() - last <= 2 && (!self.needs_query || !space.is_empty());
        (asks(&name) || (is_noun && stands_alone && is_plain && takes_little))
            .then_some("its path names a read, or a thing")
    }
}

/// Whether a name begins with a verb of reading, and no second verb is joined to that.
fn asks(name: &[String]) -> bool {
    let is_joined = name.iter().take(3).any(|word| listed("and or", word));
    let is_verb = |word: &String| listed(ASKING, word.strip_suffix('s').unwrap_or(word));
    let tests = matches!(name, [check, then, ..] if check.starts_with("check") && listed("if whether", then));
    tests || (!is_joined && name.first().is_some_and(is_verb))
}

/// These only allow. A word that is missing here leaves a tool off, and makes none unsafe.
const ASKING: &str = "get list read search searche find retrieve show lookup count describe return";
const NOUNS: &str = "me info status version health history summary overview profile latest current";
const COMMANDS: &str = "action method cmd command op operation";
const LONGEST_NAME: usize = 200;
