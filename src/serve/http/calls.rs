//! The calls under way, for clients of the older protocol, which cancel one by a message.

use std::collections::HashMap;
use std::sync::Mutex;

use serde::Deserialize;
use serde_json::Value;
use tokio_util::sync::CancellationToken;

use crate::browser::lock;

/// What the transport needs of a message. The protocol's own reader judges the rest.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Message {
    pub method: String,
    pub id: Value,
    params: Params,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Params {
    request_id: Value,
}

/// A client's session id, and its id for one request.
type Key = (String, String);

#[derive(Default)]
pub struct Calls(Mutex<HashMap<Key, CancellationToken>>);

/// A call that can be cancelled until this is dropped.
pub struct Call<'a> {
    calls: &'a Calls,
    key: Key,
}

impl Message {
    pub fn glance(body: &[u8]) -> Self {
        serde_json::from_slice(body).unwrap_or_default()
    }
}

impl Calls {
    /// Enters a call, or cancels one of the same client's.
    pub fn hear(&self, session: &str, message: &Message) -> Option<Call<'_>> {
        let key = |id: &Value| (session.to_owned(), id.to_string());
        let mut calls = lock(&self.0);
        match message.method.as_str() {
            "notifications/cancelled" => {
                calls.get(&key(&message.params.request_id))?.cancel();
                None
            }
            "tools/call" => {
                let key = key(&message.id);
                calls.insert(key.clone(), CancellationToken::new());
                Some(Call { calls: self, key })
            }
            _ => None,
        }
    }
}

impl Call<'_> {
    pub fn token(&self) -> CancellationToken {
        let calls = lock(&self.calls.0);
        calls.get(&self.key).cloned().unwrap_or_default()
    }
}

impl Drop for Call<'_> {
    fn drop(&mut self) {
        lock(&self.calls.0).remove(&self.key);
    }
}
