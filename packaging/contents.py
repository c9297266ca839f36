"""The files that every package holds: `bin/wma`, and beside it `share/wma`."""

import json
import shutil
import subprocess
from pathlib import Path

from product import NAME, ROOT, Platform

AXE = ROOT / "node_modules/axe-core"
AXE_FILES = ["axe.min.js", "LICENSE", "LICENSE-3RD-PARTY.txt"]
NOTICES = ("license", "licence", "copying", "notice", "copyright")


def gather(binary: Path, platform: Platform, folder: Path) -> None:
    program, shared = folder / "bin" / platform.program, folder / "share" / NAME
    program.parent.mkdir(parents=True)
    shutil.copyfile(binary, program)
    program.chmod(0o755)
    (shared / "axe-core").mkdir(parents=True)
    for name in AXE_FILES:
        shutil.copyfile(AXE / name, shared / "axe-core" / name)
    shutil.copyfile(ROOT / "LICENSE", shared / "LICENSE")
    (shared / "LICENSE-CRATES.txt").write_text(crate_notices(platform), "utf-8")


def crate_notices(platform: Platform) -> str:
    """The licences of the crates that the binary is built from, each text once."""
    edges = ["--edges", "normal", "--prefix", "none"]
    tree = cargo("tree", "--package", NAME, "--target", platform.target, *edges)
    used = {tuple(line.split()[:2]) for line in tree.splitlines()}
    metadata = cargo(
        "metadata", "--format-version", "1", "--filter-platform", platform.target
    )
    index: list[str] = []
    users: dict[str, list[str]] = {}
    for crate in json.loads(metadata)["packages"]:
        if crate["name"] == NAME or (crate["name"], f"v{crate['version']}") not in used:
            continue
        title = f"{crate['name']} {crate['version']}"
        index.append(f"{title}: {crate['license'] or 'see below'}")
        for file in sorted(Path(crate["manifest_path"]).parent.iterdir()):
            if file.is_file() and file.name.lower().startswith(NOTICES):
                users.setdefault(file.read_text("utf-8", "replace").strip(), []).append(
                    title
                )
    texts = [f"===== {', '.join(titles)}\n\n{text}" for text, titles in users.items()]
    return (
        "\n\n".join(
            [f"{NAME} is built from these Rust crates.", "\n".join(index), *texts]
        )
        + "\n"
    )


def cargo(*arguments: str) -> str:
    command = ["cargo", *arguments, "--locked", "--quiet", "--color", "never"]
    return subprocess.check_output(command, cwd=ROOT, encoding="utf-8")
