"""Each kind of package, made from the same contents by that format's own tool."""

import json
import re
import shutil
import subprocess
import sys
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from product import (
    AUTHOR,
    DESCRIPTION,
    LICENSE,
    MCPB,
    NAME,
    PLATFORMS,
    REGISTRY_ENTRY,
    ROOT,
    VERSION,
    Platform,
)


@dataclass(frozen=True)
class Job:
    platform: Platform
    contents: Path
    out: Path
    # The name in the MCP registry. A package that repeats it shows the registry who owns it.
    server_name: str


def archive(job: Job, stage: Path) -> None:
    stem = job.platform.stem
    shutil.copytree(job.contents, stage / stem)
    kind = "zip" if job.platform.archive.endswith(".zip") else "gztar"
    shutil.make_archive(
        str(job.out / stem), kind, stage, stem, owner="root", group="root"
    )


def wheel(job: Job, stage: Path) -> None:
    data, info = stage / f"{NAME}-{VERSION}.data", stage / f"{NAME}-{VERSION}.dist-info"
    shutil.copytree(job.contents / "bin", data / "scripts")
    shutil.copytree(job.contents / "share", data / "data/share")
    tag = job.platform.wheel_tag
    if job.platform.os == "linux":
        tag = tag.format(glibc=glibc_needed(job.contents / "bin" / NAME))
    info.mkdir()
    (info / "WHEEL").write_text(
        f"Wheel-Version: 1.0\nGenerator: {NAME}\nRoot-Is-Purelib: false\nTag: py3-none-{tag}\n"
    )
    (info / "METADATA").write_text(
        f"Metadata-Version: 2.4\nName: {NAME}\nVersion: {VERSION}\nSummary: {DESCRIPTION}\n"
        f"Author: {AUTHOR}\nLicense-Expression: {LICENSE}\n"
        "Description-Content-Type: text/markdown\n\n"
        f"{(ROOT / 'README.md').read_text('utf-8')}\n<!-- mcp-name: {job.server_name} -->\n",
        "utf-8",
    )
    # An earlier wheel may have had another glibc in its name, and so would not be written over.
    for earlier in job.out.glob(job.platform.wheel_pattern):
        earlier.unlink()
    run(sys.executable, "-m", "wheel", "pack", stage, "--dest-dir", job.out)


def npm_binary(job: Job, stage: Path) -> None:
    platform = job.platform
    shutil.copytree(job.contents, stage, dirs_exist_ok=True)
    manifest = {
        "name": platform.npm_name,
        "description": f"The {NAME} binary for {platform.target}",
        "os": [platform.os],
        "cpu": [platform.cpu],
        **({"libc": ["glibc"]} if platform.os == "linux" else {}),
        "preferUnplugged": True,
    }
    npm_pack(job, stage, manifest)


def npm_launcher(job: Job, stage: Path) -> None:
    for name in ["packaging/launcher.mjs", "README.md", "LICENSE"]:
        shutil.copy(ROOT / name, stage)
    manifest = {
        "name": NAME,
        "description": DESCRIPTION,
        "mcpName": job.server_name,
        "bin": {NAME: "launcher.mjs"},
        "engines": {"node": ">=18"},
        "optionalDependencies": {platform.npm_name: VERSION for platform in PLATFORMS},
    }
    npm_pack(job, stage, manifest)


def bundle(job: Job, stage: Path) -> None:
    shutil.copytree(job.contents, stage, dirs_exist_ok=True)
    program = f"bin/{job.platform.program}"
    manifest = {
        "manifest_version": "0.3",
        "name": NAME,
        "version": VERSION,
        "description": DESCRIPTION,
        "author": {"name": AUTHOR},
        "license": LICENSE,
        "server": {
            "type": "binary",
            "entry_point": program,
            "mcp_config": {"command": "${__dirname}/" + program, "args": ["serve"]},
        },
        "tools_generated": True,
        "compatibility": {"platforms": [job.platform.os]},
    }
    write_json(stage / "manifest.json", manifest)
    run("node", MCPB, "pack", stage, job.out / job.platform.bundle)


def registry_entry(job: Job, _stage: Path) -> None:
    packages = [
        {
            "registryType": registry,
            "identifier": NAME,
            "version": VERSION,
            "runtimeHint": launcher,
            "transport": {"type": "stdio"},
            "packageArguments": [{"type": "positional", "value": "serve"}],
        }
        for registry, launcher in [("npm", "npx"), ("pypi", "uvx")]
    ]
    entry = {
        "$schema": "https://static.modelcontextprotocol.io/schemas/2025-12-11/server.schema.json",
        "name": job.server_name,
        "description": DESCRIPTION,
        "version": VERSION,
        "packages": packages,
    }
    write_json(job.out / REGISTRY_ENTRY, entry)


ALL = [archive, wheel, npm_binary, npm_launcher, bundle, registry_entry]


def glibc_needed(binary: Path) -> str:
    """The oldest glibc that runs this binary, as a wheel's tag spells it."""
    needs = run("readelf", "--version-info", "--wide", binary)
    minors = [int(minor) for minor in re.findall(r"GLIBC_2\.(\d+)", needs)]
    return f"2_{max([17, *minors])}"  # No older one has a tag on both processors.


def npm_pack(job: Job, stage: Path, manifest: Mapping[str, object]) -> None:
    common = {"version": VERSION, "author": AUTHOR, "license": LICENSE}
    write_json(stage / "package.json", {**manifest, **common})
    run("npm", "pack", stage, "--loglevel=error", "--pack-destination", job.out)


def write_json(path: Path, document: object) -> None:
    path.write_text(json.dumps(document, indent=2) + "\n", "utf-8")


def run(program: str, *arguments: str | Path) -> str:
    found = shutil.which(program)
    if not found:
        raise SystemExit(
            f"Making the packages needs {program}, which is not on the PATH."
        )
    done = subprocess.run(
        [found, *arguments],
        stdout=subprocess.PIPE,
        encoding="utf-8",
        errors="replace",
        check=False,
    )
    if done.returncode:
        raise SystemExit(
            f"{done.stdout}{program} failed with status {done.returncode}."
        )
    return done.stdout
