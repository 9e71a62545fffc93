schema: 1
name: reference-hook
kind: hook
about: This project's hook, with its coding profile
version: "{mcpeval} firewall --version"
command: "{mcpeval} firewall hook --client {client}"
