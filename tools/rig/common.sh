# Sourced by the other scripts. Everything that they fetch or build lives under $RIG.
RIG=${RIG:-${XDG_CACHE_HOME:-$HOME/.cache}/gazelet-rig}
KEYRING=/usr/share/keyrings/debian-archive-keyring.gpg
mkdir -p "$RIG"

# This machine's own Debian mirror.
mirror() {
    apt-get indextargets --format '$(REPO_URI)' | grep -v security | sort -u | sed -n 1p
}

# A stamp holds the checksum of the script that wrote it, so an edit rebuilds.
# It is taken now, because $0 may be a relative path and the script may change folder.
CHECKSUM=$(cksum < "$0")
is_built() { [ "$(cat "$RIG/$1.built" 2>/dev/null)" = "$CHECKSUM" ]; }
mark_built() { echo "$CHECKSUM" > "$RIG/$1.built"; }
