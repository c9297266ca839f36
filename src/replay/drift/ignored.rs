//! An argument that the rows contradict is noted, once a second look shows that it did nothing.

use serde_json::Value;

use super::asked::{Asked, nonsense};
use super::{doubt, fresh};
use crate::extract::json::plain;
use crate::extract::{Data, Extracted, Row};
use crate::outcome::note::{Note, NoteCode};
use crate::replay::{Arguments, Runtime};
use crate::spec::{Param, Tool, Via};
use crate::text::wording::{LONGEST_WORD, clip};
use crate::text::words::words;

/// Why an argument may have been ignored.
#[derive(Debug, PartialEq)]
enum Suspicion {
    /// Rows have other values in this field.
    Contradicted(String),
    /// The site gives rows for any value, and these show nothing of this one.
    Unconfirmed,
}

impl Runtime {
    pub(super) async fn ignored_arguments(
        &self,
        tool: &Tool,
        arguments: &Arguments,
        page: &Extracted,
    ) -> Vec<Note> {
        let mut notes = Vec::new();
        let is_dear = tool.documentation.is_some() || matches!(tool.via, Via::Page { .. });
        let Data::Rows(rows) = &page.data else {
            return notes;
        };
        let rows = &rows[..rows.len().min(JUDGED_ROWS)];
        for (name, value) in arguments.iter().filter(|_| !is_dear && !rows.is_empty()) {
            if let Some(suspicion) = suspicion(tool, name, value, rows)
                && self.did_nothing(tool, name, arguments, page).await
            {
                notes.push(note(name, &suspicion));
            }
        }
        notes
    }

    /// Whether the answer is the same with a value that means nothing, or with none.
    async fn did_nothing(
        &self,
        tool: &Tool,
        name: &str,
        arguments: &Arguments,
        page: &Extracted,
    ) -> bool {
        let mut other = arguments.clone();
        let mut answer = None;
        if let Some(value) = nonsense(&tool.params[name]) {
            other.insert(name.to_owned(), value);
            answer = self.page(tool, &other, None).await.ok();
        }
        if answer.is_none() && !tool.params[name].required {
            other.shift_remove(name);
            answer = self.page(tool, &other, None).await.ok();
        }
        answer.is_some_and(|other| {
            other.total == page.total && doubt::alike(other.data.rows(), page.data.rows())
        })
    }
}

fn suspicion(tool: &Tool, name: &str, value: &Value, rows: &[Row]) -> Option<Suspicion> {
    let (param, handling) = (tool.params.get(name)?, tool.proof.arguments.get(name));
    let asked = Asked::new(param, value);
    let is_left_behind = handling.is_some_and(|h| h.remembered && h.partial);
    if asked.means_all() || param.default.as_ref() == Some(value) || is_left_behind {
        return None;
    }
    let takes_anything = handling.is_some_and(|handling| handling.takes_anything);
    if fresh::search_param(tool).is_some_and(|search| search == name) {
        return (takes_anything && !hold_a_word(rows, value)).then_some(Suspicion::Unconfirmed);
    }
    // With no proof to go by, a field of the same name may spell the value in its own way.
    let namesakes = || rows.iter().filter_map(|row| row.get(name));
    let varies = || namesakes().any(|cell| Some(cell) != namesakes().next());
    let field = handling.and_then(|handling| handling.field.as_deref());
    let Some(field) = field.or_else(|| varies().then_some(name)) else {
        let is_doubtful = takes_anything && !is_known(param, &asked);
        return is_doubtful.then_some(Suspicion::Unconfirmed);
    };
    let cells = rows.iter().filter_map(|row| row.get(field));
    let (agreeing, others): (Vec<&Value>, Vec<&Value>) = cells.partition(|c| asked.admits(c));
    // One of the site's own values that no row has is its word for "all".
    let is_neutral = agreeing.is_empty() && is_known(param, &asked);
    (!others.is_empty() && !is_neutral).then(|| Suspicion::Contradicted(field.to_owned()))
}

fn is_known(param: &Param, asked: &Asked) -> bool {
    let known = param.choices.iter().chain(&param.examples);
    known.chain(param.wire.values()).any(|v| asked.equals(v))
}

fn hold_a_word(rows: &[Row], text: &Value) -> bool {
    let wanted = words(&plain(text));
    let cells = rows.iter().flat_map(Row::values);
    let mut texts = cells.map(|cell| plain(cell).to_lowercase());
    wanted.is_empty()
        || texts.any(|text| !text.starts_with("http") && wanted.iter().any(|w| text.contains(w)))
}

fn note(name: &str, suspicion: &Suspicion) -> Note {
    let evidence = match suspicion {
        Suspicion::Contradicted(field) => {
            format!("rows have other values in `{}`", clip(field, LONGEST_WORD))
        }
        Suspicion::Unconfirmed => "a meaningless value gives the same rows".to_owned(),
    };
    let message = format!(
        "The site ignored `{name}`: {evidence}. These rows are no matches for it. Check its spelling."
    );
    Note::new(NoteCode::ArgumentIgnored, message)
}

const JUDGED_ROWS: usize = 50;
