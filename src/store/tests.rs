use serde_json::json;
use tempfile::TempDir;

use super::*;
use crate::recording::Recording;
use crate::spec::testing::spec_json;
use crate::spec::{Spec, check_id};

fn home() -> (TempDir, Home) {
    let folder = TempDir::new().unwrap();
    let home = Home::at(&folder.path().join("home")).unwrap();
    (folder, home)
}

fn spec(id: &str) -> Spec {
    let search = json!({"name": "search", "request": {"method": "POST"}});
    let save = json!({"name": "save", "effect": "write", "enabled": false});
    let mut spec: Spec = serde_json::from_value(spec_json([search, save])).unwrap();
    spec.id = id.to_owned();
    spec
}

fn permitted(site: &Site) -> Vec<&str> {
    let tools = site
        .spec
        .tools
        .iter()
        .filter(|tool| site.permit(tool).is_ok());
    tools.map(|tool| tool.name.as_str()).collect()
}

#[test]
fn ids_come_from_the_host_and_port() {
    for (url, expected) in [
        ("https://www.example.org/a", "example"),
        ("https://books.example.org", "books-example"),
        ("http://localhost:3000", "localhost-3000"),
        ("http://127.0.0.1:65535", "127-0-0-1-65535"),
        ("http://[::]:81", "site-81"),
        ("https://workspace.test", "www-workspace"),
        (
            "http://a-rather-long-name.example.org:54321",
            "a-rather-long-54321",
        ),
    ] {
        assert_eq!(id_for(&url.parse().unwrap()), expected);
        assert_eq!(check_id(expected), Ok(()));
    }
}

#[test]
fn a_capture_approves_its_reads_and_only_enable_approves_a_write() {
    let (folder, home) = home();
    home.add(spec("shop"), &[], folder.path(), vec![], None)
        .unwrap();
    assert_eq!(permitted(&home.site("shop").unwrap()), ["search"]);
    home.edit("shop", |site| site.set_enabled("save", true))
        .unwrap();
    assert_eq!(permitted(&home.site("shop").unwrap()), ["search", "save"]);
    home.edit("shop", |site| site.set_enabled("search", false))
        .unwrap();
    assert_eq!(permitted(&home.site("shop").unwrap()), ["save"]);
}

#[test]
fn a_copy_of_a_spec_has_none_of_its_grants() {
    let (folder, home) = home();
    let site = home
        .add(spec("shop"), &[], folder.path(), vec![], None)
        .unwrap();
    let copy = folder.path().join("copy.json");
    std::fs::copy(&site.path, &copy).unwrap();
    let copy = copy.to_str().unwrap();
    assert!(permitted(&home.site(copy).unwrap()).is_empty());
    let enabled = home.edit(copy, |site| site.set_enabled("save", true));
    assert!(matches!(enabled, Err(Error::Taken { .. })));
}

#[test]
fn an_id_is_taken_until_its_spec_is_deleted() {
    let (folder, home) = home();
    let elsewhere = TempDir::new().unwrap();
    let site = home
        .add(spec("shop"), &[], folder.path(), vec![], None)
        .unwrap();
    assert!(matches!(
        home.check_new("shop", folder.path()),
        Err(Error::Exists(_))
    ));
    assert!(matches!(
        home.check_new("shop", elsewhere.path()),
        Err(Error::Taken { .. })
    ));
    std::fs::remove_file(site.path).unwrap();
    assert!(matches!(home.site("shop"), Err(Error::Moved { .. })));
    home.add(spec("shop"), &[], elsewhere.path(), vec![], None)
        .unwrap();
}

#[test]
fn a_file_that_appears_during_a_capture_is_not_overwritten() {
    let (folder, home) = home();
    let path = folder.path().join("shop.wma.json");
    std::fs::write(&path, "mine").unwrap();
    assert!(matches!(
        home.add(spec("shop"), &[], folder.path(), vec![], None),
        Err(Error::Exists(_))
    ));
    assert_eq!(std::fs::read_to_string(path).unwrap(), "mine");
    assert!(home.sites().unwrap().is_empty());
}

#[test]
fn sites_added_at_once_are_all_registered() {
    let (folder, home) = home();
    std::thread::scope(|scope| {
        for number in 0..8 {
            let (home, folder) = (&home, folder.path());
            scope.spawn(move || {
                home.add(spec(&format!("s{number}")), &[], folder, vec![], None)
                    .unwrap()
            });
        }
    });
    assert_eq!(home.sites().unwrap().len(), 8);
}

#[test]
fn a_saved_recording_is_private_and_can_be_read_again() {
    let (_folder, home) = home();
    let recording = Recording::new("https://site.test/".parse().unwrap(), None);
    let path = home.save_recording("shop", &recording).unwrap();
    let bytes = std::fs::read(&path).unwrap();
    assert!(looks_like_own_file(&bytes));
    assert_eq!(read_recording(&path, &bytes[..]).unwrap(), recording);
    #[cfg(unix)]
    for (path, mode) in [(path.as_path(), 0o600), (home.path(), 0o700)] {
        use std::os::unix::fs::MetadataExt;
        assert_eq!(path.metadata().unwrap().mode() & 0o777, mode);
    }
}
