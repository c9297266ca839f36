//! What pages are made to believe of their device, place and network.

use std::collections::BTreeMap;
use std::time::Duration;

use chromiumoxide_types::{Command, Method, MethodId};
use futures_util::future::join_all;
use serde::Serialize;
use serde_json::{Value, json};
use tokio::time::timeout;

use crate::browser::cdp::Session;
use crate::browser::{Browser, Error, lock};

/// The default overrides nothing.
#[derive(Clone, Default, PartialEq)]
pub struct Overrides {
    pub device: Option<Device>,
    pub place: Option<Place>,
    pub time_zone: Option<String>,
    pub locale: Option<String>,
    pub color_scheme: Option<String>,
    /// Whether each is granted to every page, by its name in the Permissions API.
    pub permissions: BTreeMap<String, bool>,
    pub is_offline: bool,
    pub throttle: Option<Throttle>,
    pub skips_cache: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub struct Device {
    pub name: &'static str,
    pub width: u32,
    pub height: u32,
    pub pixel_ratio: f64,
    /// With `{version}` for the browser's own. Only a touch device has one.
    pub agent: Option<&'static str>,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
pub struct Place {
    pub latitude: f64,
    pub longitude: f64,
    /// In metres.
    pub accuracy: f64,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub struct Throttle {
    pub latency_ms: u32,
    /// In each direction.
    pub kbps: Option<u32>,
}

/// A command of any kind, so that several can be listed and compared.
#[derive(PartialEq, Serialize)]
#[serde(transparent)]
struct Order {
    #[serde(skip)]
    method: &'static str,
    params: Value,
}

impl Browser {
    pub fn overrides(&self) -> Overrides {
        lock(&self.events.overrides).clone()
    }

    /// Applies them to all tabs, frames and workers, also later ones. A refusal changes nothing.
    pub async fn set_overrides(&self, wanted: Overrides) -> Result<(), Error> {
        let before = self.overrides();
        let outcome = self.change_to(wanted).await;
        if outcome.is_err() {
            let _ = self.change_to(before).await;
        }
        outcome
    }

    async fn change_to(&self, wanted: Overrides) -> Result<(), Error> {
        let before = std::mem::replace(&mut *lock(&self.events.overrides), wanted.clone());
        let agent = self.events.user_agent.get();
        let mut asked = Vec::new();
        for (id, is_tab) in self.events.sessions() {
            for order in wanted.changes(&before, is_tab, agent) {
                let session = self.session.child(&id);
                asked.push(async move { (is_tab, timeout(PATIENCE, session.run(order)).await) });
            }
        }
        for answer in join_all(asked).await {
            // Tabs in one process share a time zone and a locale, which only the first can set.
            if let (true, Ok(Err(Error::Command(why)))) = answer
                && !why.contains("already in effect")
            {
                return Err(Error::Command(why));
            }
        }
        if wanted.permissions != before.permissions {
            for order in wanted.permission_orders(json!(self.session.context())) {
                self.session.run(order).await?;
            }
        }
        Ok(())
    }
}

impl Overrides {
    /// Sets up a tab, frame or worker that has not begun to run.
    pub(in crate::browser) fn impose(
        &self,
        session: &Session,
        is_tab: bool,
        agent: Option<&String>,
    ) {
        if *self != Self::default() {
            let orders = self.changes(&Self::default(), is_tab, agent);
            orders.into_iter().for_each(|order| session.send(order));
        }
    }

    fn changes(&self, before: &Self, is_tab: bool, agent: Option<&String>) -> Vec<Order> {
        let agent = agent.map_or("", String::as_str);
        let (mut orders, done) = (self.orders(is_tab, agent), before.orders(is_tab, agent));
        orders.retain(|order| !done.contains(order));
        orders
    }

    /// One for each thing that can be overridden, which sets it or lets it go.
    fn orders(&self, is_tab: bool, own_agent: &str) -> Vec<Order> {
        let agent = self.device.and_then(|device| device.agent);
        let mut identity = json!({"userAgent": user_agent(agent, own_agent)});
        if let Some(locale) = &self.locale {
            identity["acceptLanguage"] = json!(locale);
        }
        let Throttle { latency_ms, kbps } = self.throttle.unwrap_or_default();
        let bytes_a_second = kbps.map_or(-1, |kbps| i64::from(kbps) * 125);
        let text = |text: &Option<String>| text.clone().unwrap_or_default();
        let scheme = json!({"name": "prefers-color-scheme", "value": text(&self.color_scheme)});
        let mut orders = vec![
            order("Network.setUserAgentOverride", identity),
            order(
                "Network.setCacheDisabled",
                json!({"cacheDisabled": self.skips_cache}),
            ),
            order(
                "Network.emulateNetworkConditions",
                json!({
                    "offline": self.is_offline, "latency": latency_ms,
                    "downloadThroughput": bytes_a_second, "uploadThroughput": bytes_a_second,
                }),
            ),
            order(
                "Emulation.setTouchEmulationEnabled",
                json!({"enabled": agent.is_some()}),
            ),
            order(
                "Emulation.setTimezoneOverride",
                json!({"timezoneId": text(&self.time_zone)}),
            ),
            order(
                "Emulation.setLocaleOverride",
                json!({"locale": text(&self.locale)}),
            ),
            order("Emulation.setEmulatedMedia", json!({"features": [scheme]})),
        ];
        if is_tab {
            orders.extend([self.screen_order(), self.place_order()]);
        }
        orders
    }

    fn screen_order(&self) -> Order {
        let Some(device) = self.device else {
            return order("Emulation.clearDeviceMetricsOverride", json!({}));
        };
        let metrics = json!({
            "width": device.width, "height": device.height,
            "screenWidth": device.width, "screenHeight": device.height,
            "deviceScaleFactor": device.pixel_ratio, "mobile": device.agent.is_some(),
        });
        order("Emulation.setDeviceMetricsOverride", metrics)
    }

    /// A page that may ask where it is never learns the real place: with no other, there is none.
    fn place_order(&self) -> Order {
        let set = "Emulation.setGeolocationOverride";
        match (self.place, self.permissions.get("geolocation")) {
            (Some(place), _) => order(set, json!(place)),
            (None, Some(true)) => order(set, json!({})),
            (None, _) => order("Emulation.clearGeolocationOverride", json!({})),
        }
    }

    fn permission_orders(&self, context: Value) -> Vec<Order> {
        let mut orders = vec![order("Browser.resetPermissions", json!({}))];
        for (name, &is_granted) in &self.permissions {
            let setting = if is_granted { "granted" } else { "denied" };
            let params = json!({"permission": {"name": name}, "setting": setting});
            orders.push(order("Browser.setPermission", params));
        }
        for order in orders.iter_mut().filter(|_| !context.is_null()) {
            order.params["browserContextId"] = context.clone();
        }
        orders
    }
}

impl Method for Order {
    fn identifier(&self) -> MethodId {
        self.method.into()
    }
}

impl Command for Order {
    type Response = Value;
}

fn order(method: &'static str, params: Value) -> Order {
    Order { method, params }
}

/// A device's agent, which ends in wma's token as the browser's own does.
fn user_agent(device: Option<&str>, own: &str) -> String {
    let Some(device) = device else {
        return own.to_owned();
    };
    let version = own.split("Chrome/").nth(1).unwrap_or_default();
    let version = version.split(' ').next().unwrap_or_default();
    let token = own.rsplit(' ').next().unwrap_or_default();
    format!("{} {token}", device.replace("{version}", version))
}

/// A tab that is busy takes its orders later.
const PATIENCE: Duration = Duration::from_secs(5);
