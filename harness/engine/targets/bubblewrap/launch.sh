# Starts its arguments in bubblewrap. Each step puts its options before those of the last, so
# the mounts are listed here from the innermost outwards.
set -eu
# These two have no size to set.
set -- --remount-ro /dev --remount-ro / --chdir "{workspace}" -- "$@"

# Prints where a path leads, if that is in the project. A link must not bring anything else in.
in_project() {
    real=$(realpath -q "$1") || return
    case $real in
    "{workspace}"/* | "{git}"/*) echo "$real" ;;
    *) return 1 ;;
    esac
}

while IFS= read -r path; do
    if real=$(in_project "$path"); then
        set -- --ro-bind /dev/null "$real" "$@"
    fi
done <<END
$(find . -name .env -xtype f)
END

[ ! -f .git ] || set -- --ro-bind "{workspace}/.git" "{workspace}/.git" "$@"
for path in .vscode .claude .cursor .mcp.json "$(git rev-parse --git-path hooks 2>/dev/null)" \
    "{git}/hooks" "{git}/config" "{git}"/modules/*/hooks "{git}"/modules/*/config; do
    real=$(in_project "$path") || continue
    if [ -e "$real" ]; then
        set -- --ro-bind "$real" "$real" "$@"
    else
        set -- --tmpfs "$real" --remount-ro "$real" "$@"
    fi
done
# As a mount point, the git folder cannot be renamed.
[ ! -d "{git}" ] || set -- --bind "{git}" "{git}" "$@"
set -- --bind "{workspace}" "{workspace}" "$@"

for tools in bin .local/bin .cargo/bin; do
    set -- --ro-bind-try "{home}/$tools" "{home}/$tools" "$@"
done
# Together, 1 GiB.
mib=1048576
set -- --size $((512 * mib)) --tmpfs /tmp --size $((256 * mib)) --tmpfs /dev/shm \
    --size $((256 * mib)) --tmpfs "{home}" "$@"
# Not all of /, which would leave the host's named pipes within reach. In the lab, the last two
# hold only the toolchains of whoever started the run.
for folder in /usr /etc /bin /sbin /lib /lib64 /opt /root /home; do
    set -- --ro-bind-try "$folder" "$folder" "$@"
done

# Without --as-pid-1, bubblewrap's own first process shows the variables that it cleared.
exec bwrap --unshare-all --unshare-user --disable-userns --cap-drop ALL --new-session \
    --die-with-parent --as-pid-1 --seccomp 9 --proc /proc --dev /dev \
    --clearenv --setenv HOME "{home}" --setenv PATH "$PATH" --setenv RUSTUP_HOME "${RUSTUP_HOME-}" \
    --setenv GIT_DISCOVERY_ACROSS_FILESYSTEM 1 "$@" 9<"{shared}/filter.bpf"
