//! Takes the credentials in a site's data out of a tool's default fields.

use indexmap::IndexSet;

use super::Evidence;
use super::reading::Reading;
use crate::secrets::holds_credential;
use crate::spec::Extraction;

/// The reading's extraction, in which each field that held a credential is extra.
pub fn withheld(reading: &Reading<'_>, evidence: &Evidence<'_>) -> Extraction {
    let is_id = |text: &str| {
        let mut urls = evidence.recording.exchanges.iter().map(|e| &e.url);
        urls.any(|url| {
            url.path().split('/').any(|segment| segment == text)
                || url.query_pairs().any(|(_, value)| value == text)
        })
    };
    let mut names: IndexSet<&String> = IndexSet::new();
    for (name, value) in reading.rows().flatten() {
        if !names.contains(name) && holds_credential(name, value, &is_id) {
            names.insert(name);
        }
    }
    let mut result = reading.result.clone();
    for name in names {
        match result.fields.get_mut(name) {
            Some(field) => field.extra = true,
            None => result.extra.push(name.clone()),
        }
    }
    result
}
