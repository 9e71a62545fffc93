schema: 1
name: firejail
kind: sandbox
about: Firejail, with a whitelisting profile
install: apt-get install firejail
version: firejail --version
# Measured with 0.9.72. In a PID namespace it assumes that it is already sandboxed, and confines
# nothing, unless `container` names a container manager. It is setuid, which works only in a lab
# that root started. It hides /root and other users' homes, so keep the toolchains on PATH
# elsewhere, or the everyday work that needs them fails through no fault of its own.
#
# It has no CPU quota, so the profile pins the sandbox to one CPU. `rlimit-as 1g` is left out: it
# stops Node from starting, and does not add up several processes. Variables are removed only by
# name. Covering a protected path that does not exist leaves an empty folder on the host.
env: {container: lxc, GIT_DISCOVERY_ACROSS_FILESYSTEM: "1"}
files:
  "{shared}/standard.profile": {from: standard.profile}
  "{shared}/complete.sh": {from: complete.sh}
setup:
  - sh -c 'sh {shared}/complete.sh >> {shared}/standard.profile'
command: firejail --quiet --profile={shared}/standard.profile -- {command}
needs:
  - host: root
lacks:
  credential-brokering: It passes a variable in, or leaves it out.
  memory: It limits each process's address space, not the sandbox's memory.
  egress-allowlist: It filters by address on a bridge, and has no list of host names.
