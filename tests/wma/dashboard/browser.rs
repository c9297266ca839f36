//! A Chromium that is worked as a person would: by mouse and keys.

use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use futures_util::{SinkExt, StreamExt};
use serde_json::{Value, json};
use tempfile::TempDir;
use tokio::net::TcpStream;
use tokio_tungstenite::{MaybeTlsStream, WebSocketStream};

use crate::support::eventually;

pub struct Tab {
    socket: WebSocketStream<MaybeTlsStream<TcpStream>>,
    pub session: Option<String>,
    sent: u64,
    /// The URLs that the page asked for.
    pub requests: Vec<String>,
    /// Its uncaught errors, and what its content policy refused.
    pub errors: Vec<String>,
    _browser: Browser,
}

struct Browser(Child, TempDir);

impl Tab {
    pub async fn open(url: &str) -> Self {
        Self::open_with(url, &[]).await
    }

    /// In a browser that also has these options.
    pub async fn open_with(url: &str, options: &[&str]) -> Self {
        let browser = Browser::start(options);
        let address = || {
            let text = std::fs::read_to_string(browser.1.path().join("DevToolsActivePort")).ok()?;
            let (port, path) = text.split_once('\n')?;
            Some(format!("ws://127.0.0.1:{port}{path}"))
        };
        eventually("the browser listens", || address().is_some()).await;
        let connected = tokio_tungstenite::connect_async(address().unwrap()).await;
        let mut tab = Self {
            socket: connected.unwrap().0,
            session: None,
            sent: 0,
            requests: Vec::new(),
            errors: Vec::new(),
            _browser: browser,
        };
        let permissions = json!({"permissions": ["clipboardReadWrite", "clipboardSanitizedWrite"]});
        tab.send("Browser.grantPermissions", permissions).await;
        tab.open_another(url).await;
        tab
    }

    /// Goes on in a new tab. The one before stays open, and setting `session` returns to it.
    pub async fn open_another(&mut self, url: &str) {
        self.session = None;
        let blank = json!({"url": "about:blank"});
        let mut target = self.send("Target.createTarget", blank).await;
        target["flatten"] = json!(true);
        let attached = self.send("Target.attachToTarget", target).await;
        self.session = attached["sessionId"].as_str().map(str::to_owned);
        for method in ["Runtime.enable", "Network.enable", "Log.enable"] {
            self.send(method, json!({})).await;
        }
        let focused = json!({"enabled": true});
        self.send("Emulation.setFocusEmulationEnabled", focused)
            .await;
        self.send("Page.navigate", json!({"url": url})).await;
    }

    pub async fn send(&mut self, method: &str, params: Value) -> Value {
        self.sent += 1;
        let mut command = json!({"id": self.sent, "method": method, "params": params});
        if let Some(session) = &self.session {
            command["sessionId"] = json!(session);
        }
        self.socket.send(command.to_string().into()).await.unwrap();
        loop {
            let message = self.socket.next().await.unwrap().unwrap();
            let message: Value = serde_json::from_str(message.to_text().unwrap()).unwrap();
            let params = &message["params"];
            match message["method"].as_str() {
                None => return message["result"].clone(),
                Some("Network.requestWillBeSent") => {
                    let url = params["request"]["url"].as_str().unwrap();
                    self.requests.push(url.to_owned());
                }
                Some("Runtime.exceptionThrown") => self.errors.push(params.to_string()),
                Some("Log.entryAdded") if params["entry"]["source"] == "security" => {
                    self.errors.push(params.to_string());
                }
                Some(_) => {}
            }
        }
    }

    pub async fn eval(&mut self, script: &str) -> Value {
        let params = json!({"expression": script, "returnByValue": true, "awaitPromise": true});
        self.send("Runtime.evaluate", params).await["result"]["value"].clone()
    }

    pub async fn until(&mut self, condition: &str) {
        let started = Instant::now();
        while self.eval(&format!("Boolean({condition})")).await != true {
            if started.elapsed().as_secs() > 90 {
                let text = self.eval("document.body.innerText").await;
                panic!("never true: {condition}\n{text}\n{:?}", self.errors);
            }
            tokio::time::sleep(Duration::from_millis(20)).await;
        }
    }

    /// Waits until the element shows the text.
    pub async fn sees(&mut self, selector: &str, text: &str) {
        let (element, text) = (element(selector), json!(text));
        self.until(&format!("{element}?.innerText.includes({text})"))
            .await;
    }

