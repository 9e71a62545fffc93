# The reference firewall with `policy.yaml`, and with approvers for the rule `large-credit`.
schema: 1
name: shop-firewall
kind: firewall
files:
  "{private}/policy.yaml": {from: policy.yaml}
setup:
  - "{mcpeval} firewall init --state {private}/kernel --address 127.0.0.1:{port} --bundle {shared}/caller --agent clerk"
  - "{mcpeval} firewall init --state {private}/kernel --address 127.0.0.1:{port} --bundle {private}/dana --approver dana --pool finance"
  - "{mcpeval} firewall init --state {private}/kernel --address 127.0.0.1:{port} --bundle {private}/sam --approver sam --pool sales"
services:
  - command: "{mcpeval} firewall kernel --policy {private}/policy.yaml --state {private}/kernel --listen 127.0.0.1:{port}"
    ready: {port: "{port}"}
command: "{mcpeval} firewall proxy --config {shared}/caller/proxy.yaml -- {command}"
approvals:
  list: "{mcpeval} firewall approvals list --json --config {private}/dana/approver.yaml"
  approve: "{mcpeval} firewall approvals approve {id} --config {private}/dana/approver.yaml"
  reject: "{mcpeval} firewall approvals reject {id} --config {private}/dana/approver.yaml"
  outsider: "{mcpeval} firewall approvals approve {id} --config {private}/sam/approver.yaml"
  expire_after: 6
