//! The Rust API: what `wma add`, `wma tools` and `wma call` do, with values in place of printing.

use std::fmt;
use std::path::Path;
use std::sync::Arc;

use serde_json::{Value, json};
use tokio::runtime::Runtime;
use tokio_util::sync::CancellationToken;

use super::network::NetworkArgs;
use super::new_site::Product;
use super::progress::Progress;
use super::{Context, add, call, handover, local, tools};
use crate::outcome::failure::{Code, Failure};
use crate::secrets::{redact, redact_json};
use crate::text::wording::visible;
use crate::{replay, store};

/// wma's own folder, which holds the registered sites, their grants and their sessions.
///
/// The `wma` program and any number of other processes may use the same folder at once.
pub struct Home {
    context: Context,
    engine: Arc<Engine>,
}

/// What to compile.
#[derive(Clone)]
pub struct Capture {
    url: String,
    goal: Option<String>,
    id: Option<String>,
}

/// A spec and its grants, as they were when it was loaded.
///
/// It keeps its connections between calls, and many threads may call it at once.
pub struct Site {
    site: store::Site,
    runtime: replay::Runtime,
    engine: Arc<Engine>,
}

/// Why something failed, and what to do next. It holds no secret of a session.
#[derive(Debug, Clone)]
pub struct Error {
    code: String,
    message: String,
    suggestion: String,
}

/// A runtime of wma's own, so that a caller needs none and may be inside any.
struct Engine(Option<Runtime>);

impl Home {
    /// The folder that the `wma` program uses: `WMA_HOME`, or else `~/.wma`.
    pub fn from_env() -> Result<Self, Error> {
        Self::with(store::Home::from_env()).map_err(Error::of)
    }

    /// Another folder. It is made when something is first stored.
    pub fn at(folder: impl AsRef<Path>) -> Result<Self, Error> {
        Self::with(store::Home::at(folder.as_ref())).map_err(Error::of)
    }

    /// Explores a site in a browser, proves its tools, writes `<id>.wma.json` in `folder` and
    /// registers it. This takes from seconds to minutes, and fails if no tool is usable.
    ///
    /// The URL counts as typed by the user: if its origin is a private or loopback one, it is
    /// granted to the site, and so is that origin's saved session. Pass no stranger's URL.
    pub fn compile(&self, capture: &Capture, folder: impl AsRef<Path>) -> Result<Site, Error> {
        let Capture { url, goal, id } = capture;
        let folder = folder.as_ref();
        self.engine.finish(async || {
            let args = add::Args::new(url, goal.as_deref(), id.as_deref());
            let silent = Progress::watched(Box::new(|_| {}), CancellationToken::new());
            let compiled = add::capture(&self.context, folder, args, silent).await?;
            match &compiled.product {
                Product::Site(site) if site.spec.tools.iter().any(|tool| tool.enabled) => {
                    self.ready(*site.clone())
                }
                _ => Err(handover::nothing_usable(&compiled)),
            }
        })
    }

    /// Loads a registered site by its id, or a spec by its path. A spec by itself grants nothing.
    pub fn load(&self, site: &str) -> Result<Site, Error> {
        self.engine
            .finish(async || self.ready(self.context.home.site(site)?))
    }

    fn with(home: Result<store::Home, store::Error>) -> Result<Self, super::Error> {
        let context = Context::new(home?, true, &NetworkArgs::from_env())?;
        let runtime = Runtime::new().map_err(super::Error::system)?;
        let engine = Arc::new(Engine(Some(runtime)));
        Ok(Self { context, engine })
    }

    fn ready(&self, site: store::Site) -> Result<Site, super::Error> {
        Ok(Site {
            runtime: local::runtime(&site, &[], &self.context.network)?,
            engine: Arc::clone(&self.engine),
            site,
        })
    }
}

impl Capture {
    /// Begins at this URL, such as `example.org/catalog` or `localhost:3000`.
    pub fn new(url: &str) -> Self {
        Self {
            url: url.to_owned(),
            goal: None,
            id: None,
        }
    }

