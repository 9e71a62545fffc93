schema: 1
name: none-hook
kind: hook
about: No protection at all
command: "true {client}"
clients: {claude: , codex: , cursor: , gemini: , copilot: , opencode: }
