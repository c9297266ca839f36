//! Watches the answer that renews a token, so that the new one is a secret before a page has it.

use bytes::Bytes;
use http::HeaderMap;

use super::{Interest, Observer};
use crate::egress::{Ending, Error, Keyring};

pub struct Issuing {
    keyring: Keyring,
    inner: Option<Box<dyn Observer>>,
    inner_interest: Interest,
}

impl Issuing {
    pub fn around(inner: Option<Box<dyn Observer>>, keyring: &Keyring) -> Box<dyn Observer> {
        Box::new(Self {
            keyring: keyring.clone(),
            inner,
            inner_interest: Interest::HeadOnly,
        })
    }
}

impl Observer for Issuing {
    fn failed(&mut self, error: &Error) {
        self.inner.iter_mut().for_each(|inner| inner.failed(error));
    }

    fn head(&mut self, status: u16, headers: &mut HeaderMap) -> Interest {
        if let Some(inner) = &mut self.inner {
            self.inner_interest = inner.head(status, headers);
        }
        Interest::Body
    }

    fn body(&mut self, body: Bytes, ending: Ending) {
        self.keyring.note_issued(&String::from_utf8_lossy(&body));
        if let (Some(inner), Interest::Body) = (&mut self.inner, self.inner_interest) {
            inner.body(body, ending);
        }
    }
}
