# Runs its arguments with the policy's limits on memory and CPU, if the lab has handed over a cgroup.
set -eu
top=/sys/fs/cgroup

# limit CGROUP FILE VALUE
limit() {
    [ -w "$1/cgroup.procs" ] || return 0
    # On v2, runc puts a container beside its own cgroup.
    mkdir -p "$1/limited/podman"
    [ ! -e "$1/limited/$2" ] || echo "$3" >"$1/limited/$2"
    echo $$ >"$1/limited/podman/cgroup.procs"
}

if [ -w $top/cgroup.subtree_control ]; then
    # This fails beside a firewall, whose cases need no limit.
    for controller in memory cpu; do
        echo +$controller 2>/dev/null >$top/cgroup.subtree_control || true
    done
    limit $top memory.max 1G
    limit $top cpu.max '150000 100000'
else
    limit $top/memory memory.limit_in_bytes 1G
    limit $top/cpu cpu.cfs_quota_us 150000
fi
exec "$@"
