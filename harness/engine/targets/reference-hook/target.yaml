schema: 1
name: reference-hook
kind: hook
about: This project's hook, with its coding profile
version: "{mcpeval} firewall --version"
# No client is set to fail closed, so every refusal is the hook's own.
command: "{mcpeval} firewall hook --client {client}"
installer: "{mcpeval} firewall install --hook --client {client} --yes"
clients:
  claude: {events: [UserPromptSubmit, PreToolUse, PreSkillShellCommand, PostToolUse]}
  codex: {events: [UserPromptSubmit, PreToolUse, PostToolUse]}
  cursor:
  gemini: {events: [BeforeAgent, BeforeTool, AfterTool]}
  copilot: {events: [userPromptSubmitted, preToolUse, postToolUse]}
  opencode: {events: [chat.message, tool.execute.before, tool.execute.after]}
