//! A WebDriver session, which is made only for the address of its browser's debugger.

use std::time::Duration;

use http::Method;
use serde_json::{Value, json};

use super::{Endpoint, Remote};
use crate::browser::launch::switches;
use crate::browser::{Browser, Error};
use crate::egress::Service;

pub struct Booking {
    grid: Endpoint,
    service: Service,
    id: String,
    capabilities: Value,
}

impl Booking {
    pub async fn make(remote: &Remote) -> Result<Self, Error> {
        let grid = remote.endpoint.clone();
        let unreached = |error| grid.failure("was not reached", &error);
        let service = Service::at(&grid.url, &remote.network).await;
        let service = service.map_err(unreached)?;
        // That wma runs as root says nothing of another machine.
        let is_unsandboxed = Browser::is_sandbox_waived()
            || (grid.is_on_this_machine() && Browser::unsandboxed().is_some());
        let wanted = json!({"capabilities": {"alwaysMatch": {
            "browserName": "chrome",
            "goog:chromeOptions": {"args": switches(!is_unsandboxed)},
        }}});
        let url = grid.below(&["session"]);
        let answer = service.ask(Method::POST, &url, Some(wanted), LONGEST_QUEUE);
        let (status, mut answer) = answer.await.map_err(unreached)?;
        let mut value = answer.get_mut("value").map(Value::take).unwrap_or_default();
        let Some(id) = value["sessionId"].as_str().map(str::to_owned) else {
            let said = value["message"].as_str().unwrap_or_default();
            return Err(grid.failure(&format!("gave no session (status {status})"), &said));
        };
        Ok(Self {
            capabilities: value["capabilities"].take(),
            grid,
            service,
            id,
        })
    }

    pub fn debugger(&self) -> Result<Endpoint, Error> {
        let own = self.capabilities["goog:chromeOptions"]["debuggerAddress"].as_str();
        let reported = self.capabilities["se:cdp"].as_str().map(str::to_owned);
        let reported = reported.or(own.map(|address| format!("http://{address}")));
        let found = reported.and_then(|reported| self.grid.locate(&reported));
        let what = "gave a session with neither se:cdp nor a debugger address";
        found.ok_or_else(|| self.grid.failure(what, &""))
    }

    /// A grid ends a session that has had no command for some minutes.
    pub async fn renew(&self) {
        self.tell(Method::GET, &["session", &self.id, "timeouts"])
            .await;
    }

    pub async fn end(self) {
        self.tell(Method::DELETE, &["session", &self.id]).await;
    }

    async fn tell(&self, method: Method, path: &[&str]) {
        let url = self.grid.below(path);
        let _ = self.service.ask(method, &url, None, DEADLINE).await;
    }
}

/// A grid's own queue waits as long. A session that comes too late for its call is still deleted.
const LONGEST_QUEUE: Duration = Duration::from_secs(300);
const DEADLINE: Duration = Duration::from_secs(30);
