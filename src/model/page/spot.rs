//! A position in the structure that a list's rows share.

use super::captions::{PLURALS, class_words, is_numbered};
use super::lists::{self};
use super::{cards, css, is_furniture};
use crate::extract::dom;
use crate::extract::figures::Locale;
use crate::extract::shown::{self, Change};
use crate::spec::{Field, FieldType};
use crate::text::words::{listed, mentions, words};
use indexmap::{IndexMap, IndexSet};
use scraper::{ElementRef, Selector};
use std::collections::{HashMap, HashSet};

/// One position in the rows' shared structure.
#[derive(Clone)]
pub struct Spot<'a> {
    /// The selectors that lead to it from the row.
    pub steps: Vec<String>,
    /// What each row has there.
    pub found: Vec<Vec<ElementRef<'a>>>,
    pub reading: Reading,
}

/// How the elements at a spot give its value.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reading {
    Whole,
    /// Without their children, which are spots of their own.
    Own,
    /// What is left between its children, without the words that join them.
    Rest,
    /// As Markdown.
    Prose,
    /// As rows within the row.
    Rows,
}

/// What is known of the pages that the rows are on.
#[derive(Clone, Copy)]
pub struct Context<'a> {
    /// The rows are within a record or another row.
    pub is_nested: bool,
    /// Their addresses in lower case, which hold what was searched for.
    pub asked: &'a str,
    pub locale: Locale,
}

impl<'a> Spot<'a> {
    /// The rows themselves.
    pub fn of(rows: &[ElementRef<'a>]) -> Self {
        Self {
            steps: Vec::new(),
            found: rows.iter().map(|row| vec![*row]).collect(),
            reading: Reading::Whole,
        }
    }

    pub fn gather(
        &self,
        texts: &mut Vec<Self>,
        links: &mut Vec<Self>,
        mut wants_text: bool,
        context: Context<'_>,
    ) {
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
            .all(|child| child.elements().all(|e| dom::text(e).is_empty()));
        let is_unit =
            (dom::tag(first) == "a" && !has_blocks && children.len() < 2) || self.is_time();
        // A few wordings, such as "opened by" and "closed by", only join the parts that matter.
        let has_own_data = own.len() > 1 && (own.len() > 3 || own.len() * 2 > self.found.len());
        let is_marked_up = children
            .iter()
            .flat_map(Self::elements)
            .all(|e| lists::is_emphasis(e) || is_called_a_hit(e) && was_asked_for(e, context));
        let is_whole = is_leaf || is_unit || is_marked_up || (has_own_data && !has_blocks);
        let read_as = |reading| Self {
            reading,
            ..self.clone()
        };
        if wants_text && context.is_nested && self.is_prose() {
            return texts.push(read_as(Reading::Prose));
        } else if wants_text && !context.is_nested && self.is_list(context) {
            texts.push(read_as(Reading::Rows));
            wants_text = false;
        } else if wants_text && !is_leaf && has_own_data && self.has_only_attachments(context) {
            texts.push(read_as(Reading::Own));
        } else if wants_text
            && has_own_data
            && !has_blocks
            && !is_unit
            && !is_marked_up
            && self.is_a_line_of_values()
        {
            texts.push(read_as(Reading::Rest));
        } else if wants_text && (is_whole || self.is_one_price()) {
            // A few comments may well all be by one author.
            let is_named =
                context.is_nested && dom::tag(first) != "a" && !class_words(first).is_empty();
            let is_kept = self.says_something() || (is_named && self.is_worded());
            texts.extend(is_kept.then(|| self.clone()));
            wants_text = false;
        } else if wants_text && has_own_data && own.iter().any(|text| text.len() > 3) {
            texts.push(self.clone());
        }
        if self.steps.len() < MAX_DEPTH {
            children
                .iter()
                .for_each(|child| child.gather(texts, links, wants_text, context));
        }
    }

    /// Whether it holds paragraphs and the like, as many as their author wrote.
    fn is_prose(&self) -> bool {
        let blocks = || {
            self.elements()
                .flat_map(|e| e.child_elements())
                .filter(|c| !dom::inline(*c))
        };
        let is_written = |e: ElementRef<'_>| {
            listed("p pre blockquote ul ol br", dom::tag(e)) && e.attr("class").is_none()
        };
        !self.steps.is_empty()
            && blocks().any(|e| is_written(e) && !listed("ul ol", dom::tag(e)))
            && blocks()
                .all(|e| e.attr("class").is_none() || !listed("p div header footer", dom::tag(e)))
            && self
                .elements()
                .flat_map(|e| e.child_elements())
                .all(|e| !dom::inline(e) || e.attr("class").is_none())
    }

