//! Browsers that wma did not start, and a debugger's view of them.

use std::process::Stdio;

use futures_util::{SinkExt, StreamExt};
use rustix::process::{Pid, Signal, kill_process_group};
use serde_json::{Value, json};
use tempfile::TempDir;
use tokio::io::{AsyncBufReadExt, AsyncRead, BufReader};
use tokio::net::TcpListener;
use tokio::process::{Child, Command};
use tokio_tungstenite::{accept_async, connect_async};

pub const NO_UDP: &str = "--webrtc-ip-handling-policy=disable_non_proxied_udp";

/// A program that listens on a loopback port. It ends with this value, and so do its children.
pub struct Daemon {
    /// Such as `http://127.0.0.1:1234`.
    pub origin: String,
    /// A browser's DevTools socket.
    pub socket: String,
    child: Child,
    /// A browser's user data folder.
    pub folder: TempDir,
}

impl Daemon {
    pub async fn chromium(switches: &[&str]) -> Self {
        let named = std::env::var("WMA_BROWSER").ok();
        let names = ["chromium", "google-chrome", "chromium-browser", MAC_CHROME];
        let mut names = named.iter().map(String::as_str).chain(names);
        let program = names.find_map(|name| which::which(name).ok());
        let folder = TempDir::new().unwrap();
        let mut command = Command::new(program.expect("a browser; `make browser` installs one"));
        command.arg(format!("--user-data-dir={}", folder.path().display()));
        command.args(QUIET).args(switches).stderr(Stdio::piped());
        let mut child = spawn(command, &folder);
        let socket = line_after(child.stderr.take().unwrap(), "DevTools listening on ").await;
        Self {
            origin: format!("http://{}", socket.split('/').nth(2).unwrap()),
            socket,
            child,
            folder,
        }
    }

    pub async fn chromedriver() -> Self {
        let program = which::which("chromedriver").expect("`make driver` installs chromedriver");
        let (mut command, folder) = (Command::new(program), TempDir::new().unwrap());
        command.arg("--port=0").stdout(Stdio::piped());
        let mut child = spawn(command, &folder);
        let port = line_after(child.stdout.take().unwrap(), "successfully on port ").await;
        Self {
            origin: format!("http://127.0.0.1:{}", port.trim_end_matches('.')),
            socket: String::new(),
            child,
            folder,
        }
    }

    /// The result of one command, on a connection of its own.
    pub async fn ask(&self, method: &str, params: Value) -> Value {
        let (mut socket, _) = connect_async(&self.socket).await.unwrap();
        let command = json!({"id": 1, "method": method, "params": params});
        socket.send(command.to_string().into()).await.unwrap();
        let reply = socket.next().await.unwrap().unwrap().into_data();
        serde_json::from_slice::<Value>(&reply).unwrap()["result"].take()
    }

    /// Waits until it has so many contexts beside its own.
    pub async fn has_contexts(&self, count: usize) {
        let counted = async {
            loop {
                let all = self.ask("Target.getBrowserContexts", json!({})).await;
                if all["browserContextIds"].as_array().unwrap().len() == count {
                    return;
                }
                tokio::time::sleep(std::time::Duration::from_millis(50)).await;
            }
        };
        let counted = tokio::time::timeout(std::time::Duration::from_secs(90), counted);
        counted.await.expect("that many contexts");
    }

    /// The address of a gateway to it, which lets `edit` see and change each command.
    pub async fn gateway(&self, edit: impl Fn(&mut Value) + Clone + Send + 'static) -> String {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let address = format!("ws://{}", listener.local_addr().unwrap());
        let behind = self.socket.clone();
        tokio::spawn(async move {
            while let Ok((stream, _)) = listener.accept().await {
                let (to_wma, from_wma) = accept_async(stream).await.unwrap().split();
                let (to_browser, from_browser) = connect_async(&behind).await.unwrap().0.split();
                let edit = edit.clone();
                let edited = from_wma.map(move |message| {
                    let mut command = serde_json::from_slice(&message?.into_data()).unwrap();
                    edit(&mut command);
                    Ok(command.to_string().into())
                });
                tokio::spawn(async move {
                    tokio::select! {
                        _ = edited.forward(to_browser) => {}
                        _ = from_browser.forward(to_wma) => {}
                    }
                });
            }
        });
        address
    }
}

impl Drop for Daemon {
    fn drop(&mut self) {
        let group = Pid::from_raw(self.child.id().unwrap() as i32).unwrap();
        let _ = kill_process_group(group, Signal::KILL);
    }
}

fn spawn(mut command: Command, folder: &TempDir) -> Child {
    let command = command.env("TMPDIR", folder.path()).stdin(Stdio::null());
    command.process_group(0).spawn().unwrap()
}

/// The rest of the first line that holds `mark`. Later output is read and dropped.
async fn line_after(output: impl AsyncRead + Unpin + Send + 'static, mark: &str) -> String {
    let mut lines = BufReader::new(output).lines();
    loop {
        let line = lines.next_line().await.unwrap().expect(mark);
        if let Some((_, rest)) = line.split_once(mark) {
            tokio::spawn(async move { while let Ok(Some(_)) = lines.next_line().await {} });
            return rest.trim().to_owned();
        }
    }
}

const MAC_CHROME: &str = "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome";
/// It can reach loopback servers, and it looks up and announces no name.
const QUIET: [&str; 9] = [
    "--headless",
    "--no-sandbox",
    "--remote-debugging-port=0",
    "--no-startup-window",
    "--disable-gpu",
    "--disable-dev-shm-usage",
    "--disable-background-networking",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost",
    "--disable-features=WebRtcHideLocalIpsWithMdns,MediaRouter,WebUIOmniboxPopup,WebUIOmniboxAimPopup",
];
