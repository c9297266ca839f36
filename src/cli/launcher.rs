//! The command that will still start this wma later. A binary that `npx`, `uvx` or `pipx run`
//! started is in a cache, which may be cleared, so the command is then theirs.

use std::path::{Path, PathBuf};
use std::{fs, io};

use serde_json::Value;

/// The program, and the arguments that come before wma's own.
pub fn command() -> io::Result<(String, Vec<String>)> {
    let binary = dunce::canonicalize(std::env::current_exe()?)?;
    let cached = through_npx(&binary).or_else(|| through_python(&binary));
    Ok(cached.unwrap_or_else(|| (text(&link_to(&binary).unwrap_or(binary)), Vec::new())))
}

/// npx lists what it was asked for in `_npx/HASH/package.json`.
fn through_npx(binary: &Path) -> Option<(String, Vec<String>)> {
    let is_entry = |folder: &&Path| folder.parent().is_some_and(|all| all.ends_with("_npx"));
    let entry = binary.ancestors().find(is_entry)?;
    let manifest = read_json(&entry.join("package.json"))?;
    let (mut packages, mut are_files) = (Vec::new(), true);
    for (name, source) in manifest["dependencies"].as_object()? {
        let source = source.as_str()?;
        let file = source.strip_prefix("file:").map(|file| entry.join(file));
        are_files &= file.is_some();
        packages.push(match file {
            Some(file) => text(&dunce::canonicalize(&file).unwrap_or(file)),
            None => format!("{name}@{}", source.trim_start_matches('^')),
        });
    }
    let mut arguments = vec!["--yes".to_owned()];
    // Otherwise npm would ask its registry for the packages of other platforms.
    arguments.extend(are_files.then(|| "--offline".to_owned()));
    arguments.extend(packages.iter().map(|one| format!("--package={one}")));
    arguments.push(NAME.to_owned());
    // On Windows npx is a batch file, which not every client can start by itself.
    if cfg!(windows) {
        arguments.splice(..0, ["/c".to_owned(), "npx".to_owned()]);
        return Some(("cmd".to_owned(), arguments));
    }
    Some(("npx".to_owned(), arguments))
}

fn through_python(binary: &Path) -> Option<(String, Vec<String>)> {
    let environment = binary.parent()?.parent()?;
    let cache = environment.parent()?;
    let (program, options) = if cache.file_name()?.to_str()?.starts_with("archive-v") {
        ("uvx", &["--from"][..])
    } else if environment.join("pipx_metadata.json").exists() && cache.join("CACHEDIR.TAG").exists()
    {
        ("pipx", &["run", "--spec"][..])
    } else {
        return None;
    };
    let source = wheel_address(environment).unwrap_or_else(|| format!("{NAME}=={VERSION}"));
    let options = options.iter().map(|option| (*option).to_owned());
    let program = which::which(program).unwrap_or_else(|_| program.into());
    let arguments = options.chain([source, NAME.to_owned()]);
    Some((text(&program), arguments.collect()))
}

/// An installer writes down a wheel's address unless the wheel came from an index.
fn wheel_address(environment: &Path) -> Option<String> {
    let versions = fs::read_dir(environment.join("lib")).into_iter().flatten();
    let libraries = versions.flatten().map(|version| version.path());
    let note = format!("site-packages/{NAME}-{VERSION}.dist-info/direct_url.json");
    let mut libraries = libraries.chain([environment.join("Lib")]);
    let note = libraries.find_map(|library| read_json(&library.join(&note)))?;
    Some(note["url"].as_str()?.to_owned())
}

/// A package manager moves the binary at each upgrade, and keeps its link on the path.
fn link_to(binary: &Path) -> Option<PathBuf> {
    let leads_there = |link: &PathBuf| dunce::canonicalize(link).is_ok_and(|real| real == binary);
    let found = which::which_all(NAME).ok()?;
    found.filter(|link| link.is_absolute()).find(leads_there)
}

fn read_json(path: &Path) -> Option<Value> {
    serde_json::from_slice(&fs::read(path).ok()?).ok()
}

fn text(path: &Path) -> String {
    path.to_string_lossy().into_owned()
}

const NAME: &str = env!("CARGO_PKG_NAME");
const VERSION: &str = env!("CARGO_PKG_VERSION");
