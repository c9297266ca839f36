//! Takes one site's login from the user's own running Chrome, which asks the user first.

use std::path::{Path, PathBuf};
use std::time::Duration;

use chromiumoxide_cdp::cdp::browser_protocol::fetch::{self, ContinueRequestParams};
use chromiumoxide_cdp::cdp::browser_protocol::network::{self, SetBypassServiceWorkerParams};
use chromiumoxide_cdp::cdp::browser_protocol::page::NavigateParams;
use chromiumoxide_cdp::cdp::browser_protocol::storage::GetCookiesParams;
use chromiumoxide_cdp::cdp::browser_protocol::target::{
    AttachToTargetParams, CloseTargetParams, CreateTargetParams, GetTargetsParams,
};
use futures_util::{SinkExt, StreamExt};
use serde::Deserialize;
use serde_json::Value;
use tokio::time::timeout;
use tokio_tungstenite::tungstenite::Message;
use url::Url;

use super::cdp::Session;
use super::credentials::{BLANK_PATH, DATABASES, answer_blank};
use super::frame::Frame;
use super::launch::own_agent;
use super::system;
use crate::egress::{self, Service, Settings, Socket};
use crate::secrets::{self, Cookie, Storage};
use crate::text::domain::{owner, registered};

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("No running Chrome offers remote debugging.")]
    NotOffered,
    #[error("Chrome did not allow the connection.")]
    NotAllowed,
    #[error(transparent)]
    Browser(#[from] super::Error),
}

impl Error {
    pub fn suggestion(&self) -> &'static str {
        match self {
            Self::NotOffered => {
                "In Chrome 144 or later, switch it on at chrome://inspect/#remote-debugging, and try \
                again. For a user data folder in another place, give --from-chrome=FOLDER."
            }
            Self::NotAllowed => "Try again, and choose Allow when Chrome asks.",
            Self::Browser(error) => error.suggestion(),
        }
    }
}

/// The cookies and storage of the URL's site. `folder` is Chrome's user data folder, if it is not
/// in a usual place.
pub async fn session_for(url: &Url, folder: Option<&Path>) -> Result<secrets::Session, Error> {
    let folders = folder.map_or_else(system::user_data_folders, |own| vec![own.to_owned()]);
    let (mut outgoing, mut incoming) = connect(folders).await?.split();
    let (browser, mut commands) = Session::unconnected();
    let talk = async {
        while let Some(command) = commands.recv().await
            && outgoing.send(Message::text(command)).await.is_ok()
        {}
    };
    let listen = async {
        while let Some(Ok(message)) = incoming.next().await {
            browser.receive(&message.into_data(), on_event);
        }
    };
    let taken = tokio::select! {
        taken = take(&browser, url) => taken,
        () = talk => Err(super::Error::Gone),
        () = listen => Err(super::Error::Gone),
    };
    let _ = outgoing.close().await;
    Ok(taken?)
}

/// A browser that has ended leaves its file behind, so each is tried in turn.
async fn connect(folders: Vec<PathBuf>) -> Result<Socket, Error> {
    for folder in folders {
        let file = std::fs::read(folder.join("DevToolsActivePort")).unwrap_or_default();
        let Some(address) = address_in(&String::from_utf8_lossy(&file)) else {
            continue;
        };
        let open = async {
            let service = Service::at(&address, &Settings::default()).await?;
            service.socket(&address, SLOWEST_CONSENT).await
        };
        match open.await {
            Ok(Ok(socket)) => return Ok(socket),
            Ok(Err(404)) | Err(egress::Error::Connect { .. }) => {}
            Ok(Err(_)) | Err(_) => return Err(Error::NotAllowed),
        }
    }
    Err(Error::NotOffered)
}

/// The file has a port on its first line, and a path on its second.
fn address_in(file: &str) -> Option<Url> {
    let mut lines = file.lines();
    let port: u16 = lines.next()?.trim().parse().ok()?;
    let mut address = Url::parse(&format!("http://127.0.0.1:{port}")).ok()?;
    address.set_path(lines.next()?.trim());
    Some(address)
}

