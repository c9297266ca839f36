//! Linux and macOS.

use std::fs::{File, Metadata};
use std::io;
use std::os::unix::fs::MetadataExt;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command};

use rustix::process::{Pid, Signal, geteuid, kill_process_group};

use super::Pipes;

pub const INSTALL_HINT: &str = if cfg!(target_os = "macos") {
    "Install one (brew install --cask google-chrome), or give its path in WMA_BROWSER."
} else {
    "Install one (sudo apt install chromium), or give its path in WMA_BROWSER."
};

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

/// Starts the browser under a shell, in a process group that a terminal's Ctrl+C does not reach.
pub fn spawn(
    program: &Path,
    arguments: &[String],
    profile: &Path,
    pipes: Pipes,
    log: File,
) -> io::Result<Child> {
    let mut shell = Command::new("/bin/sh");
    shell.args(["-c", WRAPPER, "wma-browser"]);
    shell.arg(profile).arg(program).args(arguments);
    if profile.as_os_str().len() <= LONGEST_SOCKET_FOLDER {
        shell.env("TMPDIR", profile);
    }
    shell.stdin(pipes.commands).stdout(pipes.replies);
    shell.stderr(log).process_group(0).spawn()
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
