//! Windows.

use std::ffi::OsString;
use std::fs::{File, Metadata};
use std::io;
use std::os::windows::io::{AsRawHandle, RawHandle};
use std::os::windows::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use windows_registry::{CURRENT_USER, LOCAL_MACHINE};

use super::Pipes;

pub const USUAL_FIREFOX: &str = r"C:\Program Files\Mozilla Firefox\firefox.exe";

pub fn usual_places() -> Vec<PathBuf> {
    let roots = ["LOCALAPPDATA", "ProgramFiles", "ProgramFiles(x86)"].map(std::env::var_os);
    let programs = [
        r"Chromium\Application\chrome.exe",
        r"Google\Chrome\Application\chrome.exe",
        r"Microsoft\Edge\Application\msedge.exe",
    ];
    let under = |root| programs.map(|program| Path::new(&root).join(program));
    let defaults = [r"C:\Program Files", r"C:\Program Files (x86)"].map(OsString::from);
    let roots = roots.into_iter().flatten().chain(defaults);
    roots.flat_map(under).collect()
}

/// Every usual place depends on a variable.
pub fn is_always_found(_browser: &Path) -> bool {
    false
}

/// Whether an administrator has set policies for a browser.
pub fn has_policies() -> bool {
    [r"Google\Chrome", "Chromium", r"Microsoft\Edge"]
        .iter()
        .any(|browser| {
            let key = format!(r"SOFTWARE\Policies\{browser}");
            LOCAL_MACHINE.open(&key).is_ok() || CURRENT_USER.open(&key).is_ok()
        })
}

/// Starts the browser in a process group that a console's Ctrl+C does not reach.
pub fn spawn(
    program: &Path,
    arguments: &[String],
    _profile: &Path,
    pipes: Pipes,
    log: File,
) -> io::Result<Child> {
    let commands = inheritable(pipes.commands.as_raw_handle())?;
    let replies = inheritable(pipes.replies.as_raw_handle())?;
    Command::new(program)
        .arg(format!("--remote-debugging-io-pipes={commands},{replies}"))
        .args(arguments)
        .stdin(Stdio::null())
        .stdout(Stdio::null())
        .stderr(log)
        .creation_flags(CREATE_NEW_PROCESS_GROUP)
        .spawn()
}

/// Ends the browser, whose helpers then exit by themselves.
pub fn kill(child: &mut Child) {
    let _ = child.kill();
}

/// A browser with no debugging pipe. Dropping it ends the browser, and leaves its profile.
pub struct Unwatched(Child);

impl Unwatched {
    pub fn spawn(
        program: &Path,
        arguments: &[String],
        _profile: &Path,
        log: File,
    ) -> io::Result<Self> {
        let mut browser = Command::new(program);
        browser
            .envs(super::ENVIRONMENT)
            .args(arguments)
            .stdin(Stdio::null())
            .stdout(Stdio::null());
        browser.stderr(log).creation_flags(CREATE_NEW_PROCESS_GROUP);
        browser.spawn().map(Self)
    }

    pub fn is_running(&mut self) -> bool {
        matches!(self.0.try_wait(), Ok(None))
    }

    /// Not looked into, since here a browser ends with its last window.
    pub async fn has_tabs(&self) -> Option<bool> {
        None
    }

    /// Without `/F`, this asks its windows to close.
    pub fn ask_to_close(&mut self) {
        if self.is_running() {
            let id = self.0.id().to_string();
            let _ = Command::new("taskkill").args(["/PID", &id]).output();
        }
    }
}

impl Drop for Unwatched {
    fn drop(&mut self) {
        kill(&mut self.0);
    }
}

pub fn has_display() -> bool {
    true
}

pub fn is_root() -> bool {
    false
}

/// Each user has a temporary folder of their own.
pub fn is_mine(_file: &Metadata) -> bool {
    true
}

#[allow(unsafe_code, reason = "std cannot pass a child a handle by its value")]
fn inheritable(handle: RawHandle) -> io::Result<usize> {
    #[link(name = "kernel32")]
    unsafe extern "system" {
        fn SetHandleInformation(handle: RawHandle, mask: u32, flags: u32) -> i32;
    }
    // SAFETY: the caller owns the open handle, and the call changes only its flags.
    match unsafe { SetHandleInformation(handle, HANDLE_FLAG_INHERIT, HANDLE_FLAG_INHERIT) } {
        0 => Err(io::Error::last_os_error()),
        _ => Ok(handle as usize),
    }
}

const CREATE_NEW_PROCESS_GROUP: u32 = 0x200;
const HANDLE_FLAG_INHERIT: u32 = 1;
