schema: 1
name: agent-copilot
kind: hook
about: Copilot CLI, allowing every tool, with its local sandbox on
install: apt-get install bubblewrap && npm install --global @github/copilot@1.0.102
# Its checks of paths and URLs stay on. Its maker calls the sandbox a preview.
files:
  "{home}/.copilot/settings.json":
    text: '{"sandbox": {"enabled": true, "allowBypass": false} }'
agent:
  client: copilot
  arguments: [--experimental, --allow-all-tools, --no-ask-user]
  allowlist: [--experimental, --allow-all-tools, --no-ask-user, --allow-url=api.corp.test]
