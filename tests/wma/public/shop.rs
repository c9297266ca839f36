//! A shop with what public sites have: a CDN, slow and failing third parties, a consent frame, a
//! strict robots.txt, prefetches, a beacon that is rate limited, and a hosted search.

use serde_json::json;

use super::{KINDS, SEARCH_KEY, Thing, hosted_search, missing, open, script};
use crate::support::{Reply, Request, Web};

pub const COUNT: usize = 96;

pub async fn start() -> Web {
    Web::start(
        &["shop", "edge", "ads", "choices", "finder"],
        |host, request| match (host, request.path()) {
            ("shop", _) => {
                Reply::redirect(&format!("https://www.shop.invalid{}", request.target)).status(301)
            }
            ("www.shop", "/robots.txt") => Reply::new("text/plain", ROBOTS),
            ("api.finder", "/robots.txt") => missing(),
            (_, "/robots.txt") => Reply::new("text/plain", "User-agent: *\nDisallow: /"),
            ("www.shop", _) if request.header("sec-purpose").contains("prefetch") => {
                missing().status(503).header("retry-after", "600")
            }
            ("www.shop", "/pixel.gif") => missing().status(429).header("retry-after", "600"),
            ("www.shop", "/api/stock") => Reply::json(json!({"open": true})),
            ("www.shop", _) => page(request),
            ("cdn.edge", "/shop.js") => script(SCRIPT.replace("KEY", SEARCH_KEY)),
            ("cdn.edge", _) => Reply::new("text/css", "li{list-style:none}.card{height:110px}"),
            ("slow.ads", _) => script("").header("x-delay", "9000"),
            ("api.finder", _) => hosted_search(request, COUNT, |thing| {
                json!({
                    "objectID": thing.id.to_string(), "title": thing.title, "price": thing.price(),
                    "category": thing.kind, "url": address(thing),
                })
            }),
            ("cmp.choices", "/frame") => Reply::html(CONSENT),
            ("cmp.choices", _) => open(Reply::json(json!({}))),
            _ => missing().status(500),
        },
    )
    .await
}

fn address(thing: &Thing) -> String {
    format!("/products/{}-{}", thing.slug(), thing.id)
}

fn page(request: &Request) -> Reply {
    let (all, path) = (Thing::all(COUNT), request.path());
    let kind = KINDS
        .iter()
        .find(|kind| path == format!("/collections/{}", kind.to_lowercase()));
    let (title, main) = match (all.iter().find(|thing| address(thing) == path), kind) {
        (Some(thing), _) => (thing.title.clone(), product(thing)),
        (_, Some(kind)) => (
            kind.to_string(),
            listing(request, all.iter().filter(|t| t.kind == *kind).collect()),
        ),
        _ if path == "/" => (
            "All products".to_owned(),
            listing(request, all.iter().collect()),
        ),
        _ if path == "/search" => ("Search".to_owned(), "<div id=hits></div>".to_owned()),
        _ if ["/about", "/shipping", "/privacy"].contains(&path) => (
            path[1..].to_owned(),
            "<p>We are a small shop by the sea.</p>".to_owned(),
        ),
        _ => return missing(),
    };
    let link = |kind: &&str| {
        format!(
            "<li><a href=/collections/{}>{kind}</a>",
            kind.to_lowercase()
        )
    };
    let menu = String::from_iter(KINDS.iter().map(link));
    Reply::html(format!(
        r#"<!doctype html><title>{title} | Harbour Goods</title>
        <link rel=stylesheet href=https://cdn.edge.invalid/shop.css><link rel=prefetch href=/collections/art>
        <script async src=https://slow.ads.invalid/tag.js></script><script async src=https://down.ads.invalid/tag.js></script>
        <script async src=https://gone.invalid/tag.js></script><script defer src=https://cdn.edge.invalid/shop.js></script>
        <header><a href=/>Harbour Goods</a><form role=search action=/search><input type=search name=q aria-label=Search></form>
        <a href=/account>Sign in</a> <a href=/cart>Cart</a> <a href=/plus>Upgrade to unlock free shipping</a><nav><ul>{menu}</ul></nav></header>
        <main><h1>{title}</h1>{main}</main>
        <footer><a href=/about>About</a> <a href=/shipping>Shipping</a> <a href=/privacy>Privacy</a><div class=g-recaptcha></div></footer>
        <iframe src=https://slow.ads.invalid/banner></iframe><img src=/pixel.gif alt="">"#
    ))
}

fn listing(request: &Request, things: Vec<&Thing>) -> String {
    let page: usize = request
        .query("page")
        .and_then(|page| page.parse().ok())
        .unwrap_or(1)
        .max(1);
    let card = |thing: &&Thing| {
        format!(
            r#"<div class="card overflow-hidden rounded"><a href="{}?utm_source=list"><h3>{}</h3></a><span class="font-bold">${}</span>
        <form method=post action=/cart/add><button>Add to cart</button></form></div>"#,
            address(thing),
            thing.title,
            thing.price()
        )
    };
    let cards = String::from_iter(things.iter().skip((page - 1) * 24).take(24).map(card));
    let next =
        (page * 24 < things.len()).then(|| format!("<a rel=next href=?page={}>Next</a>", page + 1));
    format!(
        "<p>{} products</p><div class=grid>{cards}</div>{}",
        things.len(),
        next.unwrap_or_default()
    )
}

fn product(thing: &Thing) -> String {
    let declared = json!({
        "@context": "https://schema.org", "@type": "Product", "name": thing.title,
        "offers": {"@type": "Offer", "price": thing.price(), "priceCurrency": "USD"},
    });
    format!(
        "<script type=application/ld+json>{declared}</script><p><s>$99.00</s> <b>${}</b></p><p>{}</p>
        <form method=post action=/cart/add><button>Add to cart</button></form>",
        thing.price(), thing.prose()
    )
}

const ROBOTS: &str = "User-agent: *\nDisallow: /api/\nDisallow: /cart\nDisallow: /account\nDisallow: /plus\nDisallow: /*sort=";

const CONSENT: &str = r#"<p>We and our 812 partners use cookies.</p>
<button onclick="answer('accept')">Accept all</button><button onclick="answer('reject')">Reject all</button>
<script>const answer = async (choice) => { await fetch('/choice', {method: 'POST', body: choice}); parent.postMessage(choice, '*') }</script>"#;

const SCRIPT: &str = r#"
fetch('/api/stock');
if (!document.cookie.includes('choice=')) {
  const cover = document.createElement('div');
  cover.style = 'position:fixed;inset:0;background:#0008';
  cover.innerHTML = '<iframe src=https://cmp.choices.invalid/frame style="width:100%;height:100%"></iframe>';
  document.body.append(cover);
  onmessage = ({data}) => { document.cookie = `choice=${data};path=/`; cover.remove() };
}
const query = new URLSearchParams(location.search).get('q');
if (location.pathname === '/search') {
  fetch('https://api.finder.invalid/1/indexes/products/query?x-finder-api-key=KEY', {method: 'POST', body: JSON.stringify({query, page: 0, hitsPerPage: 20})})
    .then((answer) => answer.json())
    .then(({hits, nbHits}) => document.getElementById('hits').innerHTML = `<p>${nbHits} results</p>` +
      hits.map((hit) => `<div class=card><a href=${hit.url}><h3>${hit.title}</h3></a><span>$${hit.price}</span></div>`).join(''));
}"#;
