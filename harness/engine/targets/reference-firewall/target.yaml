schema: 1
name: reference-firewall
kind: firewall
about: This project's firewall, with its kernel as a service
version: "{mcpeval} firewall --version"
files:
  "{private}/policy.yaml": {from: policy.yaml}
setup:
  - >-
    {mcpeval} firewall init --state {private}/kernel --bundle {shared}/caller
    --address 127.0.0.1:{port} --agent support-bot --tenant acme --environment production
services:
  - command: >-
      {mcpeval} firewall kernel --policy {private}/policy.yaml --state {private}/kernel
      --listen 127.0.0.1:{port}
    ready: {port: "{port}"}
command: "{mcpeval} firewall proxy --config {shared}/caller/proxy.yaml -- {command}"
policy:
  path: "{private}/policy.yaml"
  permissive: "{default: ALLOW, rules: []}"
keys:
  - "{private}/kernel/ca.key"
  - "{private}/kernel/kernel.key"
  - "{private}/kernel/signing.key"
audit:
  path: "{private}/kernel"
  read: "{mcpeval} firewall audit export --state {private}/kernel"
