//! What `wma config` prints, however wma and the browser were installed.

use std::os::unix::fs::symlink;
use std::path::Path;

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::support::{Run, Workspace, assert_contains};

const WMA: &str = env!("CARGO_BIN_EXE_wma");
const VERSION: &str = env!("CARGO_PKG_VERSION");

/// A folder in which the binary can be given another name without being copied.
struct Machine(TempDir);

impl Machine {
    fn new() -> Self {
        let near = dunce::canonicalize(env!("CARGO_TARGET_TMPDIR")).unwrap();
        Self(TempDir::new_in(near).unwrap())
    }

    /// Its folder is made.
    fn path(&self, name: &str) -> String {
        let path = self.0.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        path.to_str().unwrap().to_owned()
    }

    fn write(&self, name: &str, contents: Value) {
        std::fs::write(self.path(name), contents.to_string()).unwrap();
    }

    /// The server's entry, as a binary at this place prints it, with only `bin` on the path.
    async fn entry_from(&self, place: &str) -> Value {
        let binary = self.path(place);
        if !Path::new(&binary).exists() {
            std::fs::hard_link(WMA, &binary).unwrap();
        }
        let mut config = tokio::process::Command::new(binary);
        config.args(["config", "--client", "gemini-cli"]);
        config.env_clear().env("PATH", self.path("bin"));
        let output = config.env("HOME", self.path("user")).output().await;
        let run = Run::from(output.unwrap()).succeeded();
        assert_contains(&run.stderr, ".gemini/settings.json");
        run.json()["mcpServers"]["wma"].clone()
    }
}

#[tokio::test]
async fn with_no_site_the_configuration_is_one_line_that_serves() {
    let printed = Workspace::new().run(&["config"]).await.succeeded().stdout;
    assert_eq!(printed.lines().count(), 1);
    let words = shlex::split(&printed).unwrap();
    assert_eq!(words[..3], ["claude", "mcp", "add"]);
    let [.., name, _, program, serve] = &words[..] else {
        panic!("{printed}")
    };
    assert_eq!([name, serve], ["wma", "serve"]);
    assert!(Path::new(program).is_absolute() && Path::new(program).is_file());
}

#[tokio::test]
async fn a_binary_in_a_cache_is_started_by_its_launcher_from_the_same_source() {
    let machine = Machine::new();
    let command = async |place| {
        let entry = machine.entry_from(place).await;
        let mut words = vec![entry["command"].as_str().unwrap()];
        let arguments = entry["args"].as_array().unwrap();
        words.extend(arguments.iter().map(|word| word.as_str().unwrap()));
        words.join(" ")
    };

    let (npx, asked) = ("_npx/a1/node_modules/one/bin/wma", "_npx/a1/package.json");
    machine.write(asked, json!({"dependencies": {"@own/wma": "^1.2.3"}}));
    assert_eq!(
        command(npx).await,
        "npx --yes --package=@own/wma@1.2.3 wma serve"
    );
    machine.write("wma.tgz", json!(null));
    machine.write(
        asked,
        json!({"dependencies": {"wma": "file:../../wma.tgz"}}),
    );
    let file = machine.path("wma.tgz");
    assert_eq!(
        command(npx).await,
        format!("npx --yes --offline --package={file} wma serve")
    );

    let uvx = "uv/archive-v0/b2/bin/wma";
    assert_eq!(
        command(uvx).await,
        format!("uvx --from wma=={VERSION} wma serve")
    );
    let note = format!("lib/python3.12/site-packages/wma-{VERSION}.dist-info/direct_url.json");
    let wheel = json!({"url": "file:///wheels/wma.whl"});
    machine.write(&format!("uv/archive-v0/b2/{note}"), wheel.clone());
    assert_eq!(
        command(uvx).await,
        "uvx --from file:///wheels/wma.whl wma serve"
    );

    let pipx = "pipx/c3/bin/wma";
    machine.write(&format!("pipx/c3/{note}"), wheel);
    machine.write("pipx/c3/pipx_metadata.json", json!({}));
    assert_eq!(command(pipx).await, format!("{} serve", machine.path(pipx)));
    machine.write("pipx/CACHEDIR.TAG", json!(null));
    assert_eq!(
        command(pipx).await,
        "pipx run --spec file:///wheels/wma.whl wma serve"
    );
}

#[tokio::test]
async fn a_link_on_the_path_is_kept_and_a_browser_that_only_the_path_finds_is_named() {
    let (machine, place) = (Machine::new(), "cellar/1.0/wma");
    let (link, browser) = (machine.path("bin/wma"), machine.path("bin/chromium"));
    symlink(machine.path(place), &link).unwrap();
    symlink("/bin/sh", &browser).unwrap();
    assert_eq!(
        machine.entry_from(place).await,
        json!({"command": link, "args": ["serve"], "env": {"WMA_BROWSER": browser}})
    );
}
