//! A news search: a single-page app that asks a hosted service on each keystroke.

use serde_json::{Value, json};

use super::{SEARCH_KEY, Thing, hosted_search, missing, script};
use crate::support::{Reply, Web};

pub const COUNT: usize = 400;

/// `robots` is that of the hosted service, and `own_robots` the site's.
pub async fn start(robots: fn() -> Reply, own_robots: &'static str) -> Web {
    Web::start(&["wire", "finder"], move |host, request| match (host, request.path()) {
        ("x7-dsn.finder", "/robots.txt") => robots(),
        ("x7-dsn.finder", _) => hosted_search(request, COUNT, hit),
        (_, "/robots.txt") => Reply::new("text/plain", own_robots),
        (_, "/app.js") => script(APP.replace("KEY", SEARCH_KEY)),
        (_, path) if path == "/" || path.starts_with("/story/") => Reply::html(SHELL),
        (_, path) => {
            let story = Thing::all(COUNT).into_iter().find(|story| path == format!("/api/v1/items/{}", number(story)));
            story.map_or_else(missing, |story| Reply::json(json!({
                "id": number(&story), "title": story.title, "author": author(&story), "points": story.cents / 9, "text": story.prose(),
                "children": [{"id": story.id, "author": "mira", "text": "I saw one like it last spring."}],
            })))
        }
    })
    .await
}

fn number(story: &Thing) -> usize {
    38_100_000 + story.id
}

fn author(story: &Thing) -> String {
    format!("{}{}", story.kind.to_lowercase(), story.id % 90)
}

fn hit(story: &Thing) -> Value {
    json!({
        "_highlightResult": {"title": {"value": story.title, "matchLevel": "none", "matchedWords": []}},
        "_tags": ["story", format!("author_{}", author(story))], "author": author(story),
        "created_at": format!("2024-03-{:02}T09:00:00Z", story.id % 28 + 1), "num_comments": story.cents % 97,
        "objectID": number(story).to_string(), "points": story.cents / 9, "title": story.title,
        "url": format!("https://press{}.invalid/{}", story.id % 5, story.slug()),
    })
}

const SHELL: &str =
    "<!doctype html><title>Wire Search</title><div id=root></div><script src=/app.js></script>";

const APP: &str = r#"
root.innerHTML = `<header><a href=/>Wire Search</a><input type=search placeholder="Search stories by title, url or author"></header><main></main>`;
const [box, main] = ['input', 'main'].map((tag) => document.querySelector(tag));
let latest = 0;
async function draw() {
  const [mine, asked] = [++latest, new URLSearchParams(location.search)];
  if (location.pathname.startsWith('/story/')) {
    const story = await (await fetch('/api/v1/items/' + location.pathname.split('/')[2])).json();
    main.innerHTML = `<h1>${story.title}</h1><p>${story.points} points by ${story.author}</p><p>${story.text}</p>` + story.children.map((one) => `<blockquote>${one.author}: ${one.text}</blockquote>`).join('');
    return;
  }
  const page = Number(asked.get('page') ?? 0);
  const body = JSON.stringify({query: asked.get('query') ?? '', analyticsTags: ['web'], page, hitsPerPage: 30, minWordSizefor1Typo: 4, advancedSyntax: true, tagFilters: [['story'], []], numericFilters: []});
  const answer = await fetch('https://x7-dsn.finder.invalid/1/indexes/Item_production/query?x-finder-agent=Finder%20for%20JavaScript&x-finder-api-key=KEY&x-finder-application-id=X7',
    {method: 'POST', headers: {'content-type': 'application/x-www-form-urlencoded'}, body});
  const {hits, nbHits, nbPages} = await answer.json();
  if (mine !== latest) return;
  main.innerHTML = `<p>${nbHits} results</p><section>` + hits.map((hit) => `<article class=Story><div class=Story_title><a href=/story/${hit.objectID}>${hit.title}</a> <a href=${hit.url}>(${hit.url})</a></div>
    <div class=Story_meta><span>${hit.points} points</span> | <span>${hit.author}</span> | <span>${hit.num_comments} comments</span></div></article>`).join('') +
    `</section><ul class=Pagination>${page + 1 < nbPages ? '<li><button aria-label="Next page">»</button>' : ''}</ul>`;
  main.querySelector('button')?.addEventListener('click', () => go(box.value, page + 1));
}
function go(query, page) { history.pushState(null, '', '/?' + new URLSearchParams({page, query})); draw() }
box.value = new URLSearchParams(location.search).get('query') ?? '';
box.oninput = () => go(box.value, 0);
onpopstate = draw;
draw();"#;
