//! Compiles a site in a temporary folder, and calls each read tool with its example arguments.
//!
//! ```sh
//! cargo run --example compile_and_call -- localhost:3000 "search issues and read them"
//! ```

use serde_json::{Map, Value};
use wma::{Capture, Home};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut words = std::env::args().skip(1);
    let url = words.next().ok_or("usage: compile_and_call URL [GOAL]")?;
    let mut capture = Capture::new(&url).id("example");
    if let Some(goal) = words.next() {
        capture = capture.goal(&goal);
    }

    let folder = tempfile::tempdir()?;
    let home = Home::at(folder.path().join("home"))?;
    home.compile(&capture, &folder)?;

    // A later run would begin here.
    let site = home.load("example")?;
    for tool in site.tools() {
        if tool["enabled"] == true && tool["effect"] == "read" {
            let name = tool["name"].as_str().unwrap_or_default();
            let arguments = examples(&tool["input_schema"]);
            println!("{name} {arguments}");
            match site.call(name, arguments) {
                Ok(result) => println!("  {:.200}", result["data"].to_string()),
                Err(error) => println!("  {}: {error}", error.code()),
            }
        }
    }
    Ok(())
}

/// The first example of each parameter that has one.
fn examples(schema: &Value) -> Value {
    let parameters = schema["properties"].as_object().into_iter().flatten();
    let given = parameters.filter_map(|(name, parameter)| {
        let value = parameter["examples"].get(0).or(parameter["enum"].get(0))?;
        Some((name.clone(), value.clone()))
    });
    given.collect::<Map<_, _>>().into()
}
