//! Runs the commands of the quickstart, and compares what they print with what it shows. In the
//! page, `…` stands for any text, and on a line of its own for any lines.

use std::path::Path;

use serde_json::Value;
use tokio::io::{AsyncBufReadExt, BufReader};

use crate::support::Workspace;

const PORT: &str = "8040";

fn page(name: &str) -> String {
    std::fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join(name)).unwrap()
}

/// Each command of the `console` blocks, and the lines that follow it.
fn transcripts(page: &str) -> Vec<(&str, &str)> {
    let blocks = page.split("```console").skip(1);
    let blocks = blocks.map(|block| block.split_once("```").unwrap().0);
    let each = blocks.flat_map(|block| block.split("\n$ ").skip(1));
    each.map(|one| one.split_once('\n').unwrap_or((one, "")))
        .collect()
}

fn words(command: &str) -> Vec<&str> {
    let parts = command.split('"').enumerate();
    let words = parts.flat_map(|(at, part)| match at % 2 {
        0 => part.split_whitespace().collect(),
        _ => vec![part],
    });
    words.collect()
}

/// A terminal gets JSON indented and a pipe does not, so white space is not compared.
#[track_caller]
fn assert_shows(printed: &str, shown: &str) {
    let bare = |text: &str| text.split_whitespace().collect::<String>();
    let parts: Vec<String> = shown
        .split('…')
        .map(|part| regex::escape(&bare(part)))
        .collect();
    let pattern = regex::Regex::new(&format!("^{}$", parts.join(".*"))).unwrap();
    assert!(
        pattern.is_match(&bare(printed)),
        "The page shows:\n{shown}\nwma printed:\n{printed}"
    );
}

#[tokio::test]
async fn each_command_prints_what_the_page_shows() {
    let (workspace, text) = (Workspace::new(), page("docs/quickstart.md"));
    let mut site = workspace.command(&["demo", "--site", "0"]).spawn().unwrap();
    let mut lines = BufReader::new(site.stdout.take().unwrap()).lines();
    let announced = lines.next_line().await.unwrap().unwrap();
    let port = announced.split([':', '/']).nth(4).unwrap();

    let text = text.replace(PORT, port);
    let all = transcripts(&text);
    let [(start, shown), others @ ..] = &all[..] else {
        panic!("no commands")
    };
    assert_eq!(*start, format!("wma demo --site {port}"));
    assert_shows(&announced, shown);
    assert!(others.len() >= 5);
    for (command, shown) in others {
        let words = words(command);
        assert_eq!(words[0], "wma");
        assert_shows(&workspace.run(&words[1..]).await.succeeded().stdout, shown);
    }

    // The calls of the README's conversation, and their results.
    let (client, readme) = (workspace.serve(&["seeds"]).await, page("README.md"));
    let calls: Vec<&str> = readme.split("\n→ ").skip(1).collect();
    assert!(!calls.is_empty());
    for call in calls {
        let (call, result) = call.split_once("\n← ").unwrap();
        let (tool, arguments) = call.split_once(' ').unwrap();
        let arguments: Value = serde_json::from_str(arguments).unwrap();
        let given = client.call(tool, arguments).await.to_string();
        assert_shows(&given, result.lines().next().unwrap());
    }
}
