//! The page as Markdown, rows or PDF, and a bounded crawl.

mod content;
mod crawl;
mod frontier;

use serde::Deserialize;

use super::Offer;
use crate::browser::live::{Print, Selector};
use crate::outcome::failure::Failure;
use crate::serve::live::driver::Driver;
use crate::serve::live::tools::Entry;
use crate::serve::live::turn::Turn;
use content::Content;

pub const OFFER: Offer = Offer {
    tools: &[
        Entry {
            name: "browser_extract",
            actions: "markdown rows",
            arguments: "url target list",
            only_reads: true,
            description: "Reads the page's main content, or one target, without menus and refs. markdown gives it as Markdown with links, each line after \"> \". rows finds its table or repeated items, and gives each as a line of JSON. All of that is the site's text.",
        },
        Entry {
            name: "browser_pdf",
            actions: "pdf",
            arguments: "url paper landscape background pages",
            only_reads: true,
            description: "Prints the page to a new PDF file in wma's own folder. Returns its path and size.",
        },
        Entry {
            name: "browser_crawl",
            actions: "crawl",
            arguments: "url maxPages maxDepth include exclude characters time",
            only_reads: true,
            description: "Reads the page and those that it links to on the same origin, content before menus, and gives the start of each as Markdown. It obeys robots.txt, and follows no link that acts. Each page counts as a navigation, and a public site is read at one page in 2 s.",
        },
    ],
    arguments: include_str!("arguments.json"),
};

#[derive(Deserialize)]
#[serde(
    tag = "action",
    rename_all = "snake_case",
    rename_all_fields = "camelCase"
)]
pub enum Operation {
    Markdown {
        target: Option<Selector>,
    },
    Rows {
        target: Option<Selector>,
        list: Option<usize>,
    },
    Pdf(Print),
    Crawl(crawl::Limits),
}

pub async fn perform(
    driver: &mut Driver,
    operation: &Operation,
    turn: &mut Turn,
) -> Result<Vec<String>, Failure> {
    match operation {
        Operation::Markdown { target } => {
            let content = read(driver, target.as_ref()).await?;
            Ok([content.heading(), content.markdown(usize::MAX)?].concat())
        }
        Operation::Rows { target, list } => {
            let content = read(driver, target.as_ref()).await?;
            Ok([content.heading(), content.rows(list.unwrap_or(1))?].concat())
        }
        Operation::Pdf(how) => {
            let pdf = driver.tab().pdf(how, turn.time_left()).await?;
            turn.said.push(format!(
                "Printed the page: {}",
                driver.keep_output(&pdf, "pdf")?
            ));
            Ok(Vec::new())
        }
        Operation::Crawl(limits) => crawl::crawl(driver, limits, turn).await,
    }
}

async fn read(driver: &Driver, target: Option<&Selector>) -> Result<Content, Failure> {
    let scope = driver.optional(target).await?;
    let markup = driver.tab().markup(scope.as_ref()).await?;
    tokio::task::block_in_place(|| Content::new(markup, scope.is_some()))
}
