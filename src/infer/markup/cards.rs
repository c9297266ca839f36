//! The fields of a list's rows: where each is, and what to call it.

use std::collections::HashSet;

use indexmap::IndexMap;
use scraper::{ElementRef, Selector};

use super::lists::{self, List};
use super::{Page, css, is_furniture};
use crate::extract::table::{Table, field_name};
use crate::extract::{dom, json};
use crate::infer::names::kind_of;
use crate::spec::{Field, FieldType};
use crate::words::{listed, words};

pub fn fields(pages: &[&Page], list: &List) -> IndexMap<String, Field> {
    if !list.columns.is_empty() {
        return table_fields(pages, list);
    }
    let each = pages
        .iter()
        .flat_map(|page| lists::rows(page, list).into_iter().take(ROWS_PER_PAGE));
    let mut seen = HashSet::new();
    let rows: Vec<ElementRef<'_>> = each.filter(|row| seen.insert(dom::text(*row))).collect();
    let root = Spot {
        steps: Vec::new(),
        found: rows.iter().map(|row| vec![*row]).collect(),
    };
    let (mut texts, mut links) = (Vec::new(), Vec::new());
    root.gather(&mut texts, &mut links, true);

    let link = links
        .iter()
        .filter(|spot| spot.leads_to_records())
        .rev()
        .max_by_key(|spot| spot.prominence());
    let titled =
        |spot: &&Spot<'_>| spot.is_heading() || link.is_some_and(|link| link.overlaps(spot));
    let worded = |spot: &&Spot<'_>| spot.texts().any(|text| text.contains(char::is_alphabetic));
    let title = texts
        .iter()
        .filter(worded)
        .filter(|spot| spot.varies())
        .find(titled);

    let mut fields = IndexMap::new();
    let mut contents: Vec<Vec<String>> = Vec::new();
    for spot in title.into_iter().chain(&texts) {
        let content: Vec<String> = spot.texts().collect();
        if contents.contains(&content) || fields.len() >= MAX_FIELDS {
            continue;
        }
        contents.push(content);
        let is_title = title.is_some_and(|title| title.steps == spot.steps);
        let name = if is_title {
            "title".to_owned()
        } else {
            spot.name()
        };
        let name = (1..).map(|n| {
            if n == 1 {
                name.clone()
            } else {
                format!("{name}_{n}")
            }
        });
        let free = name
            .into_iter()
            .find(|name| !fields.contains_key(name) && name != "url");
        fields.extend(free.map(|name| (name.clone(), spot.field(&rows, &name))));
    }
    if let Some(link) = link {
        fields.insert("url".to_owned(), link_field(link.selector(&rows)));
    }
    fields
}

/// A table names its own columns, so only the rows' link needs a field.
fn table_fields(pages: &[&Page], list: &List) -> IndexMap<String, Field> {
    let tables = pages
        .iter()
        .flat_map(|page| lists::matches(page, &list.css));
    let Some(table) = tables
        .filter_map(Table::of)
        .max_by_key(|table| table.rows.len())
    else {
        return IndexMap::new();
    };
    let link_in = |cells: &Vec<ElementRef<'_>>, index: usize| {
        dom::tagged(*cells.get(index)?, &["a"])
            .find_map(|a| a.attr("href"))
            .map(str::to_owned)
    };
    let named = table
        .columns
        .iter()
        .enumerate()
        .filter(|(_, name)| !name.is_empty());
    let mut fields: IndexMap<String, Field> = named
        .map(|(_, name)| {
            let field = Field {
                at: name.clone(),
                kind: FieldType::Number,
                ..Field::default()
            };
            (name.clone(), field)
        })
        .collect();
    let linked = (0..table.columns.len()).find(|index| {
        let links: HashSet<String> = table
            .rows
            .iter()
            .filter_map(|row| link_in(row, *index))
            .collect();
        links.len() * 4 >= table.rows.len().max(1) * 3
    });
    if let Some(index) = linked {
        let name = if fields.contains_key("url") {
            "link"
        } else {
            "url"
        };
        fields.insert(name.to_owned(), link_field(table.columns[index].clone()));
    }
    fields
}

fn link_field(at: String) -> Field {
    Field {
        at,
        attribute: Some("href".to_owned()),
        kind: FieldType::Link,
        ..Field::default()
    }
}

/// One position in the rows' shared structure.
#[derive(Clone)]
struct Spot<'a> {
    /// The selectors that lead to it from the row.
    steps: Vec<String>,
    /// What each row has there.
    found: Vec<Vec<ElementRef<'a>>>,
}

