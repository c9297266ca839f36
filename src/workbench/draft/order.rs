//! What an author asks for. Each part is read by itself, so that all mistakes are told at once.

use indexmap::IndexMap;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use crate::outcome::failure::Failure;
use crate::spec::{Effect, Paging, Problem, Step, Test, Token, WORKBENCH};
use crate::text::wording::{LONGEST_WORD, clip, suggest};
use crate::workbench::invalid;

#[derive(Debug, Default)]
pub struct Order {
    pub name: String,
    pub description: Option<String>,
    pub url: Option<String>,
    /// A tool's name, or a request's id.
    pub from: Option<String>,
    pub effect: Option<Effect>,
    pub params: Map<String, Value>,
    pub fields: Value,
    /// Keys of a spec's `request` and `result`, which replace those that it starts with.
    pub request: Map<String, Value>,
    pub result: Map<String, Value>,
    /// `Some(None)` has wma work it out again.
    pub paging: Option<Option<Paging>>,
    pub steps: Option<Vec<Step>>,
    pub tokens: Option<IndexMap<String, Token>>,
    pub tests: Option<Vec<Test>>,
    pub delete: bool,
}

struct Reader {
    written: Map<String, Value>,
    mistakes: Vec<Problem>,
}

impl Order {
    pub fn read(mut written: Map<String, Value>) -> Result<(Self, Vec<Problem>), Failure> {
        if crate::replay::size(&written) > LONGEST {
            let message = format!("A draft is at most {LONGEST} bytes.");
            return Err(invalid(message, "Leave out what wma can work out."));
        }
        // A step's origin and method go without saying, as the request's do.
        let steps = written.get_mut("steps").and_then(Value::as_array_mut);
        let requests = steps
            .into_iter()
            .flatten()
            .filter_map(|s| s.get_mut("request"));
        for request in requests.filter_map(Value::as_object_mut) {
            request.entry("method").or_insert("GET".into());
            request.entry("origin").or_insert("".into());
        }
        let paging = written.get("paging").filter(|paging| paging.is_null());
        let reworks_paging = paging.is_some();
        let mistakes = Vec::new();
        let mut parts = Reader { written, mistakes };
        let mut order = Self {
            name: parts.take("name").unwrap_or_default(),
            description: parts.take("description"),
            url: parts.take("url"),
            from: parts.take("from"),
            effect: parts.take("effect"),
            params: parts.take("params").unwrap_or_default(),
            fields: parts.take("fields").unwrap_or_default(),
            request: parts.take("request").unwrap_or_default(),
            result: parts.take("result").unwrap_or_default(),
            paging: parts
                .take("paging")
                .map(Some)
                .or(reworks_paging.then_some(None)),
            steps: parts.take("steps"),
            tokens: parts.take("tokens"),
            tests: parts.take("tests"),
            delete: parts.take("delete").unwrap_or_default(),
        };
        let select: Option<String> = parts.take("select");
        order
            .result
            .extend(select.map(|at| ("at".to_owned(), at.into())));
        order.name = order.name.trim_end_matches(super::CHANGE).to_owned();

        let Reader {
            written,
            mut mistakes,
        } = parts;
        mistakes.extend(written.keys().map(|key| {
            let fix = suggest(key, KEYS.split(' '));
            Problem::new(clip(key, LONGEST_WORD), "This is not a known key.", fix)
        }));
        if WORKBENCH.contains(&&*order.name) {
            mistakes.push(Problem::new(
                "name",
                "That is one of wma's own tools.",
                "Choose another.",
            ));
        }
        if order
            .tests
            .as_ref()
            .is_some_and(|tests| tests.len() > MOST_TESTS)
        {
            let fix = format!("Keep at most {MOST_TESTS}.");
            mistakes.push(Problem::new("tests", "There are too many.", fix));
        }
        Ok((order, mistakes))
    }
}

impl Reader {
    fn take<T: DeserializeOwned>(&mut self, key: &str) -> Option<T> {
        let value = self
            .written
            .shift_remove(key)
            .filter(|value| !value.is_null())?;
        let read = Problem::reading(key, &value).map_err(|problem| match key {
            "paging" => Problem {
                fix: PAGING.to_owned(),
                ..problem
            },
            _ => problem,
        });
        read.map_err(|problem| self.mistakes.push(problem)).ok()
    }
}

const KEYS: &str = "name description url from effect params fields select request result paging \
    steps tokens tests delete";
const PAGING: &str = r#"Leave it out, and put {{cursor}} in the request. Or write {"next":N}, where N is "link", "offset", {"page":{"start":1}} or {"token":"/pointer"}."#;
const LONGEST: usize = 20_000;
const MOST_TESTS: usize = 8;
