//! What else an answer offers beside the data that was read: its other lists, forms and links.

use std::collections::HashSet;

use indexmap::{IndexMap, IndexSet};
use scraper::ElementRef;
use serde_json::Value;
use url::{Position, Url};

use super::{Answers, patterns};
use crate::extract::forms::{self, Kind};
use crate::extract::json::{items, plain};
use crate::extract::{counts, dom};
use crate::infer::content::Content;
use crate::model::page::{Page, css, lists};
use crate::text::pointer::child;
use crate::text::wording::{clip, count, list};
use crate::text::words::squeeze;

/// Each line is short, and the most useful come first.
#[derive(Debug, Default)]
pub struct Outline {
    pub title: String,
    pub lists: Vec<String>,
    pub forms: Vec<String>,
    pub links: Vec<String>,
    /// The values of a JSON answer that are outside what was read.
    pub beside: Vec<String>,
    /// It has scripts, and next to no content of its own.
    pub is_drawn_by_script: bool,
}

/// `at` is what was read. `may_open` says which links are worth naming.
pub fn of(answers: &Answers, at: &str, may_open: &dyn Fn(&Url) -> bool) -> Outline {
    match answers.content() {
        Ok(Content::Html(page)) => of_page(&page, at, may_open),
        Ok(Content::Json { value, .. }) => {
            let mut outline = Outline::default();
            walk(&value, String::new(), at, &mut outline);
            outline
        }
        Ok(Content::Text(_) | Content::Missing(_)) => Outline::default(),
        Err(reason) => Outline {
            is_drawn_by_script: reason == crate::infer::content::SHELL,
            ..Outline::default()
        },
    }
}

fn of_page(page: &Page, at: &str, may_open: &dyn Fn(&Url) -> bool) -> Outline {
    let root = page.dom.root_element();
    let others = page.lists.iter().filter(|list| list.css != at);
    let read: HashSet<_> = css::select(&page.dom, at).iter().map(|e| e.id()).collect();
    let is_in_a_row = |e: ElementRef<'_>| {
        read.len() > 1 && (read.contains(&e.id()) || e.ancestors().any(|a| read.contains(&a.id())))
    };
    let lists = others.filter_map(|list| {
        let rows = lists::rows(page, list);
        rows.get(1).filter(|row| !is_in_a_row(**row))?;
        let first = clip(&squeeze(&dom::text(*rows.first()?)), LABEL);
        Some(format!(
            "{} ({}): {first}",
            list.css,
            count(rows.len(), "row")
        ))
    });
    let forms = forms::forms(&page.dom, &page.url);
    let mut forms: Vec<&forms::Form<'_>> = forms.iter().collect();
    forms.sort_by_key(|form| form.posts);
    let forms: IndexSet<String> = forms.into_iter().filter_map(form_line).collect();
    let title = dom::tagged(root, &["title"]).next();
    let title = title.map(|title| squeeze(&title.text().collect::<String>()));
    Outline {
        title: clip(&title.unwrap_or_default(), 2 * LABEL),
        lists: lists.collect(),
        forms: forms.into_iter().collect(),
        links: links(page, may_open),
        beside: Vec::new(),
        is_drawn_by_script: page.weight(page.main()) < SHELL_TEXT
            && dom::tagged(root, &["script"]).any(|script| script.attr("src").is_some()),
    }
}

/// A form that is sent by GET is a template. Of one that posts, only the address matters.
fn form_line(form: &forms::Form<'_>) -> Option<String> {
    let fields = form.fields.iter().filter(|field| match field.kind {
        Kind::Button | Kind::File => false,
        Kind::Fixed => !form.posts,
        _ => !field.name.is_empty(),
    });
    let described = fields.map(|field| {
        let options = field.options.iter().filter(|(value, _)| !value.is_empty());
        let options = options.map(|(value, label)| match label.eq_ignore_ascii_case(value) {
            false if !label.is_empty() => format!("{value}:{}", clip(label, LABEL)),
            _ => value.clone(),
        });
        let options: Vec<String> = options.collect();
        match field.kind {
            _ if form.posts => field.name.clone(),
            Kind::Fixed => format!("{}={}", field.name, clip(&field.values.concat(), LABEL)),
            _ if options.is_empty() => field.name.clone(),
            _ => {
                let options = list(options.iter().map(String::as_str), OPTIONS);
                format!("{}=[{options}]", field.name)
            }
        }
    });
    let described: Vec<String> = described.collect();
    let (method, room) = if form.posts {
        ("POST", 80)
    } else {
        ("GET", FORM)
    };
    let fields = list(described.iter().map(String::as_str), room);
    (!described.is_empty()).then(|| format!("{method} {} {fields}", form.action.path()))
}

