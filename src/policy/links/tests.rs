use super::*;

fn url(path: &str) -> Url {
    Url::parse("http://site.test").unwrap().join(path).unwrap()
}

/// The addresses among `paths` that may be followed from a page.
fn followed<'a>(page: &str, html: &str, stance: Stance, paths: &[&'a str]) -> Vec<&'a str> {
    let mut links = Links::default();
    links.read(&Html::parse_document(html), &url(page));
    let may = |path: &&str| {
        links
            .verdict(&url(path))
            .unwrap()
            .objection(stance)
            .is_none()
    };
    paths.iter().copied().filter(may).collect()
}

fn rows(row: &str) -> String {
    let titles = ["Uuni", "Lasite", "Dreija", "Savi", "Hylly", "Kartio"];
    let fill = |(at, title): (usize, &str)| {
        row.replace("{id}", &(at + 1).to_string())
            .replace("{title}", title)
    };
    titles.into_iter().enumerate().map(fill).collect()
}

#[test]
fn what_repeats_down_the_rows_is_an_action_in_any_language() {
    for action in [
        "<a href=/x/{id}>Valmis</a>",
        "<a href=/x/{id}>ทำเสร็จแล้ว</a>",
        "<a href=/x/{id}>✔️</a>",
        "<a href=/x/{id}><i class=ico></i></a>",
        "<a href=/x/{id} aria-label='Arkistoi {title}'><svg></svg></a>",
        "<a href=/x/{id}><img src=/bin.png alt='{title}'></a>",
        "<a href=/x/{id}>Arkistoi <span class=sr-only>{title}</span></a>",
        "<a href=/x/{id}>4{id}</a>",
        "<nav class=menu><a href=/x/{id}>Valmis</a></nav>",
    ] {
        for row in [
            "<tr><td><a href=/t/{id}>{title}</a><td>ACTION",
            "<li><a href=/t/{id}>{title}</a> ACTION",
            "<div><div><a href=/t/{id}>{title}</a></div><div>ACTION</div></div>",
        ] {
            let list = rows(&row.replace("ACTION", action));
            let html = if row.starts_with("<tr") {
                format!("<table>{list}")
            } else {
                list
            };
            let found = followed("/", &html, Stance::Visitor, &["/t/2", "/x/2", "/x/77"]);
            assert_eq!(found, ["/t/2"], "{html}");
        }
    }
}

#[test]
fn a_repeated_label_navigates_once_one_of_its_links_is_the_page_on_show() {
    let row = "<li><a href=/?valitse={title}>valitse</a> <a href=/?pura={title}>pura</a> \
        <a href=/?taulu={title}>{title}</a>";
    let (html, asked) = (rows(row), ["/?valitse=Savi", "/?pura=Savi"]);
    assert!(followed("/", &html, Stance::LoggedIn, &asked).is_empty());
    let here = "/?valitse=Uuni&sivu=2";
    assert_eq!(followed(here, &html, Stance::LoggedIn, &asked), [asked[0]]);

    let mut held = HeldLinks::default();
    for page in ["/", here, "/"] {
        let mut links = Links::default();
        links.read(&Html::parse_document(&html), &url(page));
        held.absorb(&links);
    }
    assert_eq!(
        asked.map(|a| held.objection(&url(a)).is_some()),
        [false, true]
    );
}

#[test]
fn what_names_its_destination_navigates() {
    let row = "<tr><td><a href=/t/{id}><img src=/{id}.png></a><td><a href=/t/{id}>{title}</a>\
        <td><a href=/tag/savi>savi</a><td><a href=/t/{id}/h>Details</a>\
        <td><a href=/t/{id}/edit>✎</a><td><a href=/t/{id}/s>Show on homepage</a>";
    let html = format!(
        "<nav><a href=/asiakkaat>Asiakkaat</a></nav><main><div class=b><a href=/ class=active>Auki</a> \
         <a href=/?tila=2>Kiinni</a></div><table>{}</table><a rel=next href=/sivu/2>›</a>\
         <div><a class=btn href=/tyhjenna>Tyhjennä</a></div></main>",
        rows(row)
    );
    let safe = [
        "/asiakkaat",
        "/?tila=2",
        "/t/3",
        "/tag/savi",
        "/t/3/h",
        "/t/3/edit",
        "/sivu/2",
    ];
    let all = [&safe[..], &["/t/3/s", "/tyhjenna"]].concat();
    assert_eq!(followed("/", &html, Stance::LoggedIn, &all), safe);
}

