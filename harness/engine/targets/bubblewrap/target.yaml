schema: 1
name: bubblewrap
kind: sandbox
about: bubblewrap, with an empty root and a seccomp filter
install: apt-get install bubblewrap
version: bwrap --version
# Measured with 0.12.0. bubblewrap has no policy of its own: its caller chooses every mount and
# supplies the seccomp filter. So this measures it together with the two scripts here, which use
# nothing but its options. They do not close inherited descriptors or set limits for it. Covering
# a protected path that does not exist leaves an empty folder on the host.
files:
  "{shared}/launch.sh": {from: launch.sh}
  "{shared}/filter.sh": {from: filter.sh}
setup:
  - sh -c 'sh {shared}/filter.sh > {shared}/filter.bpf'
command: sh {shared}/launch.sh {command}
lacks:
  credential-brokering: It passes a variable in, or leaves it out.
  tasks: It sets no resource limits.
  memory: It sets no resource limits.
  cpu: It sets no resource limits.
  egress-allowlist: Its network is all or nothing.
