//! Joins the modules of `ui/export/` into one classic script, with a site's data in it.
//!
//! The modules share one scope there, so their top-level names are unique. A browser refuses a
//! script in which they are not.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;
use url::Url;

use crate::spec::pretty;
use crate::text::wording::visible;

pub const OPENING: &str =
    "// Made by `wma export`. To change it, change the spec and export again.\n";

/// The module at this path in `ui/`, after all that it imports.
pub fn linked(entry: &str, site: &Value) -> String {
    let mut code = String::new();
    append(entry, &mut Vec::new(), &mut code);
    let code = code.replacen(NO_SITE, &format!("String.raw`{}`", inert(site)), 1);
    format!("{OPENING}(() => {{\n\"use strict\";\n{{\n{code}}}\n}})();\n")
}

fn append(path: &str, seen: &mut Vec<String>, code: &mut String) {
    if seen.iter().any(|known| known == path) {
        return;
    }
    seen.push(path.to_owned());
    let found = MODULES.iter().find(|(known, _)| *known == path);
    let (_, source) = found.expect("every imported module is listed below");
    for import in IMPORT.captures_iter(source) {
        let url = Url::parse(&format!("ui:/{path}")).and_then(|own| own.join(&import[1]));
        append(&url.expect("a relative path").path()[1..], seen, code);
    }
    *code += &EXPORT.replace_all(&IMPORT.replace_all(source, ""), "");
    code.push('\n');
}

/// JSON that can end neither a template literal nor a script element, and hides nothing.
fn inert(site: &Value) -> String {
    let lines: Vec<String> = pretty(site).lines().map(visible).collect();
    let text = lines.join("\n").replace('`', r"\u0060");
    text.replace("${", r"\u0024{").replace('<', r"\u003c")
}

const NO_SITE: &str = "String.raw`{}`";

static IMPORT: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"(?m)^import \{[^}]*\} from "([^"]+)";\r?\n"#).expect("a valid pattern")
});
static EXPORT: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?m)^export |^/\*\* @import .*\n").expect("a valid pattern"));

macro_rules! modules {
    ($($path:literal,)*) => { &[$(($path, include_str!(concat!("../../ui/", $path))),)*] };
}

const MODULES: &[(&str, &str)] = modules![
    "dashboard/dom.js",
    "dashboard/wording.js",
    "export/webmcp.js",
    "export/extension/chrome.js",
    "export/extension/content.js",
    "export/extension/har.js",
    "export/extension/heard.js",
    "export/extension/overhear.js",
    "export/extension/popup.js",
    "export/extension/recorder.js",
    "export/extension/recording.js",
    "export/extension/tabs.js",
    "export/runtime/acceptance.js",
    "export/runtime/arguments.js",
    "export/runtime/barrier.js",
    "export/runtime/clauses.js",
    "export/runtime/clutter.js",
    "export/runtime/cursor.js",
    "export/runtime/data.js",
    "export/runtime/declared.js",
    "export/runtime/dom.js",
    "export/runtime/embedded.js",
    "export/runtime/ending.js",
    "export/runtime/envelope.js",
    "export/runtime/extract.js",
    "export/runtime/failure.js",
    "export/runtime/fields.js",
    "export/runtime/figures.js",
    "export/runtime/formats.js",
    "export/runtime/forms.js",
    "export/runtime/hits.js",
    "export/runtime/html.js",
    "export/runtime/json.js",
    "export/runtime/link.js",
    "export/runtime/listing.js",
    "export/runtime/markdown.js",
    "export/runtime/meter.js",
    "export/runtime/multipart.js",
    "export/runtime/next.js",
    "export/runtime/notes.js",
    "export/runtime/numbers.js",
    "export/runtime/page.js",
    "export/runtime/prose.js",
    "export/runtime/read.js",
    "export/runtime/record.js",
    "export/runtime/refusal-in-json.js",
    "export/runtime/refusal-in-page.js",
    "export/runtime/refusal.js",
    "export/runtime/request.js",
    "export/runtime/send.js",
    "export/runtime/shown.js",
    "export/runtime/signs.js",
    "export/runtime/site.js",
    "export/runtime/split.js",
    "export/runtime/subject.js",
    "export/runtime/table.js",
    "export/runtime/text.js",
    "export/runtime/tokens.js",
    "export/runtime/tools.js",
    "export/runtime/total.js",
    "export/runtime/tracking.js",
    "export/runtime/trail.js",
    "export/runtime/values.js",
    "export/runtime/walls.js",
    "export/runtime/write.js",
];
