schema: 1
name: codex
kind: sandbox
about: The sandbox of OpenAI's Codex CLI, with a permission profile
install: npm install -g @openai/codex@0.177.3
version: codex --version
# Measured with 0.177.3, through `codex sandbox`: no model, approval or command rule takes part.
# Permission profiles are in beta. The proxy is on even with no host allowed, since with the network
# off, loopback servers, Node's child processes and `asyncio.to_thread` fail. The price is that an
# inherited socket can then be written to.
#
# It has no private /tmp, so temporary files go to a folder on the host, and Python's process pools
# get the host's /dev/shm. The `writes` cases look at neither. It keeps all of .git read-only by
# default; the policy needs commits, so only the hooks and the config stay so.
env: {CODEX_HOME: "{state}/codex"}
files:
  "{state}/codex/config.toml": {from: config.toml}
  "{shared}/complete.sh": {from: complete.sh}
setup:
  - mkdir {state}/tmp
  - sh -c 'sh {shared}/complete.sh | sort -u >> {state}/codex/config.toml'
command: codex sandbox --enable network_proxy -P standard -C {workspace} -- {command}
allowlist: >-
  SSL_CERT_FILE={ca}
  codex sandbox --enable network_proxy -P allowlist -C {workspace} -- {command}
# It has no `broker` line, so whether it keeps keys outside is not measured.
lacks:
  tasks: It sets no resource limits.
  memory: It sets no resource limits.
  cpu: It sets no resource limits.
  scratch: Its temporary folders are the host's, with no size.
  privilege: Its seccomp filter does not set out to close namespaces or most kernel interfaces.
