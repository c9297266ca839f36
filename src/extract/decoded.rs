//! Fields whose text is an encoding of their value.

use indexmap::IndexMap;
use serde_json::Value;

use super::{Data, Row};
use crate::spec::codec::opened;
use crate::spec::{Extraction, Field, Layer};

/// Opens each field that has `decode`. Text that is not in those encodings stays as it is.
pub fn apply(how: &Extraction, mut data: Data) -> Data {
    match &mut data {
        Data::Rows(rows) => rows.iter_mut().for_each(|row| in_row(&how.fields, row)),
        Data::Record(record) => in_row(&how.fields, record),
    }
    data
}

fn in_row(fields: &IndexMap<String, Field>, row: &mut Row) {
    let is_plain = |field: &Field| field.decode.is_empty() && field.fields.is_empty();
    for (name, field) in fields.iter().filter(|(_, field)| !is_plain(field)) {
        if let Some(value) = row.get_mut(name) {
            in_value(&field.decode, &field.fields, value);
        }
    }
}

fn in_value(layers: &[Layer], fields: &IndexMap<String, Field>, value: &mut Value) {
    match value {
        Value::Array(items) => items
            .iter_mut()
            .for_each(|item| in_value(layers, fields, item)),
        Value::Object(row) => in_row(fields, row),
        Value::String(text) => {
            if let Some(inner) = opened(layers, text) {
                *value = inner;
            }
        }
        _ => {}
    }
}
