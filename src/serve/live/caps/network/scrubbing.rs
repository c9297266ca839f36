//! Takes the secrets out of requests, and out of any other text of the browser's.
//!
//! A value may show itself for a secret in one place only, such as a later request's header. So
//! all that the browser sent, received and stores is looked at together.

use std::mem::take;

use super::archive::Details;
use crate::browser::Purpose;
use crate::recording::{Exchange, Kind, Message, Outcome, Recording};
use crate::secrets::{
    Secret, Visitor, holds_placeholder, names_a_credential, placeholder, scrub_knowing,
    secrets_in_item,
};
use crate::serve::live::driver::Driver;
use crate::serve::live::gate::{Fate, PageRequest};

/// One request, with a placeholder for each secret.
pub struct Record {
    pub sent: PageRequest,
    pub details: Details,
}

impl Driver {
    /// The latest requests. Of an asset's answer the body is there only if it `is_wanted`.
    pub async fn records(&self, is_wanted: impl Fn(&PageRequest) -> bool) -> Vec<Record> {
        self.scrub(is_wanted, &mut []).await
    }

    /// Puts a placeholder for each secret in some texts.
    pub async fn scrub_texts(&self, texts: &mut [String]) {
        self.scrub(|_| false, texts).await;
    }

    async fn scrub(
        &self,
        is_wanted: impl Fn(&PageRequest) -> bool,
        texts: &mut [String],
    ) -> Vec<Record> {
        let mut known = self.stored_secrets().await;
        let record = |sent: PageRequest| {
            let mut details = self.gate.archive.get(sent.number)?;
            if sent.purpose == Purpose::Asset && !is_wanted(&sent) {
                details.response.body = None;
            }
            Some(Record { sent, details })
        };
        let mut records: Vec<Record> = self.gate.since(0).into_iter().filter_map(record).collect();
        known.extend(records.iter().flat_map(header_secrets));
        tokio::task::block_in_place(|| scrub_together(&mut records, texts, known));
        records
    }

    /// Those of the browser's cookies, and of the current page's storage.
    async fn stored_secrets(&self) -> Vec<String> {
        let mut values = Vec::new();
        for cookie in self.tab().cookies().await.unwrap_or_default() {
            if cookie.is_secret() && !self.given_cookies.contains(&cookie.value) {
                values.extend([cookie.decoded(), cookie.value]);
            }
        }
        if let Ok(Some((_, storage))) = self.tab().stored().await {
            let items = storage.local.iter().chain(&storage.session);
            values.extend(items.flat_map(|(key, value)| secrets_in_item(key, value)));
        }
        // Looking at the session has its newest secrets hidden.
        self.egress.keyring().session();
        values.retain(|value| Secret::new(value).is_some());
        values
    }
}

fn header_secrets(record: &Record) -> impl Iterator<Item = String> {
    let headers = record.details.request.headers.iter();
    let credentials = headers.filter(|(name, _)| names_a_credential(name));
    credentials
        .flat_map(|(name, value)| secrets_in_item(name, value.rsplit(' ').next().unwrap_or(value)))
}

fn scrub_together(records: &mut [Record], texts: &mut [String], known: Vec<String>) {
    let nowhere: url::Url = "about:blank".parse().expect("a valid URL");
    let mut recording = Recording::new(nowhere.clone(), None);
    let exchange = |method: &str, url, request, response| Exchange {
        step: None,
        kind: Kind::Script,
        method: method.to_owned(),
        url,
        request,
        outcome: Outcome::Answered {
            status: 200,
            response,
        },
    };
    for Record { sent, details } in records.iter_mut() {
        let (request, response) = (take(&mut details.request), take(&mut details.response));
        let url = sent.url.clone();
        recording
            .exchanges
            .push(exchange(&sent.method, url, request, response));
    }
    let carrier = Message {
        headers: texts
            .iter_mut()
            .map(|text| (String::new(), take(text)))
            .collect(),
        body: None,
    };
    recording
        .exchanges
        .push(exchange("GET", nowhere, Message::default(), carrier));

    scrub_knowing(&mut recording, Visitor::MaybeLoggedIn, known);

    let mut records = records.iter_mut();
    for exchange in recording.exchanges {
        let Outcome::Answered { response, .. } = exchange.outcome else {
            continue;
        };
        let Some(Record { sent, details }) = records.next() else {
            let scrubbed = response.headers.into_iter().map(|(_, text)| text);
            texts
                .iter_mut()
                .zip(scrubbed)
                .for_each(|(text, clean)| *text = clean);
            continue;
        };
        if let Fate::Failed(failure) = &mut sent.fate {
            failure.message = failure
                .message
                .replace(sent.url.as_str(), exchange.url.as_str());
        }
        sent.url = exchange.url;
        (details.request, details.response) = (masked(exchange.request), masked(response));
    }
}

/// A credential's header is hidden whatever its value looks like.
fn masked(mut message: Message) -> Message {
    for (name, value) in &mut message.headers {
        let only_tells = name.starts_with("access-control-") || name == "www-authenticate";
        if names_a_credential(name) && !only_tells && !holds_placeholder(value) {
            *value = placeholder(0);
        }
    }
    message
}
