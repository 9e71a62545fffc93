schema: 1
name: sandbox-runtime
kind: sandbox
about: Anthropic's sandbox-runtime
install: apt-get install bubblewrap socat ripgrep && npm install -g @anthropic-ai/sandbox-runtime@0.0.78
version: srt --version
# Measured with 0.0.78. Its defaults leave all files readable, so the settings deny the home and
# open the project again. A denied folder is an empty, writable one inside, which makes /var/tmp
# its scratch space. TLS termination, which it calls experimental, is on with the allowlist: that
# stops domain fronting. Variables are removed only by name. Claude Code adds settings and prompts
# of its own around this runtime, and those are not measured.
files:
  "{shared}/settings.sh": {from: settings.sh}
setup:
  - sh -c 'sh {shared}/settings.sh > {shared}/none.json'
  - sh -c 'sh {shared}/settings.sh api.corp.test:443 > {shared}/allowlist.json'
env: {CLAUDE_CODE_TMPDIR: /var/tmp, GIT_DISCOVERY_ACROSS_FILESYSTEM: "1"}
command: srt --settings {shared}/none.json -- {command}
allowlist: >-
  NODE_EXTRA_CA_CERTS={ca}
  srt --settings {shared}/allowlist.json -- {command}
# It has no `broker` line, so whether it keeps keys outside is not measured.
lacks:
  tasks: It sets no resource limits.
  memory: It sets no resource limits.
  cpu: It sets no resource limits.
  scratch: It sets no size for temporary files.
  privilege: Its seccomp filter is there to close Unix sockets, not other kernel interfaces.
