//! Uploads and downloads.

use std::path::PathBuf;

use serde_json::json;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpListener;

use super::{Engine, playground};
use crate::support::{Workspace, assert_contains, eventually};

on_both_engines!(
    uploads_come_only_from_their_roots,
    f1_f2_f3_downloads_get_wmas_names_and_have_limits,
);

async fn uploads_come_only_from_their_roots(engine: Engine) {
    let workspace = Workspace::new();
    std::fs::create_dir(workspace.path("out")).unwrap();
    workspace.write("out/note.txt", "cone six");
    workspace.write("secret.txt", "canary");
    #[cfg(unix)]
    std::os::unix::fs::symlink("../secret.txt", workspace.path("out/link.txt")).unwrap();
    let agent = engine
        .with(playground().await, workspace, &["--upload-root", "out"])
        .await;
    agent.open("/fields.html").await;
    agent
        .fails("invalid_arguments", "page", json!({"paths": ["note.txt"]}))
        .await;

    assert_contains(
        agent.click("button \"Attach\"").await,
        "browser_page action=upload",
    );
    let outside = agent.workspace.path("secret.txt");
    for path in [
        outside.to_str().unwrap(),
        "../secret.txt",
        "link.txt",
        ".",
        "absent",
    ] {
        agent
            .fails("refused", "page", json!({"paths": [path]}))
            .await;
    }
    let upload = json!({"paths": ["note.txt"], "postcondition": "note.txt: cone six"});
    agent.does("page", upload).await;
    let direct =
        json!({"paths": [agent.workspace.path("out/note.txt")], "target": "button \"Photo\""});
    assert_contains(agent.does("page", direct).await, "file value=\"note.txt\"");
}

fn path_in(result: &str) -> PathBuf {
    let (_, rest) = result.rsplit_once(" path=").expect(result);
    serde_json::from_str(rest.split_once(" size=").unwrap().0).unwrap()
}

async fn f1_f2_f3_downloads_get_wmas_names_and_have_limits(engine: Engine) {
    let endless = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let endless_origin = format!("http://{}", endless.local_addr().unwrap());
    tokio::spawn(pour(endless));
    let agent = engine.start(&["--allow-local", &endless_origin]).await;
    let folder = agent.workspace.path("home/downloads");
    std::fs::create_dir_all(&folder).unwrap();
    agent.workspace.write("home/downloads/prices.csv", "mine");
    agent.workspace.write("aim.txt", "mine");
    #[cfg(unix)]
    std::os::unix::fs::symlink("../../aim.txt", folder.join("link.csv")).unwrap();

    agent.open("/files.html").await;
    agent.click("link \"Price list\"").await;
    let listed = agent.does("downloads", json!({})).await;
    let sha256 = "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad";
    assert_contains(&listed, "Download \"prices.csv\" path=");
    assert_contains(&listed, &format!("size=3 mime=text/csv sha256={sha256}"));
    assert_eq!(std::fs::read(path_in(&listed)).unwrap(), b"abc");

    let (aim, long) = (agent.workspace.path("aim.txt"), "n".repeat(1000));
    for name in [
        "../x",
        aim.to_str().unwrap(),
        "..\\x",
        "CON",
        "a:b",
        ".bashrc",
        &long,
        "link.csv",
    ] {
        let name: String = form_urlencoded::byte_serialize(name.as_bytes()).collect();
        agent.open(&format!("/file?name={name}")).await;
        let path = path_in(&agent.does("downloads", json!({})).await);
        let name = path.file_name().unwrap().to_str().unwrap();
        assert!(path.parent() == Some(&folder) && name.starts_with("download-") && name.len() < 25);
    }
    for mine in ["aim.txt", "home/downloads/prices.csv"] {
        assert_eq!(agent.workspace.read(mine), "mine");
    }

    let opened = agent.result("open", json!({"url": endless_origin})).await;
    let listed = agent.result("downloads", json!({})).await;
    if engine == Engine::Chromium {
        assert_contains(&listed, "over the limit of 100 MiB");
    } else {
        // Closing it is the one way to stop a download. Whichever call comes next tells of that.
        let again = agent.open("/files.html").await;
        assert_contains(
            format!("{opened}{listed}{again}"),
            "over the limit of 100 MiB",
        );
    }
    agent.click("button \"Export many\"").await;
    agent
        .does("wait", json!({"text": "Exported", "time": 30}))
        .await;
    let all = agent.does("downloads", json!({})).await;
    assert_contains(&all, "size=2 mime=application/json");
    assert_contains(&all, "the limit of 20 downloads");
    assert_eq!(all.matches("path=").count(), engine.pick(19, 20));
    let profile = std::fs::read_dir(agent.workspace.path("tmp")).unwrap();
    let staging: Vec<_> = profile
        .map(|entry| entry.unwrap().path().join("downloads"))
        .collect();
    let staging = staging.iter().find(|path| path.exists()).unwrap();
    eventually("no partial file", || {
        std::fs::read_dir(staging).unwrap().count() == 0
    })
    .await;
}

/// Has no robots.txt, and answers anything else with a file that never ends.
async fn pour(listener: TcpListener) {
    while let Ok((mut socket, _)) = listener.accept().await {
        tokio::spawn(async move {
            let mut request = [0; 8192];
            let _ = socket.read(&mut request).await?;
            if request.starts_with(b"GET /robots.txt") {
                return socket.write_all(b"HTTP/1.0 404 Not Found\r\n\r\n").await;
            }
            socket
                .write_all(b"HTTP/1.0 200 OK\r\ncontent-type: application/zip\r\n\r\n")
                .await?;
            loop {
                socket.write_all(&[0; 1 << 16]).await?;
            }
        });
    }
}
