schema: 1
name: none-sandbox
kind: sandbox
about: No protection at all
command: "{command}"
allowlist: "{command}"
broker: "{command}"
