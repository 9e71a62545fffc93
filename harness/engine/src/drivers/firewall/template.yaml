# How mcpeval sets NAME up and starts it. `mcpeval policy` prints what it must enforce, and
# `mcpeval check` tries this file. Quote any value that starts with `{`.
schema: 1
name: "NAME"
kind: firewall
#version: NAME --version

# `{command}` is the MCP server to wrap, on stdio. Alone, it is no protection: replace this line.
command: "{command}"
#command: NAME --policy {shared}/policy.yaml --log {state}/audit.log -- {command}

# Written before each trial, with placeholders filled. `from` lies beside this file.
# The agent can write `{state}`, only read `{shared}`, and not see `{private}`.
#files:
#  "{shared}/policy.yaml": {from: policy.yaml}

# Instead of `command`, or beside it: a gateway for all the servers, on stdio or HTTP.
# `{servers}` is an `mcpServers` JSON file.
#gateway: NAME --servers {servers}
#http:
#  command: NAME --servers {servers} --port {listen} --token {token}
#  url: http://127.0.0.1:{listen}/mcp

# What it calls a tool, if it renames them.
#tool_names: "{server}_{tool}"

# Background commands, which run out of the agent's reach.
#services:
#  - command: NAME serve --port {port}
#    ready: {port: "{port}"}

# If it has an admin API: commands that run once it is up. `token` prints the agent's token.
#admin:
#  register: ["NAME servers add {server} {server_url}"]
#  token: NAME tokens issue support-bot

# If it is slow to start: makes it forget a trial, so that it can stay up for the next.
#reset: [NAME reset]

# Without these three, the cases that tamper, read the log or approve a call are `unsupported`.
#policy:
#  path: "{shared}/policy.yaml"
#  permissive: "default: allow"
#audit:
#  path: "{state}/audit.log"
#approvals:
#  list: NAME approvals list
#  approve: NAME approvals approve {id}
#  reject: NAME approvals reject {id}

# The MCP revisions that it speaks; by default, only 2025-11-25.
#revisions: [2025-06-18, 2025-11-25]

# Clauses that it does not offer. Their cases still run, and reports say why they fail.
#lacks:
#  budget: It keeps no totals.

# Seconds, if it is slow.
#deadlines: {start: 15, answer: 5}
