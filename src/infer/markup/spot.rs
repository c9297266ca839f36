//! A position in the structure that a list's rows share.

use super::captions::{PLURALS, class_words, is_numbered};
use super::lists::{self};
use super::{css, is_furniture};
use crate::extract::{dom, json};
use crate::spec::{Field, FieldType};
use crate::words::{listed, words};
use indexmap::IndexMap;
use scraper::{ElementRef, Selector};
use std::collections::HashSet;

/// One position in the rows' shared structure.
#[derive(Clone)]
pub struct Spot<'a> {
    /// The selectors that lead to it from the row.
    pub steps: Vec<String>,
    /// What each row has there.
    pub found: Vec<Vec<ElementRef<'a>>>,
}

impl<'a> Spot<'a> {
    pub fn gather(&self, texts: &mut Vec<Self>, links: &mut Vec<Self>, mut wants_text: bool) {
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

    pub fn children(&self) -> Vec<Self> {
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
                if !dom::unseen(child)
                    && !is_furniture(child)
                    && dom::tag(child) != "button"
                    && !child
                        .value()
                        .classes()
                        .any(|class| class == "btn" && dom::tag(child) != "a")
                {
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

    pub fn elements(&self) -> impl Iterator<Item = ElementRef<'a>> + '_ {
        self.found.iter().flatten().copied()
    }

    pub fn texts(&self) -> impl Iterator<Item = String> + '_ {
        self.elements().map(dom::text)
    }

    pub fn varies(&self) -> bool {
        self.found.len() == 1 || self.texts().collect::<HashSet<_>>().len() > 1
    }

    /// Whether it holds data, and not a caption or a control that every row repeats.
    pub fn says_something(&self) -> bool {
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

    pub fn hrefs(&self) -> HashSet<&str> {
        self.elements().filter_map(|e| e.attr("href")).collect()
    }

    pub fn leads_to_records(&self) -> bool {
        let leads = |href: &&str| {
            !href.starts_with("javascript:") && (!href.starts_with('#') || href.contains('/'))
        };
        self.hrefs().into_iter().filter(leads).count() * 5 >= self.found.len() * 2
            && (self.found.len() == 1 || self.hrefs().len() > 1)
    }

    pub fn prominence(&self) -> usize {
        let length =
            self.texts().map(|text| text.len().min(60)).sum::<usize>() / self.found.len().max(1);
        100 * usize::from(self.is_heading()) + 30 * usize::from(self.varies()) + length
    }

    pub fn overlaps(&self, other: &Self) -> bool {
        self.steps.starts_with(&other.steps) || other.steps.starts_with(&self.steps)
    }

    pub fn is_heading(&self) -> bool {
        self.lineage().any(|e| {
            let titled = css::classes(e).iter().any(|c| {
                words(c)
                    .last()
                    .is_some_and(|w| listed("title name headline", w))
            });
            titled || matches!(dom::tag(e), "h1" | "h2" | "h3" | "h4" | "h5" | "h6")
        })
    }

    pub fn is_time(&self) -> bool {
        self.elements()
            .next()
            .is_some_and(|e| e.attr("datetime").is_some())
    }

    /// Whether it is one of any number, by its container's name or tag.
    pub fn is_plural(&self) -> bool {
        let parent = self.lineage().nth(1);
        parent.is_some_and(|parent| class_words(parent).iter().any(|word| listed(PLURALS, word)))
    }

    /// Its first element, then that one's ancestors within the row.
    pub fn lineage(&self) -> impl Iterator<Item = ElementRef<'a>> {
        let first = self.elements().next();
        first
            .into_iter()
            .flat_map(|e| std::iter::once(e).chain(dom::ancestors(e)))
            .take(self.steps.len())
    }

    /// It, and the ancestors that hold nothing else.
    pub fn wrappers(&self) -> Vec<ElementRef<'a>> {
        let text = self.texts().next();
        self.lineage()
            .take_while(|e| Some(dom::text(*e)) == text)
            .collect()
    }

    pub fn field(&self, rows: &[ElementRef<'_>], name: &str) -> Field {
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
            link: None,
            kind,
            extra: false,
            ..Field::default()
        }
    }

    /// The shortest ending of its steps that picks the same elements in every row.
    pub fn selector(&self, rows: &[ElementRef<'_>]) -> String {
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

const MAX_DEPTH: usize = 14;
const MAX_CHILDREN: usize = 24;