/// A lone link by its label, and like ones by their pattern.
fn links(page: &Page, may_open: &dyn Fn(&Url) -> bool) -> Vec<String> {
    let mut labels: IndexMap<Url, String> = IndexMap::new();
    for anchor in dom::tagged(page.dom.root_element(), &["a"]).take(MOST_LINKS) {
        let Some(mut url) = anchor.attr("href").and_then(|to| dom::link(to, &page.base)) else {
            continue;
        };
        if !url.fragment().is_some_and(|route| route.contains('/')) {
            url.set_fragment(None);
        }
        if url != page.url && url.origin() == page.url.origin() && may_open(&url) {
            let known = labels.entry(url).or_default();
            if known.is_empty() {
                *known = clip(&counts::label(anchor), LABEL);
            }
        }
    }
    let urls: Vec<&Url> = labels.keys().collect();
    let mut groups: IndexMap<(String, Vec<String>), Vec<&Url>> = IndexMap::new();
    for (url, path) in urls.iter().zip(patterns::of(&urls)) {
        let keys = url.query_pairs().map(|(key, _)| key.into_owned()).collect();
        let route = url.fragment().unwrap_or_default();
        groups.entry((path + route, keys)).or_default().push(url);
    }
    // Those of the rows, and those that vary this page, say most about how to ask.
    groups.sort_by_key(|(path, _), urls| urls.len() < 2 && path != page.url.path());
    let one = |url: &Url| {
        let target = clip(&url[Position::BeforePath..], LONGEST_ADDRESS);
        format!("{target} {}", labels[url]).trim_end().to_owned()
    };
    let line = |urls: &Vec<&Url>| match &urls[..] {
        [only] => one(only),
        [first, rest @ ..] => {
            let unlike = |url: &&Url| difference(first, url, &labels[*url]);
            let others: Vec<String> = rest.iter().map(unlike).collect();
            let others = list(others.iter().map(String::as_str), SIBLINGS);
            format!("{} | also {others}", one(first))
        }
        [] => String::new(),
    };
    groups.values().map(line).collect()
}

/// What an address has in place of the first one's, with its label where that adds something.
fn difference(first: &Url, url: &Url, label: &str) -> String {
    let parts = |url: &Url| -> Vec<String> {
        let all = url[Position::BeforePath..].split(['/', '?', '&']);
        all.map(str::to_owned).collect()
    };
    let (known, mut own) = (parts(first), parts(url));
    own.retain(|part| !known.contains(part));
    let own = clip(&own.join("&"), LABEL);
    match own.to_lowercase().contains(&label.to_lowercase()) {
        true => own,
        false => format!("{own} {label}"),
    }
}

fn walk(value: &Value, at: String, read: &str, outline: &mut Outline) {
    if at == read || at.matches('/').count() > DEEPEST {
        return;
    }
    let is_above = read.starts_with(&format!("{at}/"));
    match value {
        Value::Array(all) if !is_above && !all.is_empty() => {
            let first = items(value).next().map(|(_, first)| plain(first));
            let first = clip(&first.unwrap_or_default(), LABEL);
            let line = format!("{at} ({}): {first}", count(all.len(), "row"));
            outline.lists.push(line);
        }
        Value::Array(all) => {
            for (index, item) in all.iter().enumerate().take(2) {
                walk(item, child(&at, &index.to_string()), read, outline);
            }
        }
        Value::Object(members) => {
            for (key, member) in members.iter().take(MOST_MEMBERS) {
                walk(member, child(&at, key), read, outline);
            }
        }
        Value::Null => {}
        value => {
            let line = format!("{at}={}", clip(&plain(value), LABEL));
            outline.beside.push(line);
        }
    }
}

const LABEL: usize = 40;
const OPTIONS: usize = 160;
const FORM: usize = 500;
const SIBLINGS: usize = 90;
const LONGEST_ADDRESS: usize = 160;
const MOST_LINKS: usize = 2_000;
const MOST_MEMBERS: usize = 40;
const DEEPEST: usize = 5;
const SHELL_TEXT: usize = 200;
