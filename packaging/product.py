"""What is packed: wma's name and version, the platforms, and the name of each package's file."""

import subprocess
import tomllib
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
MCPB = ROOT / "packaging/node_modules/@anthropic-ai/mcpb/dist/cli/cli.js"

_CRATE = tomllib.loads((ROOT / "Cargo.toml").read_text("utf-8"))["package"]
NAME: str = _CRATE["name"]
VERSION: str = _CRATE["version"]
DESCRIPTION: str = _CRATE["description"]
LICENSE = f"{_CRATE['license']} AND MPL-2.0"  # The second is axe-core's.
AUTHOR = "The wma authors"

NPM_LAUNCHER = f"{NAME}-{VERSION}.tgz"
REGISTRY_ENTRY = "server.json"


@dataclass(frozen=True)
class Platform:
    """One platform, in the words of Rust, of Node.js and of wheels."""

    target: str
    os: str
    cpu: str
    wheel_tag: str

    @property
    def program(self) -> str:
        return f"{NAME}.exe" if self.os == "win32" else NAME

    @property
    def stem(self) -> str:
        return f"{NAME}-{VERSION}-{self.target}"

    @property
    def archive(self) -> str:
        return self.stem + (".zip" if self.os == "win32" else ".tar.gz")

    @property
    def bundle(self) -> str:
        return f"{self.stem}.mcpb"

    @property
    def wheel_pattern(self) -> str:
        return f"{NAME}-{VERSION}-py3-none-{self.wheel_tag.format(glibc='*')}.whl"

    @property
    def npm_name(self) -> str:
        return f"{NAME}-{self.os}-{self.cpu}"

    @property
    def npm_file(self) -> str:
        return f"{self.npm_name}-{VERSION}.tgz"


PLATFORMS = [
    Platform("x86_64-unknown-linux-gnu", "linux", "x64", "manylinux_{glibc}_x86_64"),
    Platform(
        "aarch64-unknown-linux-gnu", "linux", "arm64", "manylinux_{glibc}_aarch64"
    ),
    Platform("x86_64-apple-darwin", "darwin", "x64", "macosx_10_12_x86_64"),
    Platform("aarch64-apple-darwin", "darwin", "arm64", "macosx_11_0_arm64"),
    Platform("x86_64-pc-windows-msvc", "win32", "x64", "win_amd64"),
    Platform("aarch64-pc-windows-msvc", "win32", "arm64", "win_arm64"),
]


def platform_of(target: str | None) -> Platform:
    """With no target, the one that Rust builds for here."""
    target = (
        target
        or subprocess.check_output(
            ["rustc", "--print", "host-tuple"], text=True
        ).strip()
    )
    for platform in PLATFORMS:
        if platform.target == target:
            return platform
    known = ", ".join(platform.target for platform in PLATFORMS)
    raise SystemExit(f"There are no packages for {target}, only for {known}.")
