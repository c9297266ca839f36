//! The manual's links lead somewhere, and its map of the modules is true.

use std::path::Path;

use regex::Regex;

use crate::support::files_in;

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

#[test]
fn every_link_leads_to_a_file_and_a_heading_and_the_readme_lists_every_page() {
    let link = Regex::new(r"\]\(([^):#]*)(?:#([^)]+))?\)").unwrap();
    let docs = files_in(&Path::new(ROOT).join("docs"), "md");
    let readme = read(&Path::new(ROOT).join("README.md"));
    for page in &docs {
        let name = page.file_name().unwrap().display();
        assert!(readme.contains(&format!("](docs/{name})")), "{name}");
    }
    let others = [
        "README.md",
        "SECURITY.md",
        "CONTRIBUTING.md",
        "score/README.md",
    ];
    for page in docs
        .into_iter()
        .chain(others.map(|name| Path::new(ROOT).join(name)))
    {
        for found in link.captures_iter(&read(&page)) {
            let target = match &found[1] {
                "" => page.clone(),
                path => page.with_file_name(path),
            };
            let is_there = match found.get(2) {
                Some(anchor) => read(&target)
                    .lines()
                    .any(|line| anchor_of(line) == anchor.as_str()),
                None => target.exists(),
            };
            assert!(is_there, "{} in {}", &found[0], page.display());
        }
    }
}

#[test]
fn a_module_imports_only_from_its_own_row_and_those_below() {
    let (name, import) = (
        Regex::new(r"`(\w+)`").unwrap(),
        Regex::new(r"crate::(\w+)").unwrap(),
    );
    let map = read(&Path::new(ROOT).join("docs/architecture.md"));
    let cells = map
        .lines()
        .filter_map(|line| line.strip_prefix("| ")?.split('|').next());
    let rows: Vec<Vec<&str>> = cells
        .map(|cell| {
            name.captures_iter(cell)
                .map(|found| found.extract::<1>().1[0])
                .collect()
        })
        .collect();
    let row_of = |module: &str| rows.iter().position(|row| row.contains(&module));
    let source = Path::new(ROOT).join("src");
    for path in files_in(&source, "rs") {
        let inner = path.strip_prefix(&source).unwrap();
        let module = inner.iter().next().unwrap().to_str().unwrap();
        if module.ends_with(".rs") || inner.to_str().unwrap().contains("tests") {
            continue;
        }
        let own = row_of(module).expect(module);
        let code = read(&path);
        for found in import.captures_iter(code.split("#[cfg(test)]\nmod tests {").next().unwrap()) {
            let is_below = row_of(&found[1]).is_none_or(|row| row >= own);
            let is_excepted = (module, &found[1]) == ("store", "egress");
            assert!(
                is_below || is_excepted,
                "{} uses {}",
                inner.display(),
                &found[1]
            );
        }
    }
}

fn anchor_of(line: &str) -> String {
    let heading = line
        .strip_prefix('#')
        .unwrap_or_default()
        .trim_start_matches(['#', ' ']);
    let kept = heading.replace(|c: char| !c.is_alphanumeric() && !" -_".contains(c), "");
    kept.to_lowercase().replace(' ', "-")
}

fn read(path: &Path) -> String {
    let text = std::fs::read_to_string(path);
    text.unwrap_or_else(|_| panic!("{} is missing", path.display()))
        .replace("\r\n", "\n")
}
