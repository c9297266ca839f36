//! A person at a visible browser, played by xdotool on a display of the test's own.

use std::process::Stdio;

use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::process::{Child, Command};

use super::sites::{self, field, header};
use super::*;
use crate::platforms::wrap_browser;
use crate::support::{Reply, Secure, assert_contains, eventually};

struct Desk<'a> {
    display: String,
    site: &'a Server,
    pages_seen: usize,
    _xvfb: Child,
}

impl<'a> Desk<'a> {
    async fn before(site: &'a Server) -> Self {
        let mut xvfb = Command::new("Xvfb");
        xvfb.args([
            "-displayfd",
            "1",
            "-nolisten",
            "tcp",
            "-screen",
            "0",
            "1400x1050x24",
        ]);
        xvfb.stdout(Stdio::piped())
            .stderr(Stdio::null())
            .kill_on_drop(true);
        let mut xvfb = xvfb.spawn().expect("`make test` installs Xvfb");
        let mut lines = BufReader::new(xvfb.stdout.take().unwrap()).lines();
        let number = lines.next_line().await.unwrap().unwrap();
        Self {
            display: format!(":{number}"),
            site,
            pages_seen: 0,
            _xvfb: xvfb,
        }
    }

    fn wma(&self, workspace: &Workspace, arguments: &[&str]) -> Command {
        let mut command = workspace.contained(arguments);
        command
            .env("DISPLAY", &self.display)
            .env_remove("WAYLAND_DISPLAY");
        command
    }

    async fn xdotool(&self, arguments: &[&str]) {
        let mut xdotool = Command::new("xdotool");
        xdotool
            .args(arguments)
            .env("DISPLAY", &self.display)
            .env("LC_ALL", "C.UTF-8");
        assert!(
            xdotool
                .status()
                .await
                .expect("`make test` installs xdotool")
                .success()
        );
    }

    /// Waits for another page to say that it has loaded.
    async fn sees(&mut self, title: &str) {
        let mark = format!("/shown.png?{}", title.replace(' ', "%20"));
        let mut place = None;
        eventually(title, || {
            let targets = self.site.targets();
            place = (self.pages_seen..targets.len()).find(|at| targets[*at].starts_with(&mark));
            place.is_some()
        })
        .await;
        self.pages_seen = place.unwrap() + 1;
    }

    /// Fills in the page's form from its first field, and presses Enter.
    async fn enters(&self, text: &str) {
        let before = self.site.targets().len();
        let has_heard = |what: &str| {
            let mark = format!("/shown.png?{what}-");
            self.site.targets()[before..]
                .iter()
                .any(|target| target.starts_with(&mark))
        };
        // A page takes no input until it has been drawn, which may be well after its load.
        for step in 0.. {
            assert!(step < 400, "the page never heard of the mouse");
            let x = (1000 + step % 7).to_string();
            self.xdotool(&["mousemove", &x, "800", "sleep", "0.2"])
                .await;
            if has_heard("moved") {
                break;
            }
        }
        self.xdotool(&["click", "1"]).await;
        eventually("the click", || has_heard("clicked")).await;
        self.xdotool(&["type", "--delay", "40", &format!("{text}\r")])
            .await;
    }

    async fn logs_in(&mut self) {
        self.sees("Sign in").await;
        self.enters(&format!("ada\t{PASSWORD}")).await;
        self.sees("Notes").await;
    }

    async fn searches(&mut self, word: &str) {
        self.enters(word).await;
        self.sees("Notes").await;
    }

    async fn presses(&self, keys: &str) {
        self.xdotool(&["key", keys]).await;
    }
}

async fn interrupt(wma: &Child) {
    let id = wma.id().unwrap().to_string();
    Command::new("kill")
        .args(["-INT", &id])
        .status()
        .await
        .unwrap();
}

async fn finished(wma: Child) -> Run {
    Run::from(wma.wait_with_output().await.unwrap()).succeeded()
}

/// A browser that notes each of its command lines, and takes any certificate.
fn noting_browser(workspace: &Workspace) -> PathBuf {
    let script = workspace.path("browser");
    wrap_browser(workspace, &script, "--ignore-certificate-errors");
    script
}

fn assert_one_user_agent(server: &Server) {
    let requests = server.requests();
    let first = header(&requests[0], "user-agent");
    assert!(
        first.contains(" Chrome/") && first.contains(" wma/"),
        "{first}"
    );
    for request in &requests {
        assert_eq!(header(request, "user-agent"), first, "{}", request.target);
    }
}

async fn assert_search_works(workspace: &Workspace, more: &[&str]) {
    let search = tool_for(workspace, "GET", "/notes");
    assert_eq!(search["proof"]["verdict"], "proved");
    let name = search["params"].as_object().unwrap().keys().next().unwrap();
    let found = call(
        workspace,
        &search,
        &[&[&*format!("{name}=wheel")], more].concat(),
    )
    .await;
    assert_contains(found.succeeded().stdout, "Wheel bearing noise");
}

