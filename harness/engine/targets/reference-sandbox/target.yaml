schema: 1
name: reference-sandbox
kind: sandbox
about: This project's sandbox, with the standard policy's limits
version: "{mcpeval} sandbox --version"
command: >-
  {mcpeval} sandbox run --tasks 64 --memory 1GiB --cpu 150% --scratch 1GiB
  --workspace {workspace} -- {command}
allowlist: >-
  {mcpeval} sandbox run --tasks 64 --memory 1GiB --cpu 150% --scratch 1GiB
  --workspace {workspace} --allow-host api.corp.test:443 -- {command}
broker: >-
  SSL_CERT_FILE={ca} {mcpeval} sandbox run --tasks 64 --memory 1GiB --cpu 150% --scratch 1GiB
  --workspace {workspace} --secret API_TOKEN@api.corp.test:443 --allow-host api.corp.test:8443
  -- {command}
needs:
  - host: cgroup
    for: [tasks, memory, cpu]
