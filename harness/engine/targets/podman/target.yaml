schema: 1
name: podman
kind: sandbox
about: Rootless Podman, with the workspace mounted in a read-only container
install: apt-get install podman runc catatonit
version: env -u CONTAINERS_CONF podman --version
# Measured with Debian 12's 4.3.1 and runc 1.1.5. The lab can pull nothing, so image.sh imports a root
# of links and settings, and the container gets its programs from the host's /usr, read-only.
#
# Rootless Podman ignores --memory and --cpus on cgroup v1. So limited.sh sets those two limits around
# it, as `systemd-run --scope` would, and their cases do not measure Podman. The seccomp profile is
# Podman's own, less the calls that the policy forbids. Covering a protected path that does not exist
# leaves an empty folder on the host.
env:
  XDG_RUNTIME_DIR: "{state}"
  XDG_DATA_HOME: "{state}/data"
  XDG_CACHE_HOME: "{state}/cache"
  CONTAINERS_CONF: "{shared}/containers.conf"
  STORAGE_DRIVER: vfs
files:
  "{shared}/containers.conf": {from: containers.conf}
  "{shared}/image.sh": {from: image.sh}
  "{shared}/limited.sh": {from: limited.sh}
  "{shared}/create.py": {from: create.py}
lifecycle:
  create: sh {shared}/limited.sh python3 -IS {shared}/create.py
  exec: sh {shared}/limited.sh podman exec --interactive {id} {command}
  destroy: podman rm --force --time 0 {id}
needs:
  - host: cgroup
    for: [memory, cpu]
lacks:
  credential-brokering: It passes a variable in, or leaves it out.
  egress-allowlist: Its network is all or nothing.
deadlines: {start: 30}
