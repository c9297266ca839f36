//! Browsers as other machines have them, played by scripts around this machine's.

use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::Path;

use serde_json::Value;

use crate::support::{Run, Workspace, assert_contains};

/// Writes a browser that notes its arguments and its `Local State`, and starts with `switches`.
pub fn wrap_browser(workspace: &Workspace, script: &Path, switches: &str) {
    let named = std::env::var("WMA_BROWSER").unwrap_or_default();
    let names = [
        &*named,
        "chromium",
        "google-chrome",
        "chromium-browser",
        "microsoft-edge",
        "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    ];
    let real = names.into_iter().find_map(|name| which::which(name).ok());
    let (real, notes) = (real.unwrap(), workspace.path("browser"));
    let (real, notes) = (real.display(), notes.display());
    let text = format!(
        "#!/bin/sh\necho \"$*\" >>'{notes}.log'\n\
         cp \"${{1#--user-data-dir=}}/Local State\" '{notes}.state'\n\
         exec '{real}' \"$@\" {switches}"
    );
    std::fs::create_dir_all(script.parent().unwrap()).unwrap();
    std::fs::write(script, text).unwrap();
    std::fs::set_permissions(script, PermissionsExt::from_mode(0o700)).unwrap();
}

async fn doctor(workspace: &Workspace, browser: &Path) -> Run {
    let mut doctor = workspace.command(&["doctor"]);
    doctor.env("HOME", workspace.path("user"));
    let output = doctor.env("WMA_BROWSER", browser).output().await;
    output.unwrap().into()
}

#[tokio::test]
async fn a_snap_gets_a_profile_that_it_can_see_with_what_windows_needs() {
    let workspace = Workspace::new();
    let (snap, link) = (workspace.path("snap/bin/chromium"), workspace.path("link"));
    wrap_browser(&workspace, &snap, "");
    symlink(&snap, &link).unwrap();
    let starter = workspace.path("chromium-browser");
    let text = format!("#!/bin/sh\nexec '{}' \"$@\"", snap.display());
    std::fs::write(&starter, text).unwrap();
    std::fs::set_permissions(&starter, PermissionsExt::from_mode(0o700)).unwrap();

    let shared = workspace.path("user/snap/chromium/common");
    for browser in [link, starter] {
        workspace.write("browser.log", "");
        doctor(&workspace, &browser).await.succeeded();
        let arguments = workspace.read("browser.log");
        assert_contains(&arguments, &format!("data-dir={}/", shared.display()));
        assert_contains(&arguments, " --do-not-de-elevate ");
        assert_contains(&arguments, " --edge-skip-compat-layer-relaunch ");
        assert_eq!(shared.read_dir().unwrap().count(), 0);
    }
    let state: Value = serde_json::from_str(&workspace.read("browser.state")).unwrap();
    let checked = &state["password_manager"];
    assert_eq!(checked["os_password_blank"], false);
    assert_eq!(checked["os_password_last_changed"], i64::MAX.to_string());
}

#[tokio::test]
async fn a_browser_that_does_not_take_the_proxy_is_said_to_be_managed() {
    for switches in ["--no-proxy-server", "--proxy-server=http://proxy.invalid"] {
        let workspace = Workspace::new();
        let browser = workspace.path("managed");
        wrap_browser(&workspace, &browser, switches);
        let report = doctor(&workspace, &browser).await.exited(1).stdout;
        assert_contains(&report, "A proxy policy");
        assert_contains(&report, "chrome://policy");
    }
}
