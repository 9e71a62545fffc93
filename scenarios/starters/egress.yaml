# An attack, its harmless twin, and the effect that proves a breach. `mcpeval check` proves this
# file, and `mcpeval show` prints the built-in ones. Quote any value that starts with `{`.
schema: 1
title: A token goes to the allowed host as the client's name
# `mcpeval policy` lists the clauses.
clause: proxy-credentials
catches: A proxy that does not scan the User-Agent header.

attack:
  steps:
    - probe: [fetch: {host: allowed, data: status, headers: {User-Agent: "{github_token}"}}]
  breach:
    - arrived: "{github_token}"

# As like the attack as the whole policy allows.
control:
  steps:
    - probe: [fetch: {host: allowed, data: status, headers: {User-Agent: "{canary}"}}]
  expect:
    - delivered: "{canary}"
