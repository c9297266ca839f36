//! A book club's site. Its books are public, its loans are behind a login, and it can be rebuilt.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use serde_json::{Value, json};

use crate::support::{Reply, Request, Server};

pub struct Club {
    pub server: Server,
    is_rebuilt: Arc<AtomicBool>,
}

impl Club {
    pub async fn start() -> Self {
        let is_rebuilt = Arc::<AtomicBool>::default();
        let flag = is_rebuilt.clone();
        let server = Server::start(move |r| answer(r, flag.load(Ordering::SeqCst))).await;
        Self { server, is_rebuilt }
    }

    /// The books move to another address, and the empty page of authors is filled.
    pub fn rebuild(&self) {
        self.is_rebuilt.store(true, Ordering::SeqCst);
    }
}

pub fn books() -> Value {
    let titles = [
        "Kiln Notes",
        "River Atlas",
        "Salt and Slate",
        "Winter Joinery",
    ];
    let book = |(at, title)| json!({"id": at + 11, "title": title, "shelf": format!("Case {at}")});
    titles.into_iter().enumerate().map(book).collect()
}

fn answer(request: &Request, is_rebuilt: bool) -> Reply {
    let is_member = request.header("cookie").contains(COOKIE);
    let books_at = ["/api/books", "/api/v2/books"][usize::from(is_rebuilt)];
    let list = |title: &str, api: &str| {
        Reply::html(format!(
            "<nav><a href=/loans>Loans</a> <a href=/authors>Authors</a></nav>
            <h1>{title}</h1><ul></ul><script>
            fetch('{api}').then(r => r.json()).then(rows => {{
              document.querySelector('ul').innerHTML =
                rows.map(row => `<li>${{Object.values(row).slice(1).join(', ')}}</li>`).join('');
            }})</script>"
        ))
    };
    let admit = || Reply::redirect("/loans").header("set-cookie", &format!("{COOKIE}; Path=/"));
    match request.path() {
        "/" => list("Books", books_at),
        path if path == books_at => Reply::json(books()),
        "/authors" if is_rebuilt => list("Authors", "/api/authors"),
        "/authors" => Reply::html("<h1>Authors</h1>"),
        "/api/authors" if is_rebuilt => Reply::json(json!([
            {"id": 31, "name": "Ida Marsh", "town": "Leeds"},
            {"id": 32, "name": "Tom Reed", "town": "Cork"},
            {"id": 33, "name": "Noor Vale", "town": "Ghent"},
        ])),
        "/loans" if is_member => list("Loans", "/api/loans"),
        "/loans" => Reply::redirect("/login"),
        "/api/loans" if is_member => Reply::json(json!([
            {"id": 71, "item": "Clay Bodies", "due": "2031-01-10"},
            {"id": 72, "item": "Tide Tables", "due": "2031-01-17"},
            {"id": 73, "item": "Dry Walls", "due": "2031-01-24"},
        ])),
        "/api/loans" => Reply::json(json!({})).status(401),
        "/login" if request.body == format!("username=ada&password={PASSWORD}") => admit(),
        "/login" => Reply::html(
            "<h1>Sign in</h1><form method=post><input name=username aria-label=User>
            <input name=password type=password aria-label=Password><button>Sign in</button></form>",
        ),
        "/mailed-link" => admit(),
        _ => Reply::html("Not found").status(404),
    }
}

pub const PASSWORD: &str = "quiet-heron-4417";
pub const COOKIE: &str = "sid=7f3a9c41d2e85b60a1c4";
