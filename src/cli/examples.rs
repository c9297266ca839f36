//! The examples at the end of each command's help.

/// Gives wma and its commands their examples.
pub fn add_to(command: clap::Command) -> clap::Command {
    let command = command.mut_subcommands(|command| {
        let start = format!("wma {}", command.get_name());
        let is_own = |line: &&str| line.split(' ').take(2).eq(start.split(' '));
        let lines: Vec<&str> = OF_COMMANDS.lines().filter(is_own).collect();
        match lines.is_empty() || command.get_after_help().is_some() {
            true => command,
            false => command.after_help(section(lines)),
        }
    });
    command.after_help(section(FIRST_STEPS.lines().collect()))
}

fn section(lines: Vec<&str>) -> String {
    format!("Examples:\n  {}", lines.join("\n  "))
}

const FIRST_STEPS: &str = r#"wma demo
wma books.example.org --goal "search books and read their details" --id books
wma review books
wma call books search_books query=kiln
wma config books --client claude-code"#;

const OF_COMMANDS: &str = r#"wma add books.example.org --goal "search books and read their details" --id books
wma add localhost:3000 --interactive
wma add localhost:3000 --no-explore --for-agents
wma add localhost:4873 --adapter npm
wma add shared/books.wma.json
wma add new/place/books.wma.json --moved
wma import visit.har --id books
wma import visit.har --entry localhost:3000 --verify
wma import openapi.yaml --entry api.example.org
wma login books.example.org
wma login books.example.org --username ada
wma logout books
wma list --json
wma tools books --explain
wma review books
wma ui
wma ui --port 0
wma call books search_books query=kiln fields=title,author
wma call books get_book --args '{"id": 7}'
wma call books list_books --count-by author --limit 1
wma fetch books '/shelves?page=2' --find kiln
wma requests books --find 'Kiln Notes'
wma draft books --args '{"name": "get_shelf", "url": "/shelves/{{id}}", "params": {"id": {"examples": [4, 9]}}}'
wma skill --out .agents/skills
wma skill books
wma refresh books
wma refresh books --goal "list each shelf's books"
wma refresh books --accept
wma serve books
wma serve books tracker --no-browser
wma serve books --http 8900
wma serve --caps network,data
wma serve --browser firefox
wma check books
wma check --every 6h
wma enable books add_review
wma disable books list_authors list_tags
wma rename books search_books find_books
wma config
wma config --client gemini-cli
wma config books --client vscode
wma export books --format openapi
wma export books --format extension --out books-extension
wma export shop.example.org --format extension
wma remove books --yes
wma restore books
wma restore books --list
wma doctor
wma completions bash > ~/.local/share/bash-completion/completions/wma
wma completions zsh > ~/.zfunc/_wma
wma completions fish > ~/.config/fish/completions/wma.fish
wma demo"#;

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_example_is_a_valid_command_line() {
        for line in FIRST_STEPS.lines().chain(OF_COMMANDS.lines()) {
            let typed = line.split(" > ").next().unwrap();
            let words = shlex::split(typed).unwrap().into_iter().map(Into::into);
            let words = crate::cli::with_implied_command(words.collect());
            let parsed = crate::cli::command().try_get_matches_from(words);
            assert!(parsed.is_ok(), "{line}: {parsed:?}");
        }
    }
}
