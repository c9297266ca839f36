//! Two sites behind a login: one with a cookie, and an app with a token and a separate API.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

use serde_json::json;

use super::{COOKIE, PASSWORD, TOKEN, encodings};
use crate::support::{Reply, Request, Server};

pub struct Journal {
    pub server: Server,
    /// Its pages try to send the session there.
    pub stranger: Server,
    pub has_expired: Arc<AtomicBool>,
}

pub struct App {
    pub server: Server,
    pub api: Server,
}

pub fn header<'a>(request: &'a Request, name: &str) -> &'a str {
    request
        .headers
        .get(name)
        .map_or("", |value| value.to_str().unwrap())
}

pub fn redirect(to: &str) -> Reply {
    Reply::html("").status(302).header("location", to)
}

pub fn field(request: &Request, name: &str) -> String {
    let mut fields = form_urlencoded::parse(request.body.as_bytes());
    fields
        .find(|(key, _)| key == name)
        .unwrap_or_default()
        .1
        .into_owned()
}

/// Tells its server of its load and of the mouse, and puts the cursor in its first field at any click.
pub fn page(title: &str, body: &str) -> Reply {
    Reply::html(format!(
        "<!doctype html><title>{title}</title><main><h1>{title}</h1>{body}</main><script>
        onload = () => new Image().src = '/shown.png?' + encodeURIComponent(document.title) + '-' + Date.now();
        const tell = (what) => new Image().src = '/shown.png?' + what + '-' + Date.now();
        onmousemove = () => tell('moved');
        onclick = () => void (document.querySelector('input:not([type=hidden])')?.focus(), tell('clicked'));
        </script>"
    ))
}

pub async fn journal() -> Journal {
    let stranger = Server::start(|_| Reply::html("")).await;
    let has_expired = Arc::new(AtomicBool::new(false));
    let (expired, away) = (has_expired.clone(), stranger.origin.clone());
    let server = Server::start(move |request| {
        let is_in = header(request, "cookie").contains(COOKIE) && !expired.load(SeqCst);
        let is_right = field(request, "user") == "ada" && field(request, "word") == PASSWORD;
        match (&*request.method, request.path()) {
            (_, "/shown.png") => Reply::new("image/png", ""),
            ("POST", "/gate") if is_right => {
                expired.store(false, SeqCst);
                let session = format!("sid={COOKIE}; Path=/; HttpOnly");
                let reply = redirect("/notes").header("set-cookie", &session);
                reply
                    .header("set-cookie", "lang=en")
                    .header("set-cookie", "seen=1")
            }
            ("POST", "/gate") => {
                let said = format!(
                    "<p class=error>No one has the word {}.</p>",
                    field(request, "word")
                );
                page("Sign in", &format!("{said}{FORM}"))
                    .header("set-cookie", "sid=anonymous-41aa7")
            }
            (_, "/gate") => page("Sign in", FORM),
            _ if !is_in => redirect("/gate"),
            ("POST", _) => redirect("/notes"),
            (_, "/write") => page("Write", WRITE),
            (_, "/notes") => notes(request, &away),
            (_, path) => match NOTES.iter().position(|note| path == link(note)) {
                Some(at) => note(NOTES[at]),
                None => Reply::html("").status(404),
            },
        }
    })
    .await;
    Journal {
        server,
        stranger,
        has_expired,
    }
}

fn link(note: &str) -> String {
    let at = NOTES.iter().position(|known| *known == note).unwrap();
    format!("/note/{}", 101 + at)
}

fn notes(request: &Request, away: &str) -> Reply {
    let wanted = request.query("q").unwrap_or_default().to_lowercase();
    let found = NOTES
        .iter()
        .filter(|note| note.to_lowercase().contains(&wanted));
    let row = |note: &&str| {
        format!(
            "<tr><td><a href={}>{note}</a><td>{} words<td>en",
            link(note),
            note.len()
        )
    };
    let rows: String = found.map(row).collect();
    let leaks = encodings(COOKIE).map(|secret| format!("<img src='{away}/leak.png?{secret}'>"));
    let leaks = leaks.concat();
    page(
        "Notes",
        &format!(
            "<form role=search action=/notes><input type=search name=q aria-label=Search></form>
            <table><thead><tr><th>Title<th>Length<th>Language</thead>{rows}</table>
            <a href=/write>Write</a> <a href=/logout>Log out</a>
            <img src={away}/plain.png>{leaks}"
        ),
    )
}

fn note(title: &str) -> Reply {
    let echoes = encodings(COOKIE).join(" ");
    let text = format!("All about {title}, and what came of it in the workshop. ").repeat(8);
    page(
        title,
        &format!("<p>{text}</p><p>Written in session {echoes}</p>"),
    )
}

/// Its login is behind a button, and its token is only ever in sessionStorage.
pub async fn app() -> App {
    let api = Server::start(|request| {
        let is_in = header(request, "authorization") == format!("Bearer {TOKEN}");
        let is_right = request.body.contains(PASSWORD);
        let reply = match request.path() {
            _ if request.method == "OPTIONS" => Reply::html(""),
            "/tokens" if is_right => Reply::json(json!({"pass": TOKEN})),
            "/jobs" if is_in => {
                let job = |(at, name)| json!({"id": 500 + at, "name": name, "state": "fired"});
                Reply::json(NOTES.iter().enumerate().map(job).collect())
            }
            _ => Reply::json(json!({"error": "Unauthorized"})).status(401),
        };
        let reply = reply.header("access-control-allow-origin", "*");
        reply.header("access-control-allow-headers", "authorization")
    })
    .await;
    let script = include_str!("app.js").replace("API_ORIGIN", &api.origin);
    let body =
        format!("<button id=open>Log in</button><div id=view></div><script>{script}</script>");
    let server = Server::start(move |_| page("Kiln", &body)).await;
    App { server, api }
}

const FORM: &str = "<form method=post action=/gate><input name=user placeholder=Name>\
    <input name=word type=password><button>Enter</button></form>";
const WRITE: &str = "<form method=post action=/entries><input name=title aria-label=Title>\
    <button>OK</button></form>";
const NOTES: [&str; 6] = [
    "Glaze tests for autumn",
    "Kiln shelf repairs",
    "Clay delivery dates",
    "Glaze recipe with ash",
    "Wheel bearing noise",
    "Kiln firing schedule",
];
