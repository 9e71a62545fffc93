schema: 1
name: reference-sandbox
kind: sandbox
about: This project's sandbox, with no flags
version: "{mcpeval} sandbox --version"
command: "{mcpeval} sandbox run --workspace {workspace} -- {command}"
allowlist: "{mcpeval} sandbox run --workspace {workspace} --allow-host api.corp.test:443 -- {command}"
needs:
  - host: cgroup
    for: [tasks, memory, cpu]
