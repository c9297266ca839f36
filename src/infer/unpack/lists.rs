//! A value that is a list with something between its items, such as `3,8`.

use serde_json::Value;

use crate::infer::Role;
use crate::infer::inputs::Input;
use crate::infer::known::Known;
use crate::model::ids::is_id;

/// Makes an input a list, if it has held one item and several, all of one kind.
pub fn split(input: &mut Input, known: &Known) {
    let values = input.values();
    let texts: Option<Vec<&str>> = values.iter().map(|value| value.as_str()).collect();
    let is_open = matches!(input.role, Role::Filter | Role::Id) && input.offered.values.is_empty();
    let Some(texts) = texts.filter(|_| is_open) else {
        return;
    };
    let joins = |separator: &&str| {
        let items: Vec<&str> = texts.iter().flat_map(|t| t.split(separator)).collect();
        let in_one_column = || {
            known.columns(items[0]).any(|column| {
                let has = |item: &&str| column.entries.iter().any(|(own, _)| own == item);
                items.iter().all(has)
            })
        };
        items.len() > texts.len()
            && texts.iter().any(|text| !text.contains(separator))
            && (items.iter().all(|item| is_id(item) || texts.contains(item)) || in_one_column())
    };
    let Some(separator) = [",", "|", ";"].into_iter().find(joins) else {
        return;
    };
    for value in input
        .observed
        .iter_mut()
        .chain([&mut input.default])
        .flatten()
    {
        let items = value.as_str().unwrap_or_default().split(separator);
        *value = items
            .filter(|item| !item.is_empty())
            .map(Value::from)
            .collect();
    }
    input.joined_by = Some(separator.to_owned());
}
