//! A static book catalogue: files in folders, with categories, numbered pages, cut titles and no search.

use super::{KINDS, Thing, missing};
use crate::support::{Reply, Web};

pub const COUNT: usize = 300;

pub async fn start() -> Web {
    Web::start(&["shelf"], |_, request| {
        let (all, path) = (Thing::all(COUNT), request.path());
        let (folder, file) = path.rsplit_once('/').unwrap();
        let page = match file {
            "" | "index.html" => Some(1),
            _ => file.strip_prefix("page-").and_then(|end| end.strip_suffix(".html")?.parse().ok()),
        };
        let up = "../".repeat(path.matches('/').count() - 1);
        let kind = KINDS.iter().find(|kind| folder == format!("/{}", shelf(kind)));
        let book = all.iter().find(|book| path == format!("/{}", address(book)));
        let content = match (page, kind, book) {
            (_, _, Some(book)) => Some(record(book, &up)),
            (Some(page), Some(kind), _) => listing(kind, all.iter().filter(|b| b.kind == *kind).collect(), page, &up, ""),
            (Some(1), ..) if folder.is_empty() => listing("All products", all.iter().collect(), 1, &up, "catalogue/"),
            (Some(page), ..) if folder == "/catalogue" && file.starts_with("page") => listing("All products", all.iter().collect(), page, &up, ""),
            _ => None,
        };
        content.map_or_else(missing, |(title, content)| Reply::html(format!(
            "<!doctype html><title>{title} | Shelf</title><style>ol.row li{{height:120px}}</style>
            <header class=header><div class=h1><a href={up}index.html>Shelf</a><small> We love being read!</small></div></header>
            <div class='container-fluid page'><div class=page_inner>{content}</div></div><footer class=footer></footer>"
        )))
    })
    .await
}

fn shelf(kind: &str) -> String {
    let number = KINDS.iter().position(|own| *own == kind).unwrap() + 2;
    format!("catalogue/category/books/{}_{number}", kind.to_lowercase())
}

fn address(book: &Thing) -> String {
    format!("catalogue/{}_{}/index.html", book.slug(), book.id)
}

fn stars(book: &Thing) -> String {
    let word = ["One", "Two", "Three", "Four", "Five"][book.cents % 5];
    format!(
        "<p class='star-rating {word}'>{}</p>",
        "<i class=icon-star></i>".repeat(5)
    )
}

fn listing(
    name: &str,
    books: Vec<&Thing>,
    page: usize,
    up: &str,
    down: &str,
) -> Option<(String, String)> {
    let (pages, total) = (books.len().div_ceil(20).max(1), books.len());
    let card = |book: &&Thing| {
        let (link, title) = (format!("{up}{}", address(book)), &book.title);
        let cut = if title.len() > 22 {
            format!("{}...", &title[..title.rfind(' ').unwrap() + 1])
        } else {
            title.clone()
        };
        format!(
            "<li class='col-xs-6 col-md-3'><article class=product_pod><div class=image_container><a href={link}><img alt='{title}' class=thumbnail></a></div>
            {}<h3><a href={link} title='{title}'>{cut}</a></h3><div class=product_price><p class=price_color>£{}</p>
            <p class='instock availability'><i class=icon-ok></i> In stock</p><form><button class='btn btn-block'>Add to basket</button></form></div></article></li>",
            stars(book), book.price()
        )
    };
    let first = page.checked_sub(1).filter(|_| page <= pages)? * 20;
    let cards = String::from_iter(books.iter().skip(first).take(20).map(card));
    let side = String::from_iter(
        KINDS.map(|kind| format!("<li><a href={up}{}/index.html>{kind}</a></li>", shelf(kind))),
    );
    let turn =
        |class, to| format!("<li class={class}><a href={down}page-{to}.html>{class}</a></li>");
    let previous = if page > 1 {
        turn("previous", page - 1)
    } else {
        String::new()
    };
    let next = if page < pages {
        turn("next", page + 1)
    } else {
        String::new()
    };
    let content = format!(
        "<ul class=breadcrumb><li><a href={up}index.html>Home</a><li class=active>{name}</ul><div class=row>
        <aside class='sidebar col-sm-4'><div class=side_categories><ul class='nav nav-list'><li><a href={up}index.html>Books</a><ul>{side}</ul></ul></div></aside>
        <div class=col-sm-8><div class='page-header action'><h1>{name}</h1></div>
        <form method=get class=form-horizontal><strong>{total}</strong> results - showing <strong>{}</strong> to <strong>{}</strong>.</form>
        <section><div><ol class=row>{cards}</ol><div><ul class=pager>{previous}<li class=current>Page {page} of {pages}</li>{next}</ul></div></div></section></div></div>",
        first + 1, total.min(first + 20)
    );
    Some((name.to_owned(), content))
}

fn record(book: &Thing, up: &str) -> (String, String) {
    let (title, price, stock) = (&book.title, book.price(), book.id % 19 + 1);
    let content = format!(
        "<ul class=breadcrumb><li><a href={up}index.html>Home</a><li><a href={up}{}/index.html>{}</a><li class=active>{title}</ul>
        <div class=content><article class=product_page><div class=row><div class='col-sm-6 product_main'><h1>{title}</h1><p class=price_color>£{price}</p>
        <p class='instock availability'>In stock ({stock} available)</p>{}</div></div>
        <div class=sub-header><h2>Product Description</h2></div><p>{}</p><div class=sub-header><h2>Product Information</h2></div>
        <table class='table table-striped'><tr><th>UPC<td>a897fe{:x}<tr><th>Product Type<td>Books<tr><th>Price (incl. tax)<td>£{price}
        <tr><th>Availability<td>In stock ({stock} available)<tr><th>Number of reviews<td>0</table></article></div>",
        shelf(book.kind), book.kind, stars(book), book.prose(), book.id * 7919
    );
    (title.clone(), content)
}