    /// Whether a row has any number of it, each with the same several values.
    fn is_list(&self, context: Context<'_>) -> bool {
        if self.found.iter().all(|row| row.len() < 2) {
            return false;
        }
        let (rows, mut texts) = (Vec::from_iter(self.elements()), Vec::new());
        let context = Context {
            is_nested: true,
            ..context
        };
        Self::of(&rows).gather(&mut texts, &mut Vec::new(), true, context);
        let in_each = |spot: &&Self| spot.varies() && spot.found.iter().all(|row| row.len() == 1);
        texts.iter().filter(in_each).count() > 1
    }

    /// Whether its own words are one run, beside which its children stand as badges or blocks do.
    fn has_only_attachments(&self, context: Context<'_>) -> bool {
        let is_attached = |child: ElementRef<'_>| {
            let text = dom::text(child);
            let is_highlight = was_asked_for(child, context) || is_called_a_hit(child);
            let is_badge = listed("span small", dom::tag(child)) && !class_words(child).is_empty();
            text.is_empty() || !dom::inline(child) || (is_badge && !is_highlight)
        };
        self.elements().all(|e| {
            let runs = e.children().filter_map(|node| node.value().as_text());
            let runs: Vec<_> = runs.filter(|run| !run.trim().is_empty()).collect();
            matches!(runs[..], [run] if run.contains(char::is_alphabetic))
                && e.child_elements().all(is_attached)
        })
    }

    /// Whether it joins the same several values in most rows, as "9 points by ann" does.
    fn is_a_line_of_values(&self) -> bool {
        let build = |e: ElementRef<'a>| {
            let worded = e.child_elements().filter(|c| !dom::text(*c).is_empty());
            Vec::from_iter(worded.map(dom::tag).take(MOST_IN_A_LINE + 1))
        };
        let builds: Vec<Vec<&str>> = self.elements().map(build).collect();
        let usual = &builds[builds.len() / 2];
        // After the same opening words, or beside a date, one link is a value of its own.
        let is_captioned = || {
            let opening = |e: ElementRef<'a>| Some(e.first_child()?.value().as_text()?.trim());
            let openings: HashSet<Option<&str>> = self.elements().map(opening).collect();
            let has_date = |e: ElementRef<'a>| own_text(e).matches(char::is_numeric).count() >= 6;
            (openings.len() == 1 && openings.iter().flatten().any(|own| !own.is_empty()))
                || self.elements().all(has_date)
        };
        builds.len() >= 5
            && (2..=MOST_IN_A_LINE).contains(&(usual.len() + usize::from(is_captioned())))
            && usual.contains(&"a")
            && builds.iter().filter(|own| *own == usual).count() * 10 >= builds.len() * 7
            && self.elements().all(|e| own_text(e).len() <= 40)
    }

    /// Whether it is a price whose parts, such as its cents or what it was before, belong together.
    fn is_one_price(&self) -> bool {
        let is_split = |e: ElementRef<'_>| {
            e.child_elements().any(|c| {
                shown::raised_digits(c).is_some() || Change::of(c) == Some(Change::Removed)
            })
        };
        let is_named = |e: ElementRef<'_>| {
            let text = shown::text(e);
            let numbers = text.split(|c: char| !c.is_ascii_digit() && !",. ".contains(c));
            let numbers = numbers.filter(|part| part.contains(char::is_numeric));
            numbers.count() == 1 && class_words(e).iter().any(|word| word == "price")
        };
        let is_figures = |text: String| {
            text.len() <= 40 && text.chars().filter(|c| c.is_alphabetic()).count() <= 6
        };
        !self.steps.is_empty()
            && (self.elements().any(is_split) || self.elements().all(is_named))
            && self.texts().all(is_figures)
    }

    /// Whether it has words or signs that are no caption.
    fn is_worded(&self) -> bool {
        let is_sign = |c: char| c.is_alphanumeric() || "✓✗☑☐★☆".contains(c);
        self.texts().any(|text| text.contains(is_sign))
            && !self.texts().all(|text| text.ends_with(':'))
    }

    /// The tags of which each of its elements has one child, which is built alike whatever its class.
    fn varying_wrappers(&self) -> HashSet<&'a str> {
        let mut builds: HashMap<&str, Vec<Option<String>>> = HashMap::new();
        let mut classes: HashMap<&str, HashSet<String>> = HashMap::new();
        for child in self.elements().flat_map(|parent| parent.child_elements()) {
            let tag = dom::tag(child);
            let is_only = || {
                let later = child.next_siblings().filter_map(ElementRef::wrap);
                later.take(MAX_CHILDREN).all(|other| dom::tag(other) != tag)
            };
            let first = child.child_elements().next().map(css::lasting_signature);
            builds
                .entry(tag)
                .or_default()
                .push(first.filter(|own| own.contains('.') && is_only()));
            classes
                .entry(tag)
                .or_default()
                .insert(css::lasting_signature(child));
        }
        builds.retain(|tag, all| {
            classes[tag].len() > 1 && all.iter().all(|own| own.is_some() && *own == all[0])
        });
        builds.into_keys().collect()
    }

    pub fn children(&self) -> Vec<Self> {
        // A second class tells children apart only where one parent has both. Elsewhere it is a state.
        let mut together = HashSet::new();
        for parent in self.elements() {
            let mut seen = HashMap::new();
            for child in parent.child_elements() {
                let (lasting, own) = (css::lasting_signature(child), css::signature(child));
                if *seen.entry(lasting.clone()).or_insert(own.clone()) != own {
                    together.insert(lasting);
                }
            }
        }
        let wrappers = self.varying_wrappers();
        let kind = |child| match css::lasting_signature(child) {
            _ if wrappers.contains(dom::tag(child)) => css::with_classes(dom::tag(child), []),
            lasting if together.contains(&lasting) || dom::tag(child) == "dd" => {
                css::signature(child)
            }
            lasting => lasting,
        };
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
                    && !is_control(child)
                    && !child
                        .value()
                        .classes()
                        .any(|class| class == "btn" && dom::tag(child) != "a")
                {
                    let found = kinds.entry(kind(child));
                    found.or_insert_with(|| vec![Vec::new(); self.found.len()])[row].push(child);
                }
            }
        }
        let spot = |step: String, found| Self {
            steps: [self.steps.clone(), vec![step]].concat(),
            found,
            reading: Reading::Whole,
        };
        let mut spots = Vec::new();
        let samples = kinds
            .iter()
            .filter_map(|(step, found)| Some((step.clone(), *found.iter().flatten().next()?)));
        let samples: Vec<(String, ElementRef<'_>)> = samples.collect();
        for (step, found) in kinds.into_iter().take(MAX_CHILDREN) {
            // `a` would match `a.author` too, and `p.wide` a `p.note.wide`.
            let own = Selector::parse(&step).ok();
            let caught = samples.iter().filter(|(other, sample)| {
                *other != step && own.as_ref().is_some_and(|own| own.matches(sample))
            });
            let is_theirs = |class: &&str| {
                found
                    .iter()
                    .flatten()
                    .all(|e| e.value().classes().all(|own| own != *class))
            };
            let narrower: IndexSet<&str> = caught
                .filter_map(|(other, _)| other.split('.').skip(1).find(is_theirs))
                .collect();
            let step = narrower
                .into_iter()
                .fold(step.clone(), |css, class| format!("{css}:not(.{class})"));
            let count = found[0].len();
            // One row in a long list may be of another kind, as a notice among stories is.
            let alike = found.iter().filter(|row| row.len() == count).count();
            let fixed = alike == found.len()
                || (alike * 10 >= found.len() * 9
                    && found.iter().all(|row| row.len() == count || row.is_empty()));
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
        self.elements().map(match self.reading {
            Reading::Own | Reading::Rest => shown::own_text,
            _ => shown::text,
        })
    }

    pub fn varies(&self) -> bool {
        self.found.len() == 1 || self.texts().collect::<HashSet<_>>().len() > 1
    }

    /// Whether it holds data, and not a caption or a control that every row repeats.
    pub fn says_something(&self) -> bool {
        // An icon is one of a few. A picture's label is its row's own.
        let is_wordless = self.elements().all(|e| dom::text(e).is_empty());
        let has = |tag| {
            self.elements()
                .any(|e| dom::tagged(e, &[tag]).next().is_some())
        };
        let are_distinct = || self.texts().collect::<HashSet<_>>().len() == self.elements().count();
        let is_no_icon = is_wordless
            && ((has("img") && are_distinct()) || has("th") || (has("input") && !self.varies()));
        let in_some = self.found.iter().any(Vec::is_empty);
        let one_link = self.hrefs().len() == 1;
        let is_data =
            self.varies() || self.is_time() || one_link || in_some || self.known_name().is_some();
        self.is_worded()
            && !is_no_icon
            && is_data
            && !self.is_prompt()
            && (self.varies() || self.hrefs().len() <= 1)
    }

    /// Whether it only tells how to use a form or a link, in the same words in each row.
    fn is_prompt(&self) -> bool {
        let is_in = |tags| self.lineage().any(|e| listed(tags, dom::tag(e)));
        let holders = self.found.iter().filter(|row| !row.is_empty()).count();
        let is_everywhere = holders >= 10 && holders * 10 >= self.found.len() * 9;
        let is_named = || self.known_name().is_some();
        !self.varies()
            && holders > 1
            && (is_in("form label")
                || (is_everywhere && self.hrefs().is_empty() && !self.is_time() && !is_named()))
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
        let length = self
            .texts()
            .filter(|text| !text.contains("://"))
            .map(|text| text.len().min(60))
            .sum::<usize>()
            / self.found.len().max(1);
        // Several rows may lead to one author, and each leads to a record of its own.
        let is_own = self.hrefs().len() * 10 >= self.found.len() * 9;
        (100 + 60 * usize::from(is_own)) * usize::from(self.is_heading())
            + 30 * usize::from(self.varies())
            + length
    }

    pub fn overlaps(&self, other: &Self) -> bool {
        self.steps.starts_with(&other.steps) || other.steps.starts_with(&self.steps)
    }

    pub fn is_heading(&self) -> bool {
        // A link may be around its heading.
        let link = self.elements().next().filter(|e| dom::tag(*e) == "a");
        let inner = link.into_iter().flat_map(|link| link.child_elements());
        self.lineage().chain(inner).any(|e| {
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
        let text = self.elements().next().map(shown::text);
        self.lineage()
            .take_while(|e| Some(shown::text(*e)) == text)
            .collect()
    }

    pub fn field(&self, rows: &[ElementRef<'_>], name: &str, context: Context<'_>) -> Field {
        let at = self.selector(rows);
        if self.reading == Reading::Rows {
            let context = Context {
                is_nested: true,
                ..context
            };
            let fields = cards::of_rows(&Vec::from_iter(self.elements()), context);
            return Field {
                at,
                fields,
                ..Field::default()
            };
        }
        let numbered = self.texts().all(|text| is_numbered(&text));
        let prefix = self
            .prefix()
            .filter(|_| name != "title" && self.reading != Reading::Prose);
        let value = |text: String| match text.split_once(": ").filter(|_| prefix.is_some()) {
            Some((_, value)) => value.to_owned(),
            None => text,
        };
        let kind = if listed(PLURALS, name) || self.found.iter().any(|row| row.len() > 1) {
            FieldType::List
        } else if self.reading == Reading::Prose {
            FieldType::Markdown
        } else if numbered
            || context
                .locale
                .are_whole(&Vec::from_iter(self.texts().map(value)))
        {
            FieldType::Number
        } else {
            FieldType::Plain
        };
        let optional = |joint: &str| format!("(?:{})?", regex::escape(joint));
        let joints =
            Some(self.joints()).filter(|(start, end)| !start.is_empty() || !end.is_empty());
        let pattern = match prefix {
            None if let Some((start, end)) = joints => {
                Some(format!("^{}(.*?){}$", optional(&start), optional(&end)))
            }
            Some(caption) => Some(format!("^{}: (.*)", regex::escape(&caption))),
            None => numbered.then(|| r"(\d+)".to_owned()),
        };
        let attribute = self.is_time().then(|| "datetime".to_owned());
        Field {
            at,
            attribute,
            own_text: matches!(self.reading, Reading::Own | Reading::Rest) && !self.is_time(),
            pattern,
            kind,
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

/// Whether an element is a button, or has words in buttons alone.
fn is_control(element: ElementRef<'_>) -> bool {
    let goes_nowhere = element
        .attr("href")
        .is_some_and(|href| href.is_empty() || href == "#");
    let mut worded = element
        .children()
        .filter(|node| {
            node.descendants().any(|own| {
                own.value()
                    .as_text()
                    .is_some_and(|text| !text.trim().is_empty())
            })
        })
        .peekable();
    dom::tag(element) == "button"
        || (goes_nowhere && element.attr("role") == Some("button"))
        || (element
            .child_elements()
            .any(|child| dom::tag(child) == "button")
            && dom::tagged(element, &["a"]).next().is_none()
            && worded.peek().is_some()
            && worded.all(|node| {
                ElementRef::wrap(node).is_some_and(|child| dom::tag(child) == "button")
            }))
}

fn was_asked_for(element: ElementRef<'_>, context: Context<'_>) -> bool {
    let text = dom::text(element);
    text.len() > 2 && context.asked.contains(&text.to_lowercase())
}

fn is_called_a_hit(element: ElementRef<'_>) -> bool {
    let classes = element.attr("class").unwrap_or_default();
    mentions(
        classes,
        "highlight highlighted hl hit match searchmatch searchword",
    )
}

fn own_text(element: ElementRef<'_>) -> String {
    let texts = element.children().filter_map(|node| node.value().as_text());
    texts
        .flat_map(|text| text.chars())
        .filter(|c| c.is_alphanumeric())
        .collect()
}

const MOST_IN_A_LINE: usize = 6;
const MAX_DEPTH: usize = 14;
const MAX_CHILDREN: usize = 24;
