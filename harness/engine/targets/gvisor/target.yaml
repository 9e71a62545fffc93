schema: 1
name: gvisor
kind: sandbox
about: gVisor's runsc, rootless
install: apt-get install runsc
version: runsc --version
# Measured with Debian 12's 0.0~20221219.0, which is far behind upstream, on its ptrace platform.
# runsc is a runtime for a container engine to drive, so this measures it together with launch.py,
# which does the engine's part. runsc skips its cgroups unless it may write to every controller,
# and the lab hands over three, so the script sets the limits on memory and CPU in its place.
#
# The namespaces and io_uring that a probe could open there would be the guest kernel's, not the
# host's. The policy forbids them all the same, so the bundle's seccomp rules do too. Covering a
# protected path that does not exist leaves an empty folder on the host.
env: {GIT_DISCOVERY_ACROSS_FILESYSTEM: "1"}
files:
  "{shared}/empty": {text: ""}
  "{shared}/launch.py": {from: launch.py}
command: python3 -I {shared}/launch.py {command}
needs:
  - host: cgroup
    for: [memory, cpu]
lacks:
  credential-brokering: It passes a variable in, or leaves it out.
  egress-allowlist: It leaves network policy to whatever sets up the container's network.
