//! What a browser tool can be asked to do. Several operations may share one tool.

use serde::Deserialize;
use serde_json::{Map, Value};

use super::caps;
use crate::browser::live::{Chord, Click, Direction, Format, Level, Selector};

/// One call, or one step of a batch.
#[derive(Deserialize)]
pub struct Request {
    #[serde(flatten)]
    pub operation: Operation,
    pub postcondition: Option<String>,
    pub request_id: Option<String>,
    /// Keeps only the lines of the page that match.
    pub find: Option<String>,
    /// The page that a reading tool opens first.
    #[serde(skip)]
    pub visit: Option<String>,
}

#[derive(Deserialize)]
#[serde(
    tag = "action",
    rename_all = "snake_case",
    rename_all_fields = "camelCase"
)]
pub enum Operation {
    Open {
        url: String,
    },
    Back,
    Forward,
    Reload,
    Snapshot {
        target: Option<Selector>,
        cursor: Option<String>,
        depth: Option<usize>,
        #[serde(default)]
        urls: bool,
    },
    Click {
        target: Selector,
        #[serde(flatten)]
        how: Click,
    },
    Hover {
        target: Selector,
    },
    Type {
        target: Selector,
        text: String,
        #[serde(default)]
        submit: bool,
        #[serde(default)]
        slowly: bool,
    },
    Fill {
        fields: Vec<Field>,
    },
    Choose {
        target: Selector,
        values: Vec<String>,
    },
    Press {
        key: Chord,
        target: Option<Selector>,
    },
    Wait(Wait),
    Screenshot {
        target: Option<Selector>,
        #[serde(default)]
        full_page: bool,
        #[serde(default, rename = "type")]
        format: Format,
    },
    Drag {
        start_target: Selector,
        end_target: Selector,
    },
    Downloads,
    Scroll {
        target: Option<Selector>,
        direction: Option<Direction>,
    },
    Upload {
        target: Option<Selector>,
        #[serde(default)]
        paths: Vec<String>,
    },
    Dialog {
        accept: bool,
        prompt_text: Option<String>,
    },
    Resize {
        width: u32,
        height: u32,
    },
    Quit,
    List,
    New {
        url: Option<String>,
    },
    Select {
        index: usize,
    },
    Close {
        index: Option<usize>,
    },
    Console {
        level: Option<Level>,
        #[serde(default)]
        all: bool,
    },
    Network {
        filter: Option<String>,
        #[serde(default, rename = "static")]
        assets: bool,
        #[serde(default)]
        all: bool,
    },
    Batch {
        steps: Vec<Step>,
    },
    Learn {
        goal: Option<String>,
    },
    Propose(Proposal),
    Evaluate {
        function: String,
        target: Option<Selector>,
    },
    #[serde(skip)]
    Optional(caps::Operation),
}

#[derive(Deserialize)]
pub struct Field {
    pub target: Selector,
    pub value: Value,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Wait {
    pub text: Option<String>,
    pub text_gone: Option<String>,
    pub target: Option<Selector>,
    pub time: Option<f64>,
}

#[derive(Deserialize)]
pub struct Step {
    pub tool: String,
    #[serde(default)]
    pub arguments: Map<String, Value>,
}

#[derive(Deserialize)]
pub struct Proposal {
    pub tool: String,
    pub name: Option<String>,
    pub description: Option<String>,
}

impl From<Operation> for Request {
    fn from(operation: Operation) -> Self {
        Self {
            operation,
            postcondition: None,
            request_id: None,
            find: None,
            visit: None,
        }
    }
}

impl Operation {
    /// The URL that it opens, as it was given.
    pub fn url(&self) -> Option<&str> {
        match self {
            Self::Open { url } | Self::New { url: Some(url) } => Some(url),
            _ => None,
        }
    }

    /// Whether it can be done while the page answers nothing.
    pub fn needs_no_page(&self) -> bool {
        use Operation::{Close, Console, Dialog, Downloads, List, Network};
        matches!(
            self,
            Dialog { .. } | Downloads | List | Close { .. } | Console { .. } | Network { .. }
        )
    }
}
