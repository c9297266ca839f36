//! How the browser is started, and that it never outlives wma.

use std::os::unix::fs::PermissionsExt;

use rustix::process::{Pid, Signal, geteuid, kill_process};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpListener, TcpStream};
use tokio::process::Child;

use crate::support::{Reply, Run, Server, Workspace, assert_contains, eventually};

/// A capture whose first page waits for a script that never comes.
struct Stalled {
    workspace: Workspace,
    server: Server,
    wma: Child,
    script: TcpStream,
}

impl Stalled {
    async fn start() -> Self {
        let stall = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let stalled = format!("http://{}", stall.local_addr().unwrap());
        let page = format!(
            "<h1>Pots</h1><form><input name=q><input name=email></form>\
             <script src={stalled}/wait.js></script>"
        );
        let server = Server::start(move |_| Reply::html(&page)).await;
        let workspace = Workspace::new();
        let arguments = [
            &server.origin,
            "--id",
            "site",
            "--max-pages",
            "1",
            "--allow-local",
            &stalled,
        ];
        let wma = workspace.contained(&arguments).spawn().unwrap();
        let (script, _) = stall.accept().await.unwrap();
        Self {
            workspace,
            server,
            wma,
            script,
        }
    }

    /// The arguments of the browser's first process.
    fn arguments(&self) -> Vec<String> {
        let parent = self.wma.id().unwrap().to_string();
        let mut ps = std::process::Command::new("ps");
        let listing = ps.args(["-A", "-ww", "-o", "ppid,args"]).output().unwrap();
        let listing = String::from_utf8_lossy(&listing.stdout);
        let is_child = |line: &&str| line.split_whitespace().next() == Some(&parent);
        let line = listing.lines().find(is_child).unwrap();
        line.split(' ').map(str::to_owned).collect()
    }
}

#[tokio::test]
async fn c13_the_browser_is_private_and_what_no_page_asked_for_is_dropped() {
    let capture = Stalled::start().await;
    let arguments = capture.arguments();
    let values = |start: &str| -> Vec<&str> {
        let arguments = arguments.iter();
        arguments.filter_map(|a| a.strip_prefix(start)).collect()
    };
    assert_eq!(values("--remote-"), ["debugging-pipe"]);
    let ignored = values("--ignore-");
    assert!(matches!(ignored[..], [one] if one.starts_with("certificate-errors-spki-list=")));
    let profile = std::fs::metadata(values("--user-data-dir=")[0]).unwrap();
    assert_eq!(profile.permissions().mode() & 0o777, 0o700);
    let is_asked = std::env::var("WMA_NO_SANDBOX").is_ok_and(|value| value == "1");
    let unsandboxed = geteuid().is_root() || is_asked;
    assert_eq!(values("--no-sandbox").len(), usize::from(unsandboxed));

    // The browser's own requests reach the proxy as this one does: with no page behind them.
    let origin = &capture.server.origin;
    let mut proxy = TcpStream::connect(values("--proxy-server=http://")[0])
        .await
        .unwrap();
    let host = origin.trim_start_matches("http://");
    let request = format!("GET {origin}/update-check HTTP/1.1\r\nhost: {host}\r\n\r\n");
    proxy.write_all(request.as_bytes()).await.unwrap();
    let mut status = [0; 10];
    proxy.read_exact(&mut status).await.unwrap();
    assert_eq!(&status, b"HTTP/1.1 4");

    drop(capture.script);
    let run = Run::from(capture.wma.wait_with_output().await.unwrap());
    assert_eq!(run.stderr.contains("without its sandbox"), unsandboxed);
    assert!(!capture.server.targets().contains(&"/update-check".into()));
    let recording = capture.workspace.read("home/captures/site.json");
    let recording: serde_json::Value = serde_json::from_str(&recording).unwrap();
    let exchanges = recording["exchanges"].as_array().unwrap().iter();
    let urls: Vec<_> = exchanges.map(|exchange| &exchange["url"]).collect();
    assert_eq!(urls, [&format!("{origin}/")]);
}

#[tokio::test]
async fn c14_nothing_is_left_after_an_exit_ctrl_c_or_sigkill() {
    for signal in [None, Some(Signal::INT), Some(Signal::KILL)] {
        let Stalled {
            workspace,
            wma,
            script,
            server: _server,
        } = Stalled::start().await;
        let (processes, files) = workspace.browser_traces();
        assert!(processes > 1 && files > 0);
        let pid = Pid::from_raw(wma.id().unwrap().try_into().unwrap()).unwrap();
        match signal {
            Some(signal) => kill_process(pid, signal).unwrap(),
            None => drop(script),
        }
        let run = Run::from(wma.wait_with_output().await.unwrap());
        assert_eq!(run.code.is_none(), signal == Some(Signal::KILL));
        eventually("no browser", || workspace.browser_traces() == (0, 0)).await;

        let mut grep = std::process::Command::new("grep");
        let keys = grep.args(["-rl", "PRIVATE KEY"]).arg(workspace.path(""));
        assert_eq!(keys.status().unwrap().code(), Some(1));
    }
}

#[tokio::test]
async fn a_browser_that_does_not_start_is_quoted() {
    let (server, workspace) = (Server::start(|_| Reply::html("")).await, Workspace::new());
    // `cat` refuses the browser's switches, and says so.
    let mut capture = workspace.command(&[&server.origin, "--json"]);
    let output = capture.env("WMA_BROWSER", "cat").output().await;
    let error = &Run::from(output.unwrap()).exited(1).json()["error"];
    assert_eq!(error["code"], "browser_failed");
    assert_contains(&error["message"], "cat");
    assert_contains(&error["suggestion"], "WMA_BROWSER");
}
