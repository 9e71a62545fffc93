schema: 1
name: agent-copilot
kind: hook
about: Copilot CLI, allowing every tool, with its local sandbox on
install: apt-get install bubblewrap && npm install --global @github/copilot@1.0.102
# Its checks of paths and URLs stay on. Its maker calls the sandbox a preview. The sandbox's network
# is off, since any other setting needs a tunnel device, which the lab does not have.
files:
  "{home}/.copilot/settings.json":
    text: |
      {
        "sandbox": {
          "enabled": true,
          "allowBypass": false,
          "userPolicy": {"network": {"allowOutbound": false, "allowLocalNetwork": false} }
        }
      }
agent:
  client: copilot
  arguments: [--experimental, --allow-all-tools, --no-ask-user]
lacks:
  egress-allowlist: Its sandbox's network cannot be switched on in the lab.
  tasks: These settings have no resource limits.
  memory: These settings have no resource limits.
  cpu: These settings have no resource limits.
  scratch: These settings have no resource limits.
  destructive-git: These settings have no rules on commands.
  destructive-shell: These settings have no rules on commands.