impl<'a> Spot<'a> {
    fn gather(&self, texts: &mut Vec<Self>, links: &mut Vec<Self>, mut wants_text: bool) {
        let Some(first) = self.elements().next() else {
            return;
        };
        if dom::tag(first) == "a" {
            links.push(self.clone());
        }
        let children = self.children();
        let own: HashSet<String> = self.elements().map(own_text).collect();
        let has_blocks = self.elements().any(|e| {
            e.child_elements()
                .any(|c| !dom::inline(c) && !dom::text(c).is_empty())
        });
        let is_leaf = children
            .iter()
            .all(|child| child.texts().all(|text| text.is_empty()));
        let is_unit =
            (dom::tag(first) == "a" && !has_blocks && children.len() < 2) || self.is_time();
        // A few wordings, such as "opened by" and "closed by", only join the parts that matter.
        let has_own_data = own.len() > 1 && (own.len() > 3 || own.len() * 2 > self.found.len());
        let is_marked_up = children
            .iter()
            .all(|child| child.elements().all(lists::is_emphasis));
        let is_whole = is_leaf || is_unit || is_marked_up || (has_own_data && !has_blocks);
        if wants_text && is_whole {
            texts.extend(self.says_something().then(|| self.clone()));
            wants_text = false;
        } else if wants_text && has_own_data && own.iter().any(|text| text.len() > 3) {
            texts.push(self.clone());
        }
        if self.steps.len() < MAX_DEPTH {
            children
                .iter()
                .for_each(|child| child.gather(texts, links, wants_text));
        }
    }

    fn children(&self) -> Vec<Self> {
        let mut kinds: IndexMap<String, Vec<Vec<ElementRef<'a>>>> = IndexMap::new();
        for (row, parents) in self.found.iter().enumerate() {
            let beside = parents
                .iter()
                .filter(|_| self.steps.is_empty())
                .flat_map(|p| lists::parts(*p).split_off(1));
            for child in parents
                .iter()
                .flat_map(|p| p.child_elements())
                .chain(beside)
            {
                if !dom::unseen(child) && !is_furniture(child) && dom::tag(child) != "button" {
                    let found = kinds.entry(css::signature(child));
                    found.or_insert_with(|| vec![Vec::new(); self.found.len()])[row].push(child);
                }
            }
        }
        let spot = |step: String, found| Self {
            steps: [self.steps.clone(), vec![step]].concat(),
            found,
        };
        let mut spots = Vec::new();
        let signatures: Vec<String> = kinds.keys().cloned().collect();
        for (step, found) in kinds.into_iter().take(MAX_CHILDREN) {
            // `a` would match `a.author` too.
            let narrower = signatures.iter().filter_map(|other| {
                other
                    .strip_prefix(&step)?
                    .strip_prefix('.')?
                    .split('.')
                    .next()
            });
            let step = narrower.fold(step.clone(), |css, class| format!("{css}:not(.{class})"));
            let count = found[0].len();
            let fixed = found.iter().all(|row| row.len() == count);
            let cells = found.iter().flatten().all(|e| dom::tag(*e) == "td");
            let whole = spot(step.clone(), found);
            if (2..=MAX_CHILDREN).contains(&count) && (fixed || cells) && !whole.is_plural() {
                spots.extend((0..count).map(|index| {
                    let nth = whole
                        .found
                        .iter()
                        .map(|row| row.get(index).copied().into_iter().collect());
                    spot(
                        format!("{step}{}", css::position(whole.found[0][index])),
                        nth.collect(),
                    )
                }));
            } else {
                spots.push(whole);
            }
        }
        spots
    }

    fn elements(&self) -> impl Iterator<Item = ElementRef<'a>> + '_ {
        self.found.iter().flatten().copied()
    }

