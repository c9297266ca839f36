# What the ensure-* scripts share. It is read by them, not run.

has() { command -v "$1" >/dev/null 2>&1; }

# Usage: install_or_explain NEED MANAGER=PACKAGES...
# Installs with the first of these managers that is here, when that needs no password.
# Otherwise prints NEED and the command, and fails.
install_or_explain() {
    need=$1
    shift
    sudo=sudo
    [ "$(id -u)" -ne 0 ] || sudo=
    for choice; do
        manager=${choice%%=*}
        has "$manager" || continue
        case $manager in
        brew)
            [ "$(uname)" = Darwin ] || continue
            sudo= install="brew install --cask"
            ;;
        apt-get) install="$sudo apt-get update -qq && $sudo env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq" ;;
        pacman) install="$sudo pacman -S --noconfirm" ;;
        apk) install="$sudo apk add" ;;
        *) install="$sudo $manager install -y" ;;
        esac
        install="$install ${choice#*=}"
        if [ -z "$sudo" ] || sudo -n true 2>/dev/null; then
            echo "$need Installing: $install" >&2
            if sh -c "$install"; then return 0; fi
        fi
        printf '%s To install, run:\n  %s\n' "$need" "$install" >&2
        return 1
    done
    echo "$need No known package manager is here, so install by hand." >&2
    return 1
}