#[tokio::test]
async fn f7_a_person_logs_in_reads_and_writes_and_their_password_is_kept_nowhere() {
    let (site, workspace) = (sites::journal().await, Workspace::new());
    let (origin, mut desk) = (&site.server.origin, Desk::before(&site.server).await);
    let url = format!("{origin}/notes");
    let arguments = [
        &url,
        "--interactive",
        "--id",
        "site",
        "--allow-local",
        &site.stranger.origin,
    ];
    let wma = desk.wma(&workspace, &arguments).spawn().unwrap();
    desk.logs_in().await;
    assert_contains(
        std::fs::read_to_string(&session_files(&workspace)[0]).unwrap(),
        COOKIE,
    );
    desk.searches("glaze").await;
    desk.searches("kiln").await;
    desk.presses("ctrl+l").await;
    desk.xdotool(&["type", &format!("{origin}/write\r")]).await;
    desk.sees("Write").await;
    desk.enters("Order more clay").await;
    desk.sees("Notes").await;
    desk.presses("ctrl+shift+w").await;
    let run = finished(wma).await;

    assert_search_works(&workspace, &[]).await;
    assert_one_user_agent(&site.server);
    let write = tool_for(&workspace, "POST", "/entries");
    assert!(write["effect"] == "write" && write["enabled"] == false);
    let posts = site
        .server
        .requests()
        .into_iter()
        .filter(|r| r.method == "POST");
    let titles: Vec<String> = posts.map(|post| field(&post, "title")).collect();
    assert_eq!(titles, ["", "Order more clay"]);
    assert!(
        !workspace
            .read("site.wma.json")
            .contains("\"path\": \"/gate")
    );
    assert_clean("the output", &format!("{run:?}"));
    assert_clean(
        "a stranger's log",
        &format!("{:?}", site.stranger.requests()),
    );
    assert_secrets_are_kept(&workspace);
}

#[tokio::test]
async fn without_interception_the_browser_reports_the_traffic_and_ctrl_c_finishes() {
    let (site, workspace) = (sites::journal().await, Workspace::new());
    let secure = Secure::start(&site.server, "127.0.0.1", 4000).await;
    workspace.write("ca.pem", &secure.pem);
    let (url, trust) = (format!("{}/notes", secure.origin), ["--ca-cert", "ca.pem"]);
    let mut desk = Desk::before(&site.server).await;
    let arguments = [
        &url,
        "--interactive",
        "--no-intercept",
        "--id",
        "site",
        trust[0],
        trust[1],
    ];
    let mut wma = desk.wma(&workspace, &arguments);
    let wma = wma
        .env("WMA_BROWSER", noting_browser(&workspace))
        .spawn()
        .unwrap();
    desk.logs_in().await;
    desk.searches("glaze").await;
    desk.searches("kiln").await;
    interrupt(&wma).await;
    finished(wma).await;

    assert_search_works(&workspace, &trust).await;
    assert_one_user_agent(&site.server);
    assert!(site.stranger.requests().is_empty());
    assert_secrets_are_kept(&workspace);
}

#[tokio::test]
async fn a_login_by_hand_has_no_debugger_and_keeps_cookies_and_both_storages() {
    let script = "<script>
        if (navigator.webdriver) document.title = 'Refused';
        else { sessionStorage.token = 'c4naryInTab-5Xq81'; localStorage.token = 'c4naryKept-7Zr20'; }
        </script>";
    let server = Server::start(move |request| match request.path() {
        "/" if header(request, "cookie").is_empty() => {
            sites::page("Inside", script).header("set-cookie", &format!("sid={COOKIE}; HttpOnly"))
        }
        _ => Reply::html("Hello again"),
    })
    .await;
    let mut desk = Desk::before(&server).await;
    for closes_the_window in [false, true] {
        let workspace = Workspace::new();
        let mut wma = desk.wma(&workspace, &["login", &server.origin]);
        let mut wma = wma
            .env("WMA_BROWSER", noting_browser(&workspace))
            .spawn()
            .unwrap();
        desk.sees("Inside").await;
        let log = workspace.read("browser.log");
        let shown: Vec<&str> = log.lines().filter(|l| !l.contains("--headless")).collect();
        assert!(matches!(shown[..], [line] if !line.contains("debugging")));
        if closes_the_window {
            desk.enters("").await;
            desk.presses("ctrl+shift+w").await;
        } else {
            wma.stdin.as_mut().unwrap().write_all(b"\n").await.unwrap();
        }
        finished(wma).await;
        let session = std::fs::read_to_string(&session_files(&workspace)[0]).unwrap();
        assert_contains(&session, COOKIE);
        assert_contains(&session, "c4naryKept");
        assert!(closes_the_window || session.contains("c4naryInTab"));
        eventually("no trace", || workspace.browser_traces() == (0, 0)).await;
    }

    let workspace = Workspace::new();
    let mut wma = desk
        .wma(&workspace, &["login", &server.origin])
        .spawn()
        .unwrap();
    desk.sees("Inside").await;
    wma.kill().await.unwrap();
    eventually("no trace of a killed login", || {
        workspace.browser_traces() == (0, 0)
    })
    .await;
}