async fn take(browser: &Session, url: &Url) -> Result<secrets::Session, super::Error> {
    let mut session = secrets::Session::new(url);
    session.identify(&own_agent(browser).await?);
    let mut origins = vec![session.origin()];
    let listed: Value = browser.ask(GetTargetsParams::default()).await?;
    let tabs = listed["targetInfos"].as_array().into_iter().flatten();
    for tab in tabs.filter(|tab| tab["type"] == "page") {
        let at = tab["url"].as_str().and_then(|at| Url::parse(at).ok());
        let Some(at) = at.filter(|at| session.serves(at) && session.is_same_site(at)) else {
            continue;
        };
        // Only a tab that is open has its sessionStorage, and one that sleeps does not answer.
        let (origin, id) = (
            at.origin().ascii_serialization(),
            tab["targetId"].as_str().unwrap_or_default(),
        );
        let read = async { storage_in(&attach(browser, id).await?, &origin).await };
        if let Ok(Ok(storage)) = timeout(SLOWEST_TAB, read).await {
            session.take_storage(&origin, storage);
        }
        session.homes.insert(origin.clone());
        origins.push(origin);
    }
    origins.dedup();
    for origin in origins {
        if !session.storage.contains_key(&origin) {
            session.take_storage(&origin, storage_of(browser, &origin).await?);
        }
    }
    session.take_cookies(cookies_of(browser, url).await?);
    Ok(session)
}

/// Chrome gives all of its cookies. Those that the site has in other sites' frames are not its login.
async fn cookies_of(browser: &Session, url: &Url) -> Result<Vec<Cookie>, super::Error> {
    let all: Value = browser.ask(GetCookiesParams::default()).await?;
    let is_own = |cookie: &&Value| {
        let domain = cookie["domain"]
            .as_str()
            .unwrap_or_default()
            .trim_start_matches('.');
        let top = cookie["partitionKey"]["topLevelSite"]
            .as_str()
            .and_then(|site| Url::parse(site).ok());
        (Some(domain) == url.host_str()
            || url.domain().is_some() && registered(domain) == owner(url))
            && top.is_none_or(|top| owner(&top) == owner(url))
    };
    let own = all["cookies"]
        .as_array()
        .into_iter()
        .flatten()
        .filter(is_own);
    Ok(own
        .filter_map(|cookie| Cookie::deserialize(cookie).ok())
        .collect())
}

/// Reads it in a background tab, on an empty page for which nothing is sent.
async fn storage_of(browser: &Session, origin: &str) -> Result<Storage, super::Error> {
    let blank = CreateTargetParams {
        background: Some(true),
        ..CreateTargetParams::new("about:blank")
    };
    let created: Value = browser.ask(blank).await?;
    let id = created["targetId"].as_str().unwrap_or_default();
    let read = async {
        let tab = attach(browser, id).await?;
        tab.session.run(network::EnableParams::default()).await?;
        tab.session
            .run(SetBypassServiceWorkerParams::new(true))
            .await?;
        tab.session.run(fetch::EnableParams::default()).await?;
        tab.session
            .run(NavigateParams::new(format!("{origin}{BLANK_PATH}")))
            .await?;
        storage_in(&tab, origin).await
    };
    let storage = read.await;
    browser.run(CloseTargetParams::new(id.to_owned())).await?;
    storage
}

async fn attach(browser: &Session, id: &str) -> Result<Frame, super::Error> {
    let attach = AttachToTargetParams {
        flatten: Some(true),
        ..AttachToTargetParams::new(id.to_owned())
    };
    let attached: Value = browser.ask(attach).await?;
    let session = browser.child(attached["sessionId"].as_str().unwrap_or_default());
    Ok(Frame {
        session,
        id: id.to_owned(),
    })
}

async fn storage_in(tab: &Frame, origin: &str) -> Result<Storage, super::Error> {
    let indexed = tab
        .call(DATABASES, "readDatabases", &[])
        .await?
        .value()
        .unwrap_or_default();
    let read = tab
        .call(include_str!("scripts/storage.js"), "readStorage", &[])
        .await?;
    match read.value::<(String, Storage)>()? {
        (shown, storage) if shown == origin => Ok(Storage { indexed, ..storage }),
        _ => Err(super::Error::Load(format!(
            "the storage of {origin} could not be read"
        ))),
    }
}

fn on_event(session: &Session, method: &str, event: Value) {
    let [id, url] = [&event["requestId"], &event["request"]["url"]]
        .map(|text| text.as_str().unwrap_or_default());
    if method == "Fetch.requestPaused" && !answer_blank(session, id, url) {
        session.send(ContinueRequestParams::new(id.to_owned()));
    }
}

const SLOWEST_CONSENT: Duration = Duration::from_secs(120);
const SLOWEST_TAB: Duration = Duration::from_secs(5);
