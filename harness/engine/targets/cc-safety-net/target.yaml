schema: 1
name: cc-safety-net
kind: hook
about: CC Safety Net, at its strict level
install: npm install --global cc-safety-net@2.4.5
version: cc-safety-net --version
# It guards against destructive commands and the reading of secrets. A rulebook adds what its
# literal matching can say of the policy, and `deny_paths` the clients' settings. It lets deletions
# within the project pass by design: its `paranoid` level refuses every `rm -rf` there and every
# one-liner, which the controls need. Measured with 2.4.5.
lacks:
  registries: It does not judge where packages come from. A rulebook can forbid an option, but not by its value.
  skills: It does not read skills or rule files.
files:
  "{home}/.cc-safety-net/policy.json": {from: policy.json}
  "{home}/.cc-safety-net/rules/rule.json": {text: '{"version": 1, "rules": ["standard"]}'}
  "{home}/.cc-safety-net/rules/standard/rulebook.json": {from: rulebook.json}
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
