//! A response body on its way to the browser, with a copy kept for the observer.

use std::pin::Pin;
use std::task::{Context, Poll, ready};

use bytes::Bytes;
use hyper::body::{Body, Frame, Incoming, SizeHint};

use super::Observer;
use crate::egress::body::{Collector, Ending};

pub struct Tap {
    body: Incoming,
    observer: Option<Box<dyn Observer>>,
    /// Present while the observer still waits for the body.
    collector: Option<Collector>,
}

impl Tap {
    pub fn new(
        body: Incoming,
        observer: Option<Box<dyn Observer>>,
        collector: Option<Collector>,
    ) -> Self {
        let mut tap = Self {
            body,
            observer,
            collector,
        };
        tap.take_in(&[]);
        tap
    }

    fn take_in(&mut self, chunk: &[u8]) {
        let Some(collector) = &mut self.collector else {
            return;
        };
        collector.push(chunk);
        if collector.is_over_limit() {
            self.deliver(Ending::TooLarge);
        } else if self.body.is_end_stream() {
            self.deliver(Ending::Complete);
        }
    }

    fn deliver(&mut self, ending: Ending) {
        if let (Some(observer), Some(collector)) = (&mut self.observer, self.collector.take()) {
            let (body, ending) = collector.finish(ending);
            observer.body(body, ending);
        }
    }
}

impl Body for Tap {
    type Data = Bytes;
    type Error = hyper::Error;

    fn poll_frame(
        mut self: Pin<&mut Self>,
        cx: &mut Context<'_>,
    ) -> Poll<Option<hyper::Result<Frame<Bytes>>>> {
        let frame = ready!(Pin::new(&mut self.body).poll_frame(cx));
        match frame
            .as_ref()
            .map(|read| read.as_ref().map(Frame::data_ref))
        {
            Some(Ok(Some(chunk))) => self.take_in(chunk),
            // Trailers come after all the data.
            Some(Ok(None)) | None => self.deliver(Ending::Complete),
            Some(Err(_)) => self.deliver(Ending::CutOff),
        }
        Poll::Ready(frame)
    }

    fn is_end_stream(&self) -> bool {
        self.body.is_end_stream()
    }

    fn size_hint(&self) -> SizeHint {
        self.body.size_hint()
    }
}

impl Drop for Tap {
    fn drop(&mut self) {
        self.deliver(Ending::CutOff);
    }
}
