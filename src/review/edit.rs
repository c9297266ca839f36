//! One change to a site, as data, so that it can be sent, undone and made again.

use serde::{Deserialize, Serialize};
use serde_json::{Number, Value};

use crate::spec::{Effect, Narrowing, ParamType, Problem, Repair, Reshaping, Tool};
use crate::store::{Reason, Site, leave_needed};

/// A value may be text as it was typed: it takes its parameter's type.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "edit", rename_all = "snake_case", deny_unknown_fields)]
pub enum Edit {
    /// Also approves the request. One that needs approval is refused unless `confirmed`.
    Enable {
        tool: String,
        #[serde(default)]
        confirmed: bool,
    },
    Disable {
        tool: String,
    },
    Rename {
        tool: String,
        name: String,
    },
    Describe {
        tool: String,
        description: String,
    },
    Narrow {
        tool: String,
        param: String,
        to: Narrow,
    },
    /// Whether a call that chooses no fields gets this one.
    Field {
        tool: String,
        field: String,
        returned: bool,
    },
    /// Accepts the tool's pending repair.
    Repair {
        tool: String,
    },
    RenameParam {
        tool: String,
        param: String,
        name: String,
    },
    RenameField {
        tool: String,
        field: String,
        name: String,
    },
    /// Also withdraws its approval, and turns down an agent's change of it.
    Delete {
        tool: String,
    },
    /// Takes the change that an agent has proposed. If that approves a request, it is refused
    /// unless `confirmed`.
    AcceptChange {
        tool: String,
        #[serde(default)]
        confirmed: bool,
    },
    DismissChange {
        tool: String,
    },
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum Narrow {
    Fixed(Value),
    Hidden,
    /// `None` goes back to the compiled default.
    Default(Option<Value>),
    Range {
        minimum: Option<Number>,
        maximum: Option<Number>,
    },
    /// With none, it goes back to the compiled choices.
    Choices(Vec<Value>),
    /// Lifts all narrowing.
    Open,
}

impl Edit {
    /// The name that its tool has before it is made.
    pub fn tool(&self) -> &str {
        match self {
            Self::Enable { tool, .. }
            | Self::Disable { tool }
            | Self::Rename { tool, .. }
            | Self::Describe { tool, .. }
            | Self::Narrow { tool, .. }
            | Self::Field { tool, .. }
            | Self::RenameParam { tool, .. }
            | Self::RenameField { tool, .. }
            | Self::Delete { tool }
            | Self::AcceptChange { tool, .. }
            | Self::DismissChange { tool }
            | Self::Repair { tool } => tool,
        }
    }

    /// What it does, as a phrase such as "enable list_books".
    pub fn summary(&self) -> String {
        match self {
            Self::Enable { tool, .. } => format!("enable {tool}"),
            Self::Disable { tool } => format!("disable {tool}"),
            Self::Rename { tool, name } => format!("rename {tool} to {name}"),
            Self::Repair { tool } => format!("repair {tool}"),
            Self::RenameParam {
                tool,
                param: old,
                name,
            }
            | Self::RenameField {
                tool,
                field: old,
                name,
            } => {
                format!("rename {old} of {tool} to {name}")
            }
            Self::Delete { tool } => format!("delete {tool}"),
            Self::AcceptChange { tool, .. } => format!("accept the agent's change of {tool}"),
            Self::DismissChange { tool } => format!("turn down the agent's change of {tool}"),
            Self::Describe { tool, .. } => format!("describe {tool}"),
            Self::Narrow { tool, param, to } => match to {
                Narrow::Fixed(_) => format!("fix {param} of {tool}"),
                Narrow::Hidden => format!("hide {param} of {tool}"),
                Narrow::Open => format!("reset {param} of {tool}"),
                _ => format!("narrow {param} of {tool}"),
            },
            Self::Field {
                tool,
                field,
                returned,
            } => match returned {
                true => format!("return {field} from {tool}"),
                false => format!("leave {field} out of {tool}"),
            },
        }
    }

    /// Why the spec is to be backed up before this is saved, if it is.
    pub(super) fn backup(&self) -> Option<Reason> {
        match self {
            Self::Repair { .. } => Some(Reason::Refresh),
            Self::Delete { .. } => Some(Reason::Delete),
            Self::AcceptChange { .. } => Some(Reason::Change),
            _ => None,
        }
    }

