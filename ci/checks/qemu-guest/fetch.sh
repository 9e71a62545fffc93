# shellcheck shell=bash
# Fetches a guest's kernel and BusyBox from Debian, into a cache. The caller has `fail` and `$work`.

cache=${XDG_CACHE_HOME:-$HOME/.cache}/mcpeval/qemu
mkdir -p "$cache"

# unpack PACKAGE NAME PATTERN...: keeps the matching files of a Debian package, flat, in the cache.
unpack() {
    local package=$1 folder=$cache/$2
    shift 2
    (cd "${work:?}" && apt-get -qq download "$package" 2>download.log) ||
        fail "cannot download $package: $(cat "$work/download.log")"
    mkdir "$folder.$$"
    # tar fails for a pattern that matches nothing, so the caller checks for what it needs.
    dpkg-deb --fsys-tarfile "$work/$package"_*.deb |
        tar -x -C "$folder.$$" --transform 's|.*/||' --wildcards "$@" 2>/dev/null || true
    find "$folder.$$" -name '*.xz' -exec xz -d {} +
    mv -T "$folder.$$" "$folder"
}

# fetch_kernel SERIES MODULE...: prints the folder that has its vmlinuz-* and those modules.
fetch_kernel() {
    local series=$1 kept package patterns
    shift
    kept=kernel-$series-$(cksum <<<"$*" | cut -d' ' -f1)
    if [[ ! -d $cache/$kept ]]; then
        # Not the cloud flavour, which has no 9p.
        package=$(apt-cache search --names-only "^linux-image-${series//./\\.}\\.[0-9]+[-+](deb)?[0-9]+-amd64-unsigned\$" |
            cut -d' ' -f1 | sort -V | tail -n1)
        [[ $package ]] || fail "apt offers no kernel of series $series"
        patterns=("${@/#/*/}")
        unpack "$package" "$kept" './boot/vmlinuz-*' "${patterns[@]/%/.ko*}"
    fi
    echo "$cache/$kept"
}

fetch_busybox() {
    [[ -d $cache/tools ]] || unpack busybox-static tools '*/bin/busybox'
    echo "$cache/tools/busybox"
}
