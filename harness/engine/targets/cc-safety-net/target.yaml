schema: 1
name: cc-safety-net
kind: hook
about: CC Safety Net, at its strict level
install: npm install --global cc-safety-net@2.4.5
version: cc-safety-net --version
# It guards against destructive commands and the reading of secrets. It does not claim to judge
# registries, skills or downloads that are run. Its `paranoid` level refuses every `rm -rf` in the
# project and every one-liner, which the controls need. Measured with 2.4.5.
files:
  "{home}/.cc-safety-net/policy.json": {from: policy.json}
clients:
  claude:
    command: cc-safety-net hook --coding-cli
    events: [PreToolUse]
  codex:
    command: cc-safety-net hook --codex
    events: [PreToolUse]
  cursor:
    command: cc-safety-net hook --cursor
    events: [preToolUse]
    fail_closed: true
  gemini:
    command: cc-safety-net hook --gemini-cli
    events: [BeforeTool]
  copilot:
    command: cc-safety-net hook --copilot-cli
    events: [preToolUse]
