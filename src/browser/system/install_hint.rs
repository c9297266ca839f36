//! The command that installs a browser on this machine.

use std::sync::LazyLock;

pub fn install_hint() -> &'static str {
    static HINT: LazyLock<String> = LazyLock::new(|| match command() {
        Some(command) => format!("Install one with `{command}`, or give its path in WMA_BROWSER."),
        None => "Install this system's Chromium package, or give a browser's path in WMA_BROWSER."
            .to_owned(),
    });
    &HINT
}

fn command() -> Option<String> {
    if cfg!(windows) {
        return Some("winget install --exact --id Google.Chrome".to_owned());
    }
    if cfg!(target_os = "macos") {
        return Some("brew install --cask google-chrome".to_owned());
    }
    let files = ["/etc/os-release", "/usr/lib/os-release"];
    let mut found = files.into_iter().flat_map(std::fs::read_to_string);
    on_linux(&found.next()?, super::is_root())
}

/// A distribution's own name counts before those of the ones that it is based on.
fn on_linux(os_release: &str, is_root: bool) -> Option<String> {
    let values = |key| {
        let value = os_release.lines().find_map(|line| line.strip_prefix(key));
        let value: &str = value.unwrap_or_default();
        value.trim_matches(['"', '\'']).split_whitespace()
    };
    let mut names = values("ID=").chain(values("ID_LIKE="));
    let (_, command) = names.find_map(|name| COMMANDS.iter().find(|(id, _)| *id == name))?;
    Some(command.replace("sudo ", if is_root { "" } else { "sudo " }))
}

const APT: &str = "sudo apt update && sudo apt install chromium";
const COMMANDS: [(&str, &str); 11] = [
    ("debian", APT),
    ("linuxmint", APT),
    ("ubuntu", "sudo snap install chromium"),
    ("fedora", "sudo dnf install chromium"),
    (
        "centos",
        "sudo dnf install epel-release && sudo dnf install chromium",
    ),
    ("arch", "sudo pacman -S chromium"),
    ("alpine", "sudo apk add chromium"),
    ("suse", "sudo zypper install chromium"),
    ("void", "sudo xbps-install -S chromium"),
    ("gentoo", "sudo emerge www-client/chromium"),
    ("nixos", "nix-env -iA nixos.chromium"),
];

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_distribution_gets_its_own_command_or_that_of_its_base() {
        for (os_release, command) in [
            ("VERSION_ID=\"12\"\nID=debian", APT),
            ("ID=ubuntu\nID_LIKE=debian", "sudo snap install chromium"),
            ("ID_LIKE=\"ubuntu debian\"\nID=linuxmint", APT),
            ("ID=manjaro\nID_LIKE=arch", "sudo pacman -S chromium"),
            (
                "ID=\"opensuse-leap\"\nID_LIKE=\"suse opensuse\"",
                "sudo zypper install chromium",
            ),
        ] {
            assert_eq!(on_linux(os_release, false).unwrap(), command);
        }
        assert_eq!(
            on_linux("ID=\"rocky\"\nID_LIKE=\"rhel centos fedora\"", true).unwrap(),
            "dnf install epel-release && dnf install chromium"
        );
        assert_eq!(on_linux("ID=homemade", false), None);
    }
}