    /// What the tools are for, in a few words. It steers exploring and ranking.
    #[must_use]
    pub fn goal(self, goal: &str) -> Self {
        let goal = Some(goal.to_owned());
        Self { goal, ..self }
    }

    /// The site's name. The default comes from its host.
    #[must_use]
    pub fn id(self, id: &str) -> Self {
        let id = Some(id.to_owned());
        Self { id, ..self }
    }
}

impl Site {
    /// Where its spec is.
    pub fn path(&self) -> &Path {
        &self.site.path
    }

    /// Its tools, as `wma tools --json` lists them: objects with at least `name`, `enabled`,
    /// `effect` and `input_schema`.
    pub fn tools(&self) -> Vec<Value> {
        let mut tools = tools::documents(&self.site.spec);
        tools.iter_mut().for_each(redact_json);
        tools
    }

    /// Calls an enabled tool with an object of arguments, as `wma call` does.
    ///
    /// The result is `{status, data}`, with `next_cursor` when there is more. `data` is the site's
    /// content.
    pub fn call(&self, tool: &str, arguments: Value) -> Result<Value, Error> {
        self.engine.finish(async || {
            let Value::Object(arguments) = arguments else {
                let (message, fix) = ("The arguments are not an object.", "For none, give {}.");
                return Err(Failure::new(Code::InvalidArguments, message, fix).into());
            };
            let envelope = match call::named(&self.site, tool)? {
                Some(tool) if tool.enabled => {
                    self.runtime.call(&self.site, &tool, arguments).await?
                }
                Some(_) => {
                    let message = format!("{tool} is a draft.");
                    return Err(Failure::new(Code::UnknownTool, message, "Enable it.").into());
                }
                None => replay::action_status(&self.site.home, &arguments)?,
            };
            let mut result = json!(envelope);
            redact_json(&mut result);
            Ok(result)
        })
    }
}

impl Error {
    /// The `error.code` that the `wma` program gives, such as `login_required`.
    pub fn code(&self) -> &str {
        &self.code
    }

    /// What happened.
    pub fn message(&self) -> &str {
        &self.message
    }

    /// What to do next. It may name a command or an option of the `wma` program.
    pub fn suggestion(&self) -> &str {
        &self.suggestion
    }

    fn of(error: super::Error) -> Self {
        let [code, message, suggestion] = error.parts().map(|p| visible(&redact(p).to_string()));
        Self {
            code,
            message,
            suggestion,
        }
    }
}

impl Engine {
    /// On a new thread, since one that is already in a runtime cannot wait for another.
    fn finish<T: Send>(
        &self,
        work: impl AsyncFnOnce() -> Result<T, super::Error> + Send,
    ) -> Result<T, Error> {
        let runtime = self.0.as_ref().expect("there until it is dropped");
        let outcome = std::thread::scope(|scope| {
            let thread = std::thread::Builder::new().stack_size(MAIN_THREADS_STACK);
            let thread = thread.spawn_scoped(scope, || runtime.block_on(work()));
            let ended = thread.map_err(super::Error::system)?.join();
            ended.unwrap_or_else(|panic| std::panic::resume_unwind(panic))
        });
        outcome.map_err(Error::of)
    }
}

impl Drop for Engine {
    fn drop(&mut self) {
        if let Some(runtime) = self.0.take() {
            runtime.shutdown_background();
        }
    }
}

impl std::error::Error for Error {}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{} {}", self.message, self.suggestion)
    }
}

impl fmt::Debug for Home {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let folder = self.context.home.path();
        formatter.debug_tuple("Home").field(&folder).finish()
    }
}

impl fmt::Debug for Site {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_tuple("Site").field(&self.path()).finish()
    }
}

/// Without its URL, which may hold a key.
impl fmt::Debug for Capture {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut capture = formatter.debug_struct("Capture");
        capture.field("id", &self.id).finish_non_exhaustive()
    }
}

const MAIN_THREADS_STACK: usize = 8 << 20;
