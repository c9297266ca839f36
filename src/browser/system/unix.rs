//! Linux and macOS.

use std::fs::{File, Metadata};
use std::io::{self, BufRead, BufReader};
use std::os::unix::fs::MetadataExt;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use rustix::process::{Pid, Signal, geteuid, kill_process, kill_process_group, test_kill_process};

use super::Pipes;

pub const USUAL_FIREFOX: &str = "/Applications/Firefox.app/Contents/MacOS/firefox";

pub fn usual_places() -> Vec<PathBuf> {
    let home = std::env::home_dir().map(|home| home.join("Applications"));
    let folders = [PathBuf::from("/Applications")].into_iter().chain(home);
    let bundles = folders.flat_map(|folder| {
        ["Chromium", "Google Chrome", "Microsoft Edge"]
            .map(|name| folder.join(format!("{name}.app/Contents/MacOS/{name}")))
    });
    let packages = [
        "/opt/google/chrome/chrome",
        "/opt/microsoft/msedge/msedge",
        "/snap/bin/chromium",
    ];
    bundles.chain(packages.map(PathBuf::from)).collect()
}

pub fn is_always_found(browser: &Path) -> bool {
    let is_in = |folder| browser.parent() == Some(Path::new(folder));
    is_in("/usr/bin") || is_in("/bin") || usual_places().iter().any(|place| place == browser)
}

/// Whether an administrator has set policies that may be a browser's.
pub fn has_policies() -> bool {
    let on_linux = ["chromium", "chromium-browser", "opt/chrome", "opt/edge"].map(|browser| {
        ["managed", "enrollment"].map(|kind| format!("/etc/{browser}/policies/{kind}"))
    });
    let on_macos = ["/Library/Managed Preferences", "/Library/Google/Chrome"];
    let folders = on_linux.iter().flatten().map(String::as_str);
    let mut listings = folders.chain(on_macos).flat_map(std::fs::read_dir);
    listings.any(|mut files| files.next().is_some())
}

/// Starts the browser under a shell, in a process group that a terminal's Ctrl+C does not reach.
pub fn spawn(
    program: &Path,
    arguments: &[String],
    profile: &Path,
    pipes: Pipes,
    log: File,
) -> io::Result<Child> {
    let mut shell = shell(WRAPPER, program, arguments, profile);
    shell.stdin(pipes.commands).stdout(pipes.replies);
    shell.stderr(log).spawn()
}

/// A browser with no debugging pipe. Dropping it ends the browser, and leaves its profile.
pub struct Unwatched {
    shell: Child,
    browser: Pid,
}

impl Unwatched {
    pub fn spawn(
        program: &Path,
        arguments: &[String],
        profile: &Path,
        log: File,
    ) -> io::Result<Self> {
        let mut shell = shell(KEEPER, program, arguments, profile);
        shell.stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut shell = shell.stderr(log).spawn()?;
        let said = shell
            .stdout
            .take()
            .and_then(|out| BufReader::new(out).lines().next());
        let browser = said.and_then(|line| Pid::from_raw(line.ok()?.parse().ok()?));
        let browser = browser.ok_or(io::ErrorKind::UnexpectedEof)?;
        Ok(Self { shell, browser })
    }

    pub fn is_running(&mut self) -> bool {
        test_kill_process(self.browser).is_ok()
    }

    /// Whether any of Chromium's processes draws a site's page. None if `ps` cannot tell.
    pub async fn has_tabs(&self) -> Option<bool> {
        let mut ps = tokio::process::Command::new("ps");
        let listing = ps.args(["-A", "-ww", "-o", "pgid=,args="]).output().await;
        let listing = listing.ok().filter(|listing| listing.status.success())?;
        let group = self.shell.id().to_string();
        let draws_a_tab = |line: &str| {
            let has = |switch| line.split_whitespace().any(|word| word == switch);
            line.split_whitespace().next() == Some(&group)
                && has("--type=renderer")
                && !has("--top-chrome-webui")
                && !has("--extension-process")
        };
        Some(
            String::from_utf8_lossy(&listing.stdout)
                .lines()
                .any(draws_a_tab),
        )
    }

    /// Chromium takes a hangup as its Exit command, and saves its cookies and tabs.
    pub fn ask_to_close(&mut self) {
        if self.is_running() {
            let _ = kill_process(self.browser, Signal::HUP);
        }
    }
}

impl Drop for Unwatched {
    fn drop(&mut self) {
        kill(&mut self.shell);
        let _ = self.shell.wait();
    }
}

pub fn has_display() -> bool {
    let is_set = |name| std::env::var_os(name).is_some_and(|value| !value.is_empty());
    cfg!(target_os = "macos") || is_set("DISPLAY") || is_set("WAYLAND_DISPLAY")
}

/// Ends the browser and its helpers. `child` must not have been waited for.
pub fn kill(child: &mut Child) {
    let _ = kill_process_group(Pid::from_child(child), Signal::KILL);
}

pub fn is_root() -> bool {
    geteuid().is_root()
}

pub fn is_mine(file: &Metadata) -> bool {
    file.uid() == geteuid().as_raw()
}

fn shell(script: &str, program: &Path, arguments: &[String], profile: &Path) -> Command {
    let mut shell = Command::new("/bin/sh");
    shell.args(["-c", script, "wma-browser"]);
    shell.arg(profile).arg(program).args(arguments);
    if profile.as_os_str().len() <= LONGEST_SOCKET_FOLDER {
        shell.env("TMPDIR", profile);
    }
    shell.envs(super::ENVIRONMENT).process_group(0);
    shell
}

/// Prints the browser's process id. Its input ends only if wma is killed, and then it ends the
/// browser and removes the profile.
const KEEPER: &str = r#"profile=$1; shift
"$@" </dev/null >/dev/null &
echo $!
cat >/dev/null
trap '' TERM; kill 0; wait
rm -rf -- "$profile"; sleep 1; rm -rf -- "$profile""#;

/// Moves the pipes to descriptors 3 and 4, where Chromium looks for them. Chromium exits when they
/// close, so the profile goes even when wma is killed. The second removal is for files that the
/// browser's helpers write as they exit.
const WRAPPER: &str = r#"profile=$1; shift
exec 3<&0 4>&1 </dev/null >/dev/null
"$@"
exec 3<&- 4>&-
rm -rf -- "$profile"; sleep 1; rm -rf -- "$profile""#;

/// Chromium makes a socket under `TMPDIR`, and a socket's path holds only about 100 bytes.
const LONGEST_SOCKET_FOLDER: usize = 48;