    /// `repairs` are a refresh's, and are kept fit for the site. After a refusal, both may be half
    /// changed.
    pub(super) fn make(&self, site: &mut Site, repairs: &mut Vec<Repair>) -> Result<(), Problem> {
        let mut reshape = |edit: Reshaping<'_>| {
            let old = site.spec.clone();
            site.reshape(self.tool(), edit)?;
            *repairs = old.carry(repairs, &site.spec, edit);
            Ok(())
        };
        match self {
            Self::Enable { tool, confirmed } => match caution(site.spec.tool(tool)?) {
                Some(caution) if !confirmed => {
                    Err(Problem::new("confirmed", caution, "Confirm it first."))
                }
                _ => site.set_enabled(tool, true),
            },
            Self::Repair { tool } => {
                let message = format!("{} has no repair waiting.", site.spec.tool(tool)?.name);
                let none = Problem::new("tool", message, "Run `wma refresh`.");
                site.accept(&pending(repairs, site, tool).ok_or(none)?)
            }
            Self::Disable { tool } => site.set_enabled(tool, false),
            Self::Rename { tool, name } => reshape(&|spec| spec.rename(tool, name)),
            Self::RenameParam { tool, param, name } => {
                reshape(&|spec| spec.rename_param(tool, param, name))
            }
            Self::RenameField { tool, field, name } => {
                reshape(&|spec| spec.rename_field(tool, field, name))
            }
            Self::Delete { tool } => reshape(&|spec| spec.delete(tool)),
            Self::AcceptChange { tool, confirmed } => {
                accept_change(site, repairs, tool, *confirmed)
            }
            Self::DismissChange { tool } => proposed(site, tool).map(|_| site.dismiss_change(tool)),
            Self::Describe { tool, description } => site.spec.describe(tool, description),
            Self::Narrow { tool, param, to }
                if to.splits_an_integer(site.spec.tool(tool)?, param) =>
            {
                let message = format!("{param} takes whole numbers.");
                Err(Problem::new(
                    "range",
                    message,
                    "Give the range in whole numbers.",
                ))
            }
            Self::Narrow { tool, param, to } => site.spec.narrow(tool, param, |param| {
                // Any other narrowing offers the parameter again.
                let mut narrow = Narrowing {
                    fixed: None,
                    hidden: false,
                    ..param.narrow.clone()
                };
                match to.clone() {
                    Narrow::Fixed(value) => narrow.fixed = Some(param.typed(value)),
                    Narrow::Hidden => narrow.hidden = true,
                    Narrow::Default(value) => narrow.default = value.map(|v| param.typed(v)),
                    Narrow::Range { minimum, maximum } => {
                        (narrow.minimum, narrow.maximum) = (minimum, maximum);
                    }
                    Narrow::Choices(values) => {
                        let typed = values.into_iter().map(|value| param.typed_item(value));
                        let distinct: indexmap::IndexSet<Value> = typed.collect();
                        narrow.choices = distinct.into_iter().collect();
                    }
                    Narrow::Open => narrow = Narrowing::default(),
                }
                param.narrow = narrow;
            }),
            Self::Field {
                tool,
                field,
                returned,
            } => site.spec.choose_field(tool, field, *returned),
        }
    }
}

impl Narrow {
    fn splits_an_integer(&self, tool: &Tool, param: &str) -> bool {
        let Self::Range { minimum, maximum } = self else {
            return false;
        };
        let mut ends = minimum.iter().chain(maximum).filter_map(Number::as_f64);
        let kind = tool.params.get(param).map(|param| param.kind);
        kind == Some(ParamType::Integer) && ends.any(|end| end.fract() != 0.0)
    }
}

fn accept_change(
    site: &mut Site,
    repairs: &mut Vec<Repair>,
    name: &str,
    confirmed: bool,
) -> Result<(), Problem> {
    let change = proposed(site, name)?;
    if let Some(caution) = caution_of_change(&change).filter(|_| !confirmed) {
        return Err(Problem::new("confirmed", caution, "Confirm it first."));
    }
    let repair = pending(repairs, site, name);
    *repairs = repairs
        .iter()
        .filter_map(|one| one.rebased(&site.spec))
        .collect();
    repairs.retain(|one| one.before.name != name);
    site.dismiss_change(name);
    site.accept(&change)?;
    let now = site.spec.tool(name)?;
    repairs.extend(repair.and_then(|repair| repair.offered_again(now)));
    Ok(())
}

fn proposed(site: &Site, name: &str) -> Result<Repair, Problem> {
    let message = format!("{} has no change waiting.", site.spec.tool(name)?.name);
    let none = Problem::new("tool", message, "The agent may have withdrawn it.");
    site.change_of(name).ok_or(none)
}

/// A change of a tool that is on is approved by accepting it.
pub(super) fn caution_of_change(change: &Repair) -> Option<String> {
    caution(&change.after).filter(|_| change.after.enabled)
}

/// The repair that fits a tool as it is now.
pub(super) fn pending(repairs: &[Repair], site: &Site, name: &str) -> Option<Repair> {
    let mut fitting = repairs.iter().filter_map(|r| r.rebased(&site.spec));
    fitting.find(|repair| repair.before.name == name)
}

/// What a person must be told before a tool's request is approved, unless it is a plain read.
pub fn caution(tool: &Tool) -> Option<String> {
    let (name, request) = (&tool.name, &tool.request);
    let sends = format!("{} {}{}", request.method, request.origin, request.path);
    leave_needed(tool).map(|_| match tool.effect {
        Effect::Write => format!("{name} CHANGES the site: {sends}"),
        Effect::Read => format!("{name} is listed as a read, but could change the site: {sends}"),
    })
}
