//! A parameter's `look_up`: a listing becomes the step that turns a name into the site's id.

use serde::Deserialize;

use super::order::Order;
use crate::compile::trim;
use crate::extract::json::plain;
use crate::spec::{
    CURSOR, Effect, Extraction, Field, FieldType, Format, ID, LABEL, LookUp, ParamType, Problem,
    Shape, Step, Tool, Via,
};
use crate::store::Site;
use crate::text::pointer::child;
use crate::text::wording::{LONGEST_WORD, clip, suggest};
use crate::workbench::named;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Wanted {
    tool: String,
    /// Two of its fields.
    label: String,
    id: String,
    /// Cuts the id out of its field. That of a link is its last part otherwise.
    pattern: Option<String>,
    /// The listing's parameter that searches for the name.
    search: Option<String>,
}

pub const KEY: &str = "look_up";

pub fn add_steps(site: &Site, tool: &mut Tool, order: &Order, mistakes: &mut Vec<Problem>) {
    for (name, param) in &order.params {
        let Some(written) = param.get(KEY) else {
            continue;
        };
        let is_its = |step: &Step| step.look_up.as_ref().is_some_and(|l| l.argument == *name);
        tool.steps.retain(|step| !is_its(step));
        if written.is_null() {
            continue;
        }
        let at = format!("params.{}.{KEY}", clip(name, LONGEST_WORD));
        let problem = |(why, fix): Fault| Problem::new(&at, why, fix);
        let wanted = Problem::reading(&at, written).map_err(|one| vec![one]);
        let made = wanted.and_then(|wanted: Wanted| {
            let listing = named(site, &wanted.tool).map_err(|f| vec![(f.message, f.suggestion)]);
            let made = listing.and_then(|listing| step(listing, name, &wanted));
            made.map_err(|faults| faults.into_iter().map(problem).collect())
        });
        match made {
            // The other steps may need the id.
            Ok(step) => tool.steps.insert(0, step),
            Err(all) => mistakes.extend(all),
        }
        let undescribed = tool.params.get_mut(name);
        if let Some(own) = undescribed.filter(|_| param.get("description").is_none()) {
            own.description.clear();
        }
    }
    take_text(tool);
}

/// A name is text, whatever its id is.
fn take_text(tool: &mut Tool) {
    for how in tool.steps.iter().filter_map(|step| step.look_up.as_ref()) {
        let param = tool.params.get_mut(&how.argument);
        let is_text = |kind| matches!(kind, ParamType::String | ParamType::List);
        if let Some(param) = param.filter(|param| !is_text(param.kind)) {
            param.kind = ParamType::String;
            let examples = param.examples.iter_mut();
            examples.for_each(|example| *example = plain(example).into());
        }
    }
}

type Fault = (String, String);

fn step(mut listing: Tool, argument: &str, wanted: &Wanted) -> Result<Step, Vec<Fault>> {
    let (label, id) = (field(&listing, &wanted.label), field(&listing, &wanted.id));
    let (search, label, mut id) = match (searching(&listing, wanted), label, id) {
        (Ok(search), Ok(label), Ok(id)) => (search, label, id),
        (search, label, id) => {
            let faults = [search.err(), label.err(), id.err()];
            return Err(faults.into_iter().flatten().collect());
        }
    };
    let first = listing.paging.take().and_then(|paging| paging.first);
    trim::retire(&mut listing, CURSOR, first.as_ref());
    for (name, param) in listing.params.clone() {
        if search.as_ref() != Some(&name) {
            trim::retire(&mut listing, &name, param.fallback());
        }
    }
    if let Some(search) = search.filter(|name| name != argument) {
        listing.rename_param(&search, argument);
    }

    let is_link = id.kind == FieldType::Link && id.pattern.is_none();
    let pattern = wanted.pattern.clone();
    if let Some(pattern) = pattern.or(is_link.then(|| LAST_PART.to_owned())) {
        id.pattern = Some(pattern);
    }
    let fields = [(LABEL, label), (ID, id)];
    let own = listing.result;
    let result = Extraction {
        fields: fields.map(|(name, f)| (name.to_owned(), f)).into(),
        labels: Default::default(),
        extra: Vec::new(),
        total: None,
        only_hit: None,
        ..own
    };
    let look_up = LookUp {
        argument: argument.to_owned(),
        result,
        id_pattern: None,
    };
    Ok(Step {
        look_up: Some(look_up),
        ..Step::new(&wanted.tool, listing.request)
    })
}

/// The parameter that gets the name. A listing of one page needs none.
fn searching(listing: &Tool, wanted: &Wanted) -> Result<Option<String>, Fault> {
    let fault = |why: &str, fix: &str| Err((format!("{} {why}.", wanted.tool), fix.to_owned()));
    let is_plain = listing.via == Via::Http && listing.steps.is_empty();
    if !is_plain || listing.effect != Effect::Read || listing.result.shape != Shape::Rows {
        return fault("is no listing of one plain request", "Draft one.");
    }
    let mut needed = listing.params.iter().filter(|(_, p)| p.must_be_given());
    match wanted.search.as_ref().or(needed.next().map(|(n, _)| n)) {
        Some(name) if !listing.params.contains_key(name) => {
            let fix = suggest(name, listing.params.keys().map(String::as_str));
            fault("has no such parameter", &fix)
        }
        None if listing.proof.paged.is_some() => fault(
            "has several pages, and a look-up reads one",
            "Name in `search` its parameter that finds a name, or ask for all in one page.",
        ),
        search => Ok(search.cloned()),
    }
}

/// How a listing reads one of the fields that it returns, or could.
fn field(listing: &Tool, name: &str) -> Result<Field, Fault> {
    let how = &listing.result;
    let relabelled = how.labels.iter().find(|(_, new)| *new == name);
    let own = relabelled.map_or(name, |(old, _)| old);
    let known = || listing.proof.fields.iter().chain(&how.extra);
    let at = match how.format {
        Format::Table => own.to_owned(),
        _ => child("", own),
    };
    let field = match how.fields.get(own) {
        Some(field) => field.clone(),
        None if known().any(|known| known == name) => Field {
            at,
            ..Field::default()
        },
        None => {
            let names = how.fields.keys().chain(known()).map(String::as_str);
            let why = format!(
                "{} has no field `{}`.",
                listing.name,
                clip(name, LONGEST_WORD)
            );
            return Err((why, suggest(name, names)));
        }
    };
    Ok(Field {
        extra: false,
        ..field
    })
}

const LAST_PART: &str = "([^/?#&=]+)/?$";
