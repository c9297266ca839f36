//! The links that stand in one place of a drawn page, from row to row or down a menu.

use std::collections::{HashMap, HashSet};

use indexmap::IndexMap;

use super::ids::{is_plain_word, may_be_id};
use super::lexicon::GROUPS;
use super::routes::differing;
use super::shapes::Address;
use crate::recording::survey::{Link, List, Region};
use crate::text::words::listed;

/// Links that lead to records of one kind.
pub struct Column {
    /// Indexes of the links.
    pub members: Vec<usize>,
    /// How many addresses they have.
    pub distinct: usize,
    /// They all have one label, such as "History".
    pub is_captioned: bool,
    pub is_in_table: bool,
}

/// `rows` is how many the page's main list has.
pub fn of(links: &[(&Link, &Address)], rows: usize) -> Vec<Column> {
    let mut labels: HashMap<_, usize> = HashMap::new();
    for (link, _) in links {
        *labels.entry((&link.place.group, &link.label)).or_default() += 1;
    }
    let mut columns: IndexMap<_, Vec<usize>> = IndexMap::new();
    for (index, (link, address)) in links.iter().enumerate() {
        let count = labels[&(&link.place.group, &link.label)];
        let caption = (count >= 3 && count * 10 >= rows * 7).then_some(&link.label);
        let keys: Vec<&String> = address.query.keys().collect();
        // A menu's links to records share all but the end of their paths.
        let parent = address
            .named_segments()
            .split_last()
            .map(|(_, parent)| parent);
        let menu = parent.filter(|_| link.place.region != Region::Main);
        let form = (address.segments.len(), keys, address.actions(), menu);
        let members = columns.entry((caption, &link.place.group, form));
        members.or_default().push(index);
    }
    let each = columns.into_iter().filter_map(|((caption, ..), members)| {
        let place = &links[members[0]].0.place;
        let addresses: Vec<&Address> = members.iter().map(|at| links[*at].1).collect();
        let distinct = addresses.iter().collect::<HashSet<_>>().len();
        let is_in_table = place.list == Some(List::Main) && place.group.contains("<td");
        let are_records = match place.region {
            Region::Main => {
                (distinct >= 3 || place.list.is_some()) && are_records(&addresses, is_in_table)
            }
            _ => distinct >= 3 && addresses.iter().all(|own| ends_in_a_name(own)),
        };
        are_records.then_some(Column {
            members,
            distinct,
            is_captioned: caption.is_some(),
            is_in_table,
        })
    });
    each.collect()
}

/// False for a menu: a few plain words.
fn are_records(column: &[&Address], is_in_table: bool) -> bool {
    let paths: Vec<Vec<String>> = column.iter().map(|own| own.segments.clone()).collect();
    let Some(last) = differing(&paths).pop() else {
        return column.iter().any(|other| other.query != column[0].query);
    };
    let names: HashSet<&String> = paths.iter().map(|path| &path[last]).collect();
    is_in_table
        || names.len() > LONGEST_MENU
        || !names.iter().all(|name| is_plain_word(name))
        || (last > 0 && listed(GROUPS, &paths[0][last - 1]))
}

fn ends_in_a_name(address: &Address) -> bool {
    matches!(address.named_segments(), [.., before, last] if may_be_id(last) || listed(GROUPS, before))
}

pub const LONGEST_MENU: usize = 12;