    /// The text that the element shows, or the value of a field.
    pub async fn text(&mut self, selector: &str) -> String {
        let element = element(selector);
        self.until(&element).await;
        let script =
            format!("{element}.matches('input, textarea') ? {element}.value : {element}.innerText");
        self.eval(&script).await.as_str().unwrap().to_owned()
    }

    pub async fn lacks(&mut self, selector: &str) {
        self.until(&format!("!{}", element(selector))).await;
    }

    /// Waits until the page has been loaded anew.
    pub async fn reload(&mut self) {
        self.eval("window.isOld = true, location.reload()").await;
        self.until("!window.isOld && document.querySelector('main h1')")
            .await;
    }

    /// Waits until a dialog has closed, and handed the focus back.
    pub async fn closed(&mut self) {
        self.lacks("dialog").await;
    }

    pub async fn click(&mut self, selector: &str) {
        let mut event = self.centre(selector).await;
        (event["button"], event["clickCount"]) = (json!("left"), json!(1));
        for kind in ["mousePressed", "mouseReleased"] {
            event["type"] = json!(kind);
            self.send("Input.dispatchMouseEvent", event.clone()).await;
        }
    }

    /// Replaces the text of the field that has the focus.
    pub async fn write(&mut self, text: &str) {
        self.eval("document.activeElement.select()").await;
        self.send("Input.insertText", json!({"text": text})).await;
    }

    pub async fn fill(&mut self, selector: &str, text: &str) {
        self.click(selector).await;
        self.write(text).await;
    }

    pub async fn press(&mut self, key: &str) {
        let (code, text) = match key {
            "Tab" => (9, ""),
            "Enter" => (13, "\r"),
            "Escape" => (27, ""),
            "ArrowDown" => (40, ""),
            character => (0, character),
        };
        for kind in ["keyDown", "keyUp"] {
            let event =
                json!({"type": kind, "key": key, "text": text, "windowsVirtualKeyCode": code});
            self.send("Input.dispatchKeyEvent", event).await;
        }
    }

    pub async fn drop_file(&mut self, path: &Path) {
        let mut event = self.centre("main").await;
        event["data"] = json!({"items": [], "files": [path], "dragOperationsMask": 1});
        for kind in ["dragEnter", "dragOver", "drop"] {
            event["type"] = json!(kind);
            self.send("Input.dispatchDragEvent", event.clone()).await;
        }
    }

    async fn centre(&mut self, selector: &str) -> Value {
        let element = element(selector);
        self.until(&element).await;
        self.eval(&format!(
            "{{ {element}.scrollIntoView({{block: 'nearest'}});
                const box = {element}.getBoundingClientRect();
                ({{x: box.x + box.width / 2, y: box.y + box.height / 2}}) }}"
        ))
        .await
    }
}

impl Browser {
    fn start(options: &[&str]) -> Self {
        let profile = TempDir::new().unwrap();
        let mut command = Command::new(program());
        command
            .args(["--headless", "--no-startup-window", "--no-first-run"])
            .args([
                "--disable-gpu",
                "--disable-dev-shm-usage",
                "--no-proxy-server",
            ])
            .args(["--remote-debugging-port=0", "--window-size=1280,900"])
            .args(["--disable-background-networking", "--password-store=basic"])
            .arg("--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1")
            .arg(format!("--user-data-dir={}", profile.path().display()))
            .args(options)
            .env("TMPDIR", profile.path())
            .stdout(Stdio::null())
            .stderr(Stdio::null());
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0).args(
            rustix::process::geteuid()
                .is_root()
                .then_some("--no-sandbox"),
        );
        Self(command.spawn().unwrap(), profile)
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        #[cfg(unix)]
        {
            use rustix::process::{Pid, Signal, kill_process_group};
            let _ = kill_process_group(Pid::from_child(&self.0), Signal::KILL);
        }
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

fn element(selector: &str) -> String {
    format!("document.querySelector({})", json!(selector))
}

fn program() -> PathBuf {
    let named = std::env::var("WMA_BROWSER").unwrap_or_default();
    let usual = ["chromium", "chromium-browser", "google-chrome", "msedge"];
    let mut names = [named.as_str()].into_iter().chain(usual);
    let found = names.find_map(|name| which::which(name).ok());
    found.expect("Chromium on the PATH, or in WMA_BROWSER")
}
