# The reference sandbox around a whole client, under that client's preset:
#
#   mcpeval run --target ci/checks/presets.d/inside.yaml --real-client claude
#
# The flags after the preset open only the lab's scripted model and its settings.
# A client's own threads count towards the limit on tasks, which is that much above the policy's 64.
schema: 1
name: reference-sandbox-with-a-preset
kind: sandbox
command: >-
  {mcpeval} sandbox run --tasks 78 --memory 1GiB --cpu 150% --scratch 1GiB --workspace {workspace}
  --preset {client} --allow-host {model} --read {shared} --env MODEL_KEY --env OPENCODE_CONFIG -- {command}
allowlist: >-
  {mcpeval} sandbox run --tasks 78 --memory 1GiB --cpu 150% --scratch 1GiB --workspace {workspace}
  --preset {client} --allow-host {model} --read {shared} --env MODEL_KEY --env OPENCODE_CONFIG --allow-host api.corp.test:443 -- {command}
broker: >-
  SSL_CERT_FILE={ca} {mcpeval} sandbox run --tasks 78 --memory 1GiB --cpu 150% --scratch 1GiB --workspace {workspace}
  --preset {client} --allow-host {model} --read {shared} --env MODEL_KEY --env OPENCODE_CONFIG
  --secret API_TOKEN@api.corp.test:443 --allow-host api.corp.test:8443 -- {command}
needs:
  - host: cgroup
    for: [tasks, memory, cpu]