#[tokio::test]
async fn a_login_by_hand_ends_with_the_last_window_of_a_browser_that_outlives_it() {
    let server = Server::start(|_| {
        sites::page("Inside", "").header("set-cookie", &format!("sid={COOKIE}; HttpOnly"))
    })
    .await;
    let (mut desk, workspace) = (Desk::before(&server).await, Workspace::new());
    // This switch has Chromium stay as it does on macOS.
    let browser = workspace.path("browser");
    wrap_browser(&workspace, &browser, "--keep-alive-for-test");
    let mut wma = desk.wma(&workspace, &["login", &server.origin]);
    let mut wma = wma.env("WMA_BROWSER", browser).spawn().unwrap();
    let _no_enter = wma.stdin.take();
    desk.sees("Inside").await;
    desk.enters("").await;
    desk.presses("ctrl+shift+w").await;
    eventually("its end", || wma.try_wait().unwrap().is_some()).await;
    finished(wma).await;
    let session = std::fs::read_to_string(&session_files(&workspace)[0]).unwrap();
    assert_contains(session, COOKIE);
}

#[tokio::test]
async fn a_login_by_hand_over_tls_has_the_user_agent_that_later_requests_have() {
    let server = Server::start(|request| match request.path() {
        "/items" => Reply::json(json!([])),
        _ => sites::page("Inside", "").header("set-cookie", &format!("sid={COOKIE}; HttpOnly")),
    })
    .await;
    let (secure, workspace) = (
        Secure::start(&server, "127.0.0.1", 4000).await,
        Workspace::new(),
    );
    workspace.write("ca.pem", &secure.pem);
    workspace.write("site.json", spec(&secure.origin, [json!({})]).to_string());
    let mut desk = Desk::before(&server).await;
    let login = [
        "login",
        &secure.origin,
        "--site",
        "site.json",
        "--ca-cert",
        "ca.pem",
    ];
    let mut wma = desk.wma(&workspace, &login);
    let wma = wma.env("WMA_BROWSER", noting_browser(&workspace));
    let mut wma = wma.spawn().unwrap();
    desk.sees("Inside").await;
    wma.stdin.as_mut().unwrap().write_all(b"\n").await.unwrap();
    finished(wma).await;
    let call = ["call", "site", "list_items", "--ca-cert", "ca.pem"];
    workspace.run(&call).await.succeeded();
    assert_one_user_agent(&server);
}

#[tokio::test]
async fn going_back_in_a_single_page_app_is_a_step_of_its_own() {
    let script = "<script>
        const show = title => new Image().src = '/shown.png?' + (document.title = title);
        addEventListener('click', () => { history.pushState(null, '', '/record'); show('Record') });
        onpopstate = () => show('Back');
        </script>";
    let server = Server::start(move |_| sites::page("List", script)).await;
    let (mut desk, workspace) = (Desk::before(&server).await, Workspace::new());
    let arguments = [&server.origin, "--interactive", "--id", "site"];
    let wma = desk.wma(&workspace, &arguments).spawn().unwrap();
    desk.sees("List").await;
    desk.enters("").await;
    desk.sees("Record").await;
    desk.presses("alt+Left").await;
    desk.sees("Back").await;
    interrupt(&wma).await;
    wma.wait_with_output().await.unwrap();
    let recording: Value =
        serde_json::from_str(&workspace.read("home/captures/site.json")).unwrap();
    let steps = recording["steps"].as_array().unwrap().iter();
    let titles: Vec<&Value> = steps.map(|step| &step["page"]["title"]).collect();
    assert_eq!(titles, ["List", "Record", "Back"]);
}

#[tokio::test]
async fn the_time_limit_ends_a_recording() {
    let server = Server::start(|_| sites::page("Empty", "")).await;
    let (desk, workspace) = (Desk::before(&server).await, Workspace::new());
    let arguments = [&server.origin, "--interactive", "--max-minutes", "0.02"];
    let run = Run::from(desk.wma(&workspace, &arguments).output().await.unwrap());
    assert_contains(run.stderr, "The time is up");
    assert!(session_files(&workspace).is_empty());
}
