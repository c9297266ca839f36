//! A client of a service that the user named, such as a remote browser.
//!
//! Its grant is in a guard of its own, so no page or tool can reach the service by it.

use std::sync::Arc;
use std::time::Duration;

use http::header::{AUTHORIZATION, CONTENT_TYPE, HeaderValue};
use http::{Method, Uri};
use hyper_util::rt::TokioIo;
use serde_json::Value;
use tokio_tungstenite::tungstenite::client::IntoClientRequest;
use tokio_tungstenite::tungstenite::{self, protocol::WebSocketConfig};
use tokio_tungstenite::{WebSocketStream, client_async_with_config};
use tower_service::Service as _;
use url::{Position, Url};

use super::body::BODY_LIMIT;
use super::connector::{Connector, Purpose, Stream};
use super::error::root_cause;
use super::network::SystemNetwork;
use super::settings::basic_login;
use super::upstream::Repeat;
use super::{Egress, Error, Outgoing, Settings, origin_of};

pub struct Service {
    egress: Egress,
    settings: Settings,
    origin: String,
    login: Option<HeaderValue>,
}

pub type Socket = WebSocketStream<TokioIo<Stream>>;

impl Service {
    /// Reaches public addresses and the URL's origin, which alone gets the URL's user and password.
    pub async fn at(url: &Url, settings: &Settings) -> Result<Self, Error> {
        // A pause that it asks for is no site's, and is not stored.
        let settings = Settings {
            home: None,
            ..settings.clone()
        };
        let grant = settings.grant_for(&anonymous(url)).await?;
        Ok(Self {
            egress: Egress::new(Vec::from_iter(grant), &settings)?,
            settings,
            origin: origin_of(url),
            login: basic_login(url),
        })
    }

    /// The status and the JSON of an answer; null if it is not JSON. No redirect is followed.
    pub async fn ask(
        &self,
        method: Method,
        url: &Url,
        body: Option<Value>,
        mut time: Duration,
    ) -> Result<(u16, Value), Error> {
        let mut request = Outgoing {
            method,
            body: body.map(|body| body.to_string().into()),
            ..Outgoing::get(anonymous(url))
        };
        request.headers.extend(self.login_for(url));
        if request.body.is_some() {
            let json = HeaderValue::from_static("application/json; charset=utf-8");
            request.headers.insert(CONTENT_TYPE, json);
        }
        let answer = self
            .egress
            .hop(request, BODY_LIMIT, &mut time, Repeat::IfClosed);
        let (answer, _) = answer.await?;
        let json = serde_json::from_slice(&answer.body).unwrap_or_default();
        Ok((answer.status, json))
    }

    /// A WebSocket to an http or https URL, or the status with which it was turned down.
    pub async fn socket(&self, url: &Url, time: Duration) -> Result<Result<Socket, u16>, Error> {
        let (guard, network) = (&self.egress.0.guard, Arc::new(SystemNetwork::default()));
        let mut connector =
            Connector::new(guard.clone(), network, &self.settings, Purpose::WebSocket);
        let origin = origin_of(url);
        let address =
            origin.replacen("http", "ws", 1) + &url[Position::BeforePath..Position::AfterQuery];
        let mut request = address.into_client_request().or(Err(MALFORMED))?;
        request.headers_mut().extend(self.login_for(url));
        let stream = connector.call(origin.parse::<Uri>().or(Err(MALFORMED))?);
        let limits = WebSocketConfig::default()
            .max_message_size(Some(LONGEST_MESSAGE))
            .max_frame_size(Some(LONGEST_MESSAGE));
        let opened = client_async_with_config(request, TokioIo::new(stream.await?), Some(limits));
        match tokio::time::timeout(time, opened).await {
            Ok(Ok((socket, _))) => Ok(Ok(socket)),
            Ok(Err(tungstenite::Error::Http(answer))) => Ok(Err(answer.status().as_u16())),
            Ok(Err(error)) => {
                let reason = root_cause(&error);
                Err(Error::Broken { origin, reason })
            }
            Err(_) => Err(Error::Timeout { origin }),
        }
    }

    fn login_for(&self, url: &Url) -> Option<(http::HeaderName, HeaderValue)> {
        let own = self.login.clone().filter(|_| origin_of(url) == self.origin);
        Some((AUTHORIZATION, basic_login(url).or(own)?))
    }
}

fn anonymous(url: &Url) -> Url {
    let mut url = url.clone();
    let _ = (url.set_password(None), url.set_username(""));
    url
}

const MALFORMED: Error = Error::BadUrl("it is malformed");
const LONGEST_MESSAGE: usize = 256 << 20;
