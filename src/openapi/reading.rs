//! Whether a documented GET only reads. Many start, send or open something, so it takes evidence.

use super::operation::{Inputs, Operation};
use super::result::Answer;
use super::routes::{self, SLOT, is_resource, is_root};
use crate::model::grammar::singular;
use crate::policy::read_names::{is_reading_noun, is_reading_verb, last_name, says_read};
use crate::spec::{Format, Shape};
use crate::text::wording::clip;
use crate::text::words::{listed, words};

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
        if self.answer.result.format == Format::File {
            return self.by_type_of_file();
        }
        let named = self.route.strip_suffix(&[SLOT]).unwrap_or(&self.route);
        let noun = words(named.last()?).concat();
        let kind = words(self.answer.type_name.as_ref()?).concat();
        let is_named = noun == kind || singular(&noun) == kind;
        (is_named && self.answer.is_record()).then_some("its path names what it answers with")
    }

    /// An action may answer with a document too, but not at a path such as `/invoices/7/pdf`.
    fn by_type_of_file(&self) -> Option<&'static str> {
        let media = self.answer.media.as_deref().unwrap_or_default();
        let endings = mime_guess::get_mime_extensions_str(media).unwrap_or_default();
        let last = words(self.route.last()?);
        let is_named = matches!(&last[..], [word] if endings.contains(&word.as_str()) || listed("download content", word));
        (is_named || media.starts_with("image/"))
            .then_some("it answers with a picture, or the file that its path names")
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
        let Operation { own, path, .. } = self.operation;
        let text = |key: &str| clip(own[key].as_str().unwrap_or_default(), LONGEST_NAME);
        let (summary, id) = (text("summary"), text("operationId"));
        // Generators write "GET /path", and `getPath`, whatever the operation does.
        let second = summary.split_whitespace().nth(1);
        if second.is_some_and(|word| !word.starts_with('/')) && says_read(&summary, path) {
            return Some("its summary says that it reads");
        }
        let in_id = words(&id);
        let mut in_path = self.route.iter().flat_map(|segment| words(segment));
        let is_own = !in_path.all(|word| in_id.contains(&word)) && self.answer.is_record();
        if says_read(&id, path) && (in_id[0] != "get" || is_own) {
            return Some("its name says that it reads");
        }
        let last = self.route.iter().rposition(|segment| *segment != SLOT)?;
        let name = last_name(self.route[last]);
        (is_reading_verb(&name) || self.is_thing(last, &name))
            .then_some("its path names a read, or a thing")
    }

    /// Whether the name at this place in the route is a noun by itself.
    fn is_thing(&self, at: usize, name: &[String]) -> bool {
        let (above, [word]) = (&self.route[..at], name) else {
            return false;
        };
        let is_plural = singular(word) != *word && !self.answer.is_receipt();
        // After an unknown word, a noun may be the object of a verb, as in `/clear/logs`.
        let stands_alone = is_root(above)
            || above.last() == Some(&SLOT)
            || self.operation.routes.is_collection(above);
        // A path such as `/files.info` has nowhere but its query for an id.
        let takes_little =
            self.route.len() - at <= 2 && (!self.needs_query || self.route[at].contains('.'));
        (is_reading_noun(word) || is_plural) && stands_alone && takes_little
    }
}

const COMMANDS: &str = "action method cmd command op operation";
const LONGEST_NAME: usize = 200;
