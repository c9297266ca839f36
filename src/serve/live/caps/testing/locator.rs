//! Names for an element that outlast its ref: the steadiest one that matches only it.

use serde_json::json;

use crate::browser::live::{Handles, Selector};
use crate::outcome::failure::Failure;
use crate::secrets::redact;
use crate::serve::live::driver::Driver;
use crate::text::wording::visible;
use crate::text::words::listed;

/// One way to name an element, as wma and as Playwright write it.
struct Way {
    target: String,
    playwright: Option<String>,
}

pub async fn name(driver: &Driver, target: &Selector) -> Result<Vec<String>, Failure> {
    let tab = driver.tab();
    let found = tab.wait_for(target, false).await?;
    let handles = tab.handles(&found).await?;
    let mut unique = Vec::new();
    for way in ways(&handles) {
        if tab
            .singles_out(&Selector::from(way.target.clone()), &found)
            .await
        {
            unique.push(way);
        }
    }
    let css = handles.path.join(" ");
    let playwright = unique.iter().find_map(|way| way.playwright.clone());
    let playwright = playwright.unwrap_or_else(|| format!("locator({})", literal(&css)));
    let frames = handles
        .frames
        .iter()
        .map(|css| format!(".frameLocator({})", literal(css)));
    let target = unique
        .first()
        .map_or("(only its ref singles it out)", |way| &way.target);
    let path: Vec<String> = handles.path.iter().map(|css| literal(css)).collect();
    let place = if handles.frames.is_empty() {
        ""
    } else {
        " in its frame"
    };
    Ok(vec![
        found.facts.label,
        format!("target: {}", visible(target)),
        format!(
            "playwright: page{}.{playwright}",
            frames.collect::<String>()
        ),
        format!("css{place}: {}", path.join(" then in its shadow tree ")),
    ])
}

/// The steadiest first.
fn ways(handles: &Handles) -> Vec<Way> {
    let Handles {
        role,
        name,
        text,
        test_id,
        path,
        ..
    } = handles;
    let is_fit =
        |text: &str| (1..=LONGEST_NAME).contains(&text.len()) && redact(text).to_string() == text;
    let mut ways = Vec::new();
    if let Some(id) = test_id.as_deref().filter(|id| is_fit(id)).map(literal) {
        ways.push(Way {
            target: format!("testid={id}"),
            playwright: Some(format!("getByTestId({id})")),
        });
    }
    if is_fit(name) {
        let name = literal(name);
        let call = format!(
            "getByRole({}, {{ name: {name}, exact: true }})",
            literal(role)
        );
        ways.push(Way {
            target: format!("{role} {name}"),
            playwright: (!listed(OWN_ROLES, role)).then_some(call),
        });
    }
    if is_fit(text) {
        let text = literal(text);
        ways.push(Way {
            target: format!("text={text}"),
            playwright: Some(format!("getByText({text}, {{ exact: true }})")),
        });
    }
    ways.extend(path.last().map(|css| Way {
        target: format!("css={css}"),
        playwright: None,
    }));
    ways
}

/// A string as JSON and JavaScript both read it.
fn literal(text: &str) -> String {
    visible(&json!(redact(text).to_string()).to_string())
}

const LONGEST_NAME: usize = 80;
/// Roles of a snapshot that ARIA does not have.
const OWN_ROLES: &str = "clickable draggable icon iframe canvas video audio";
