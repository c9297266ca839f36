//! Recording a site while a person uses it.

mod diary;
mod sorting;

use std::sync::Arc;
use std::time::Duration;

use url::Url;

use super::open_gate::OpenGate;
use super::recorder::Recorder;
use super::{Error, Options};
use crate::browser::{Screen, Watching, Window};
use crate::egress::{Egress, Gate, Proxy};
use crate::recording::Recording;
use crate::secrets::Session;
use diary::Diary;

/// Who talks to the site.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Route {
    /// The proxy, which reads each request and holds it to the session's bounds.
    Intercepted,
    /// The browser itself, through tunnels that the guard has allowed.
    Tunnelled,
}

/// Shows the site until the person closes the browser, or `done` completes. The session goes to the
/// egress's keyring as it changes. `progress` gets the counts of steps and of requests.
pub async fn record(
    egress: &Egress,
    options: Options,
    route: Route,
    progress: &(dyn Fn(usize, usize) + Send + Sync),
    done: impl Future<Output = ()>,
) -> Result<Recording, Error> {
    let (entry, keyring) = (&options.entry, egress.keyring());
    let first = keyring.session().unwrap_or_else(|| Session::new(entry));
    keyring.attend(first.clone());
    let recording = options.recording();
    let screen = Screen::new(egress.clone()).attended();
    let recorder = Arc::new(Recorder::new(screen, recording));
    let diary = Arc::new(Diary::new(recorder.clone()));
    let gate: Arc<dyn Gate> = recorder.clone();
    let (proxy, overhearer) = match route {
        Route::Intercepted => (Proxy::start(egress.clone(), gate).await?, None),
        Route::Tunnelled => {
            let open_gate = Arc::new(OpenGate::default());
            (
                Proxy::tunnelling(egress.clone(), open_gate).await?,
                Some(gate),
            )
        }
    };
    let watching = Watching {
        scripts: &[include_str!("../scripts/person.js")],
        onlooker: Some(diary.clone()),
        overhearer,
    };
    let window = Window::show(&proxy, &recorder.screen, watching).await?;
    let attend = async {
        enter(&window, &recorder, entry).await?;
        while window.is_open() {
            checkpoint(&window, &diary, egress).await;
            let (steps, exchanges) = diary.counts();
            progress(steps, exchanges);
            tokio::time::sleep(CHECKPOINT).await;
        }
        Ok::<_, Error>(())
    };
    tokio::select! {
        outcome = attend => outcome?,
        () = done => checkpoint(&window, &diary, egress).await,
    }
    drop(window);
    proxy.stop().await;
    keyring.leave();
    let session = keyring.session().unwrap_or(first);
    let (mut recording, deeds) = (recorder.finish(), diary.finish());
    sorting::sort(&mut recording, &deeds, &session, &options.allowed_posts);
    Ok(recording)
}

/// Fails if the site cannot be reached. Anything else that goes wrong, the person sees.
async fn enter(window: &Window, recorder: &Recorder, entry: &Url) -> Result<(), Error> {
    let opened = window.open(entry).await;
    match (recorder.tape().failure.take(), opened) {
        (Some(failure), _) => Err(failure.into()),
        (None, Err(error)) if error.is_fatal() => Err(error.into()),
        (None, _) => Ok(()),
    }
}

/// Saves the session, and how the page in use looks now.
async fn checkpoint(window: &Window, diary: &Diary, egress: &Egress) {
    let keyring = egress.keyring();
    let look = async {
        keyring.merge_cookies(window.cookies().await.ok()?);
        let (step, tab) = diary.latest()?;
        let page = window.tab(&tab)?;
        let (origin, storage) = page.storage().await.ok()?;
        keyring.update(|session| {
            if session.homes.contains(&origin) {
                session.take_storage(&origin, storage.clone());
            }
        });
        diary.shows(step?, page.state().await.ok()?);
        Some(())
    };
    // A page that is loading, or showing a dialog, answers nothing.
    let _ = tokio::time::timeout(SLOWEST_LOOK, look).await;
}

const CHECKPOINT: Duration = Duration::from_millis(500);
const SLOWEST_LOOK: Duration = Duration::from_secs(5);
