//! A link without what only tells its site where the click was.

use url::Url;

use crate::text::words::listed;

pub fn without(mut link: Url) -> Url {
    // A long link that counts the click has the record's own address in its query.
    if link.as_str().len() > LONG {
        let mut paths = link
            .query_pairs()
            .filter(|(_, value)| value.starts_with('/'));
        let inner = paths.find_map(|(_, path)| link.join(&path).ok());
        let is_most = |inner: &Url| inner.as_str().len() * 4 > link.as_str().len();
        link = inner
            .filter(|inner| inner.origin() == link.origin() && is_most(inner))
            .unwrap_or(link);
    }
    let tracks = |pair: &&str| {
        let key = pair.split('=').next().unwrap_or_default();
        key.starts_with("utm_") || listed(CLICK_IDS, key)
    };
    let pairs: Vec<&str> = link.query().unwrap_or_default().split('&').collect();
    if pairs.iter().any(tracks) {
        let kept = Vec::from_iter(pairs.into_iter().filter(|pair| !tracks(pair))).join("&");
        link.set_query(Some(kept.as_str()).filter(|kept| !kept.is_empty()));
    }
    link
}

const CLICK_IDS: &str = "gclid fbclid msclkid dclid yclid igshid mc_cid mc_eid";
const LONG: usize = 300;
