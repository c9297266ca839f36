//! Finding a name's addresses, as the user's browser would.

use std::net::{IpAddr, ToSocketAddrs};
use std::time::Duration;

use futures_util::future::BoxFuture;
use futures_util::stream::{FuturesUnordered, StreamExt};
use hickory_resolver::TokioResolver;
use hickory_resolver::proto::rr::RecordType;
use tokio::sync::{OnceCell, oneshot};

use super::error::root_cause;

/// A name's addresses, or the reason for none.
pub type Answer = Result<Vec<IpAddr>, String>;

#[derive(Default)]
pub struct Names {
    name_servers: OnceCell<Option<TokioResolver>>,
}

impl Names {
    /// The system knows mDNS and a VPN's name servers. It also waits for both families, though a
    /// network may never answer for one, so the name servers are then asked for each alone.
    pub async fn resolve(&self, name: &str) -> Answer {
        let alone = [RecordType::A, RecordType::AAAA]
            .map(|family| -> BoxFuture<'_, _> { Box::pin(self.ask_name_servers(name, family)) });
        first_answer(ask_system(name.to_owned()), alone.into(), HEAD_START).await
    }

    async fn ask_name_servers(&self, name: &str, family: RecordType) -> Option<Vec<IpAddr>> {
        let build = async || TokioResolver::builder_tokio().ok()?.build().ok();
        let resolver = self.name_servers.get_or_init(build).await.as_ref()?;
        let found = resolver.lookup(name, family).await.ok()?;
        let addresses = found.answers().iter().filter_map(|r| r.data.ip_addr());
        Some(Vec::from_iter(addresses)).filter(|all| !all.is_empty())
    }
}

/// The system's call cannot be cancelled, so it has a thread that nothing waits for.
async fn ask_system(name: String) -> Answer {
    let (sender, answer) = oneshot::channel();
    std::thread::spawn(move || sender.send((name, 0).to_socket_addrs()));
    match answer.await {
        Ok(Ok(found)) => Ok(found.map(|address| address.ip()).collect()),
        Ok(Err(error)) => {
            Err(root_cause(&error).replace("failed to lookup address information: ", ""))
        }
        Err(_) => Err("the system gave no answer".to_owned()),
    }
}

/// Whatever the system says, unless it is slow and one of the `others` has addresses first.
async fn first_answer(
    system: impl Future<Output = Answer>,
    others: Vec<BoxFuture<'_, Option<Vec<IpAddr>>>>,
    head_start: Duration,
) -> Answer {
    let other = async {
        tokio::time::sleep(head_start).await;
        let found = FuturesUnordered::from_iter(others).filter_map(std::future::ready);
        std::pin::pin!(found).next().await
    };
    tokio::select! {
        biased;
        answer = system => answer,
        Some(addresses) = other => Ok(addresses),
    }
}

const HEAD_START: Duration = Duration::from_millis(1500);

#[cfg(test)]
mod tests {
    use std::future::{pending, ready};

    use super::*;

    #[tokio::test]
    async fn the_system_decides_unless_it_waits_for_a_family_that_nobody_answers() {
        let [inner, outer]: [Vec<IpAddr>; 2] =
            ["10.0.0.1", "93.184.216.34"].map(|address| vec![address.parse().unwrap()]);
        let others = || -> Vec<BoxFuture<'_, _>> {
            let found = ready(Some(outer.clone()));
            vec![Box::pin(pending()), Box::pin(ready(None)), Box::pin(found)]
        };
        for own in [Ok(inner), Err("no such name".to_owned())] {
            let answer = first_answer(ready(own.clone()), others(), Duration::ZERO);
            assert_eq!(answer.await, own);
        }
        let answer = first_answer(pending(), others(), Duration::ZERO);
        assert_eq!(answer.await, Ok(outer.clone()));
    }

    #[tokio::test]
    async fn the_system_is_asked() {
        let found = Names::default().resolve("localhost").await.unwrap();
        assert!(!found.is_empty() && found.iter().all(IpAddr::is_loopback));
    }
}