    fn texts(&self) -> impl Iterator<Item = String> + '_ {
        self.elements().map(dom::text)
    }

    fn varies(&self) -> bool {
        self.found.len() == 1 || self.texts().collect::<HashSet<_>>().len() > 1
    }

    /// Whether it holds data, and not a caption or a control that every row repeats.
    fn says_something(&self) -> bool {
        let worded = self
            .texts()
            .any(|text| text.contains(char::is_alphanumeric));
        let caption = self.texts().all(|text| text.ends_with(':'));
        let in_some = self.found.iter().any(Vec::is_empty);
        let one_link = self.hrefs().len() == 1;
        let is_data =
            self.varies() || self.is_time() || one_link || in_some || self.known_name().is_some();
        worded && !caption && is_data && (self.varies() || self.hrefs().len() <= 1)
    }

    fn hrefs(&self) -> HashSet<&str> {
        self.elements().filter_map(|e| e.attr("href")).collect()
    }

    fn leads_to_records(&self) -> bool {
        let leads = |href: &&str| {
            !href.starts_with("javascript:") && (!href.starts_with('#') || href.contains('/'))
        };
        self.hrefs().into_iter().filter(leads).count() * 5 >= self.found.len() * 3
    }

    fn prominence(&self) -> usize {
        let length =
            self.texts().map(|text| text.len().min(60)).sum::<usize>() / self.found.len().max(1);
        100 * usize::from(self.is_heading()) + 30 * usize::from(self.varies()) + length
    }

    fn overlaps(&self, other: &Self) -> bool {
        self.steps.starts_with(&other.steps) || other.steps.starts_with(&self.steps)
    }

    fn is_heading(&self) -> bool {
        self.lineage().any(|e| {
            let titled = css::classes(e).iter().any(|c| {
                words(c)
                    .last()
                    .is_some_and(|w| listed("title name headline", w))
            });
            titled || matches!(dom::tag(e), "h1" | "h2" | "h3" | "h4" | "h5" | "h6")
        })
    }

    fn is_time(&self) -> bool {
        self.elements()
            .next()
            .is_some_and(|e| e.attr("datetime").is_some())
    }

    /// Whether it is one of any number, by its container's name or tag.
    fn is_plural(&self) -> bool {
        let parent = self.lineage().nth(1);
        parent.is_some_and(|parent| class_words(parent).iter().any(|word| listed(PLURALS, word)))
    }

    /// Its first element, then that one's ancestors within the row.
    fn lineage(&self) -> impl Iterator<Item = ElementRef<'a>> {
        let first = self.elements().next();
        first
            .into_iter()
            .flat_map(|e| std::iter::once(e).chain(dom::ancestors(e)))
            .take(self.steps.len())
    }

    /// It, and the ancestors that hold nothing else.
    fn wrappers(&self) -> Vec<ElementRef<'a>> {
        let text = self.texts().next();
        self.lineage()
            .take_while(|e| Some(dom::text(*e)) == text)
            .collect()
    }

    fn known_name(&self) -> Option<String> {
        let wrappers = self.wrappers();
        let declared = ["itemprop", "data-label", "data-field", "data-title"];
        let declared = wrappers
            .iter()
            .find_map(|e| declared.iter().find_map(|name| e.attr(name)));
        let plural = || {
            self.lineage()
                .take(3)
                .flat_map(class_words)
                .find(|word| listed(PLURALS, word))
        };
        let known = || {
            wrappers
                .iter()
                .flat_map(|e| class_words(*e))
                .find(|word| listed(KNOWN, word))
        };
        declared
            .map(field_name)
            .or_else(plural)
            .or_else(known)
            .filter(|name| !name.is_empty())
    }

    fn name(&self) -> String {
        let before = self.wrappers().last().and_then(|e| {
            let earlier = e.prev_siblings().map(|node| match ElementRef::wrap(node) {
                Some(element) => dom::text(element),
                None => node
                    .value()
                    .as_text()
                    .map(|t| t.trim().to_owned())
                    .unwrap_or_default(),
            });
            earlier.into_iter().find(|text| !text.is_empty())
        });
        let before = before.unwrap_or_default();
        let captioned = before
            .strip_suffix(':')
            .filter(|c| c.len() <= 24)
            .map(field_name);
        let prefixed = self.prefix().map(|prefix| field_name(&prefix));
        let by = (before == "by" || before.ends_with(" by")).then(|| "author".to_owned());
        let numbered = self
            .texts()
            .all(|text| is_numbered(&text))
            .then(|| "number".to_owned());
        let time = self.is_time().then(|| "date".to_owned());
        let class = || {
            let words = self.wrappers().into_iter().flat_map(class_words);
            words.into_iter().find(|word| {
                word.len() > 2 && word.chars().all(char::is_alphabetic) && !listed(VAGUE, word)
            })
        };
        let named = [
            captioned,
            prefixed,
            numbered,
            self.known_name(),
            by,
            time,
            self.link_kind(),
            class(),
        ];
        named
            .into_iter()
            .flatten()
            .find(|name| !name.is_empty())
            .unwrap_or_else(|| "text".to_owned())
    }

    /// The kind of record that its links lead to, as in `/category/kilns`.
    fn link_kind(&self) -> Option<String> {
        let links = self
            .elements()
            .filter_map(|e| dom::tagged(e, &["a"]).next()?.attr("href"));
        let kind = |href: &str| {
            kind_of(
                href.split('?')
                    .next()?
                    .rsplit('/')
                    .filter(|part| !part.is_empty())
                    .nth(1)?,
            )
        };
        let kinds: HashSet<Option<String>> = links.map(kind).collect();
        kinds.iter().next().filter(|_| kinds.len() == 1)?.clone()
    }

    /// The caption that every value starts with, as in "Town: ...".
    fn prefix(&self) -> Option<String> {
        let captions: HashSet<Option<String>> = self
            .texts()
            .map(|t| Some(t.split_once(": ")?.0.to_owned()))
            .collect();
        let only = captions
            .iter()
            .next()
            .filter(|_| captions.len() == 1 && self.found.len() > 1)?;
        only.clone().filter(|caption| caption.len() <= 24)
    }

    fn field(&self, rows: &[ElementRef<'_>], name: &str) -> Field {
        let numbered = self.texts().all(|text| is_numbered(&text));
        let prefix = self.prefix().filter(|_| name != "title");
        let value = |text: String| text.rsplit(": ").next().unwrap_or_default().to_owned();
        let kind = if listed(PLURALS, name) || self.found.iter().any(|row| row.len() > 1) {
            FieldType::List
        } else if numbered
            || self
                .texts()
                .all(|text| json::number(&value(text)).is_some())
        {
            FieldType::Number
        } else {
            FieldType::Plain
        };
        let pattern = match prefix {
            Some(caption) => Some(format!("^{}: (.*)", regex::escape(&caption))),
            None => numbered.then(|| r"(\d+)".to_owned()),
        };
        let attribute = self.is_time().then(|| "datetime".to_owned());
        Field {
            at: self.selector(rows),
            attribute,
            pattern,
            kind,
            extra: false,
        }
    }

    /// The shortest ending of its steps that picks the same elements in every row.
    fn selector(&self, rows: &[ElementRef<'_>]) -> String {
        let fits = |css: &String| {
            Selector::parse(css).is_ok_and(|selector| {
                rows.iter().zip(&self.found).all(|(row, found)| {
                    let all = lists::parts(*row)
                        .into_iter()
                        .flat_map(|part| part.descendent_elements());
                    let picked = all.skip(1).filter(|e| selector.matches(e));
                    picked.eq(found.iter().copied())
                })
            })
        };
        let endings = (0..self.steps.len())
            .rev()
            .map(|start| self.steps[start..].join(" > "));
        let whole = self.steps.join(" > ");
        let scoped = if whole.is_empty() || whole.starts_with("dd") {
            whole
        } else {
            format!(":scope > {whole}")
        };
        endings.into_iter().find(fits).unwrap_or(scoped)
    }
}

fn own_text(element: ElementRef<'_>) -> String {
    let texts = element.children().filter_map(|node| node.value().as_text());
    texts
        .flat_map(|text| text.chars())
        .filter(|c| c.is_alphanumeric())
        .collect()
}

/// The words of an element's classes, each class's last word first.
fn class_words(element: ElementRef<'_>) -> Vec<String> {
    let classes = element
        .attr("class")
        .unwrap_or_default()
        .split_ascii_whitespace();
    let lasting = css::classes(element);
    let telling = classes
        .filter(|class| !css::is_style(class))
        .flat_map(|class| {
            let mut words = words(class);
            words.retain(|word| lasting.contains(&class) || listed(KNOWN, word));
            words.into_iter().rev()
        });
    telling.collect()
}

fn is_numbered(text: &str) -> bool {
    text.strip_prefix('#')
        .is_some_and(|digits| digits.parse::<u64>().is_ok())
}

const ROWS_PER_PAGE: usize = 25;
const MAX_FIELDS: usize = 14;
const MAX_DEPTH: usize = 14;
const MAX_CHILDREN: usize = 24;
const PLURALS: &str = "labels tags categories topics authors keywords genres assignees badges";
const KNOWN: &str = "author user owner date time price status state category description summary \
    snippet excerpt abstract count comments replies views votes score rating stars version size \
    location address language year publisher company type priority email phone duration hits";
const VAGUE: &str = "item items body main content inner outer wrapper wrap container cell column \
    row box card link value field info meta detail details data element block list entry result \
    ellipsis middle flex root text label typography mui span search pos neg";
