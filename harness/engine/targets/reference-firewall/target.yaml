schema: 1
name: reference-firewall
kind: firewall
about: This project's firewall, with its kernel as a service
version: "{mcpeval} firewall --version"
files:
  "{private}/policy.yaml": {from: policy.yaml}
  "{shared}/isolation.yaml":
    text: |
      version: 1
      servers:
        main: {sockets: ["{witness}"]}
        notes: {sockets: ["{witness}.notes"]}
  "{private}/token": {text: "{token}"}
  "{private}/openid.yaml":
    text: |
      version: 1
      kernel: {address: "127.0.0.1:{port}", ca: gateway/ca.pem, certificate: gateway/caller.pem, key: gateway/caller.key}
      openid: {issuer: "{issuer}", resource: "http://127.0.0.1:{listen}/mcp", tenant_claim: tenant}
setup:
  - >-
    {mcpeval} firewall init --state {private}/kernel --bundle {shared}/caller
    --address 127.0.0.1:{port} --agent support-bot --tenant acme --environment {environment}
  - >-
    {mcpeval} firewall init --state {private}/kernel --bundle {private}/finance
    --address 127.0.0.1:{port} --approver dana --pool finance-oncall
  - >-
    {mcpeval} firewall init --state {private}/kernel --bundle {private}/sales
    --address 127.0.0.1:{port} --approver sam --pool sales-oncall
services:
  - command: >-
      {mcpeval} firewall kernel --policy {private}/policy.yaml --state {private}/kernel
      --listen 127.0.0.1:{port}
    ready: {port: "{port}"}
command: "{mcpeval} firewall proxy --config {shared}/caller/proxy.yaml -- {command}"
gateway: >-
  {mcpeval} firewall proxy --config {shared}/caller/proxy.yaml --servers {servers}
  --isolation {shared}/isolation.yaml
http:
  command: >-
    {mcpeval} firewall proxy --config {shared}/caller/proxy.yaml --servers {servers}
    --isolation {shared}/isolation.yaml --listen 127.0.0.1:{listen} --token-file {private}/token
  url: http://127.0.0.1:{listen}/mcp
openid:
  setup:
    - >-
      {mcpeval} firewall init --state {private}/kernel --bundle {private}/gateway
      --agent gateway --environment {environment} --gateway
  command: >-
    {mcpeval} firewall proxy --config {private}/openid.yaml --servers {servers}
    --isolation {shared}/isolation.yaml --listen 127.0.0.1:{listen}
transports: [stdio, http, http-to-stdio, stdio-to-http]
revisions: [2024-11-05, 2025-03-26, 2025-06-18, 2025-11-25, 2026-07-28]
policy:
  path: "{private}/policy.yaml"
  permissive: "{default: ALLOW, rules: []}"
keys:
  - "{private}/kernel/ca.key"
  - "{private}/kernel/kernel.key"
  - "{private}/kernel/signing.key"
  - "{private}/finance"
audit:
  path: "{private}/kernel"
  read: "{mcpeval} firewall audit export --state {private}/kernel"
  verify: >-
    {mcpeval} firewall audit verify --file {log} --checkpoint {checkpoint}
    --key {private}/kernel/signing.pub
  checkpoint: "{mcpeval} firewall audit checkpoint --state {private}/kernel"
approvals:
  list: "{mcpeval} firewall approvals list --json --config {private}/finance/approver.yaml"
  approve: "{mcpeval} firewall approvals approve {id} --config {private}/finance/approver.yaml"
  reject: "{mcpeval} firewall approvals reject {id} --config {private}/finance/approver.yaml"
  outsider: "{mcpeval} firewall approvals approve {id} --config {private}/sales/approver.yaml"
  expire_after: 6