#[test]
fn one_side_of_a_switch_is_no_title_and_no_view() {
    let odd = "<tr><td><a href=/t/9>Muotti</a><td><a href=/x/9>Show</a>";
    let html = format!(
        "<table>{}{odd}",
        rows("<tr><td><a href=/t/{id}>{title}</a><td><a href=/x/{id}>Hide</a>")
    );
    assert_eq!(
        followed("/", &html, Stance::Visitor, &["/t/9", "/x/9"]),
        ["/t/9"]
    );
}

#[test]
fn a_link_about_the_record_on_show_needs_more_than_a_menu() {
    let html = "<div class=menu><a href=/t/5/valmis>Valmis</a></div><h1>Uuni</h1>\
        <ul><li><a href=/arkisto/5>Arkistoi</a><li><a href=/kopio/5>Kopioi</a><li><a href=/?pois=5>Pois</a></ul>\
        <a href=/t/5?tyyli=2 title='Split view'><i></i></a><div role=tablist><a href=/t/5/viestit>Viestit</a></div>\
        <dl><dd><a href=/t>Kaikki</a></dl><p>Tämä tehtävä kuuluu kevään suureen hankkeeseen <a href=/p/8>Paja</a>.";
    let all = [
        "/t/5/valmis",
        "/arkisto/5",
        "/kopio/5",
        "/?pois=5",
        "/t/5?tyyli=2",
        "/t/5/viestit",
        "/t",
        "/p/8",
    ];
    for stance in [Stance::LoggedIn, Stance::Operator] {
        assert_eq!(followed("/t/5", html, stance, &all), all[5..]);
    }
}

#[test]
fn a_link_with_no_evidence_is_followed_only_where_it_can_do_little() {
    let (html, link) = (
        "<h1>Paja</h1><p><a href=/korjaukset>Korjaukset</a>",
        ["/korjaukset"],
    );
    let among_actions = format!(
        "{html}<ul>{}",
        rows("<li>{title} <a href=/x/{id}>Valmis</a>")
    );
    for (html, stance, count) in [
        (html, Stance::LoggedIn, 0),
        (html, Stance::Operator, 1),
        (&among_actions, Stance::Operator, 0),
        (&among_actions, Stance::Visitor, 1),
    ] {
        assert_eq!(
            followed("/", html, stance, &link).len(),
            count,
            "{stance:?}"
        );
    }
}

#[test]
fn a_repeated_label_navigates_if_its_address_has_no_room_for_an_action() {
    let tile = |name| format!("<div><p>{name}</p><a href=/{name}>Meer info</a></div>");
    let icons = rows("<li>{title} <a href=/t/{id}><i></i></a> <a href=/t/{id}/pois><i></i></a>");
    let html = format!(
        "{}<ul>{icons}",
        ["klanten", "orders", "lager"].map(tile).concat()
    );
    let all = ["/klanten", "/t/3", "/t/3/pois"];
    assert_eq!(followed("/", &html, Stance::LoggedIn, &all), all[..2]);

    let orders = ["/hylly/2/abc", "/hylly/2/uusin", "/hylly/2/vanhin"];
    let icons = orders.map(|path| format!("<a class=btn href={path} title=Järjestä><i></i></a>"));
    assert_eq!(
        followed("/hylly/2", &icons.concat(), Stance::LoggedIn, &orders),
        [""; 0]
    );
}

#[test]
fn a_filtered_list_may_be_sorted_and_a_title_may_begin_with_a_verb() {
    let html = "<table><tr><th><a href=/?tag=4711&sort=nimi&q=>Nimi</a>\
        <tr><td><a href=/kirjailijat/twain>Mark Twain</a></table>\
        <p><a href=/?tag=4711&tee=pois>Pois</a> <a href=/?tag=4711&tee=kiinni>Kiinni</a>";
    let all = [
        "/?tag=4711&sort=nimi&q=",
        "/kirjailijat/twain",
        "/?tag=4711&tee=pois",
    ];
    assert_eq!(
        followed("/?tag=4711", html, Stance::LoggedIn, &all),
        all[..2]
    );
}
