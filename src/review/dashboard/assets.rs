//! The page's files, which are part of the binary.

macro_rules! embed {
    ($($name:literal),* $(,)?) => {
        &[$(($name, include_str!(concat!("../../../ui/dashboard/", $name)))),*]
    };
}

/// The media type and the text of the file at a URL's path.
pub fn at(path: &str) -> Option<(String, &'static str)> {
    let wanted = match path.strip_prefix('/')? {
        "" => "index.html",
        name => name,
    };
    let (name, text) = FILES.iter().find(|(name, _)| *name == wanted)?;
    let media_type = mime_guess::from_path(name).first_or_text_plain();
    Some((format!("{media_type}; charset=utf-8"), text))
}

const FILES: &[(&str, &str)] = embed![
    "index.html",
    "icon.svg",
    "base.css",
    "pages.css",
    "add.js",
    "api.js",
    "clients.js",
    "dialog.js",
    "dom.js",
    "draft.js",
    "edits.js",
    "gaps.js",
    "jobs.js",
    "labels.js",
    "limits.js",
    "login.js",
    "main.js",
    "outcomes.js",
    "proposals.js",
    "site.js",
    "sites.js",
    "table.js",
    "tool.js",
    "trial.js",
    "upkeep.js",
    "wording.js",
];
