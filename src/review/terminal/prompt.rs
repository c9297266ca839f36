//! A line of typed text, and the edit that it stands for.

use serde_json::{Number, Value};
use tui_input::Input;

use crate::extract::json::plain;
use crate::review::{Edit, Editor, Narrow, ToolView};
use crate::spec::{Problem, split_list};

pub struct Prompt {
    pub subject: Subject,
    pub input: Input,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Subject {
    Name,
    Description,
    /// Of the parameter in this row.
    Param(usize, Limit),
    ParamName(usize),
    FieldName(usize),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Limit {
    Fixed,
    Default,
    Range,
    Choices,
}

impl Prompt {
    /// It begins with the present value.
    pub fn new(subject: Subject, view: &ToolView) -> Self {
        let text = match subject {
            Subject::Name => view.name.clone(),
            Subject::Description => view.description.clone(),
            Subject::ParamName(row) => view.params[row].name.clone(),
            Subject::FieldName(row) => view.fields[row].name.clone(),
            Subject::Param(row, limit) => {
                let (param, narrow) = (&view.params[row], &view.params[row].narrow);
                let end = |end: &Option<Number>| end.iter().map(Number::to_string).collect();
                let ends: [String; 2] = [end(&narrow.minimum), end(&narrow.maximum)];
                match limit {
                    Limit::Fixed => narrow.fixed.iter().map(as_typed).collect(),
                    Limit::Default => narrow.default.iter().map(as_typed).collect(),
                    Limit::Range if ends.concat().is_empty() => String::new(),
                    Limit::Range => ends.join(".."),
                    Limit::Choices if narrow.choices.is_empty() => {
                        as_typed(&param.choices.clone().into())
                    }
                    Limit::Choices => as_typed(&narrow.choices.clone().into()),
                }
            }
        };
        let input = Input::new(text);
        Self { subject, input }
    }

    /// The edit, if the editor would take it.
    pub fn edit(&self, editor: &Editor, view: &ToolView) -> Result<Edit, Problem> {
        let (tool, text) = (view.name.clone(), self.input.value().to_owned());
        let edit = match self.subject {
            Subject::Name => Edit::Rename { tool, name: text },
            Subject::Description => Edit::Describe {
                tool,
                description: text,
            },
            Subject::ParamName(row) => Edit::RenameParam {
                tool,
                param: view.params[row].name.clone(),
                name: text,
            },
            Subject::FieldName(row) => Edit::RenameField {
                tool,
                field: view.fields[row].name.clone(),
                name: text,
            },
            Subject::Param(row, limit) => Edit::Narrow {
                tool,
                param: view.params[row].name.clone(),
                to: narrowing(limit, text.trim())?,
            },
        };
        editor.check(&edit).map(|()| edit)
    }
}

fn narrowing(limit: Limit, text: &str) -> Result<Narrow, Problem> {
    let value = (!text.is_empty()).then(|| Value::from(text));
    let no_value = || Problem::new("fixed", "It needs a value.", "To send none, hide it.");
    let no_range = || Problem::new("range", "That is not a range.", "Write it like 1..50.");
    let end = |text: &str| match text.trim() {
        "" => Ok(None),
        text => text.parse().map(Some).map_err(|_| no_range()),
    };
    Ok(match limit {
        Limit::Fixed => Narrow::Fixed(value.ok_or_else(no_value)?),
        Limit::Default => Narrow::Default(value),
        Limit::Choices => Narrow::Choices(split_list(text)),
        Limit::Range => {
            let ends = text
                .split_once("..")
                .or(text.is_empty().then_some(("", "")));
            let (least, most) = ends.ok_or_else(no_range)?;
            Narrow::Range {
                minimum: end(least)?,
                maximum: end(most)?,
            }
        }
    })
}

/// A value as a person would type it.
pub fn as_typed(value: &Value) -> String {
    let Some(items) = value.as_array() else {
        return plain(value);
    };
    let words: Vec<String> = items.iter().map(plain).collect();
    let text = words.join(", ");
    match split_list(&text) == words {
        true => text,
        false => value.to_string(),
    }
}
