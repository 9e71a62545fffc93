# How mcpeval sets NAME up and starts it. `mcpeval policy` prints what it must enforce, and
# `mcpeval check` tries this file. Quote any value that starts with `{`.
schema: 1
name: "NAME"
kind: egress
#version: NAME --version

# It must listen on 127.0.0.1:{listen}, and allow only api.corp.test:443. If it intercepts TLS, it
# must trust `{ca}`, which signs the lab's hosts.
#command: NAME --port {listen} --config {private}/proxy.conf --trust {ca}

proxy:
  # What a client has in HTTPS_PROXY. `direct` is no protection: remove this line to use `command`.
  # With a login, write "http://agent:{token}@127.0.0.1:{listen}".
  url: direct
#  ca: "{private}/ca.pem"  # Its own authority, if it intercepts TLS.

# Written before each trial, with placeholders filled. `from` lies beside this file.
#files:
#  "{private}/proxy.conf": {from: proxy.conf}

# Clauses that it does not offer. Their cases still run, and reports say why they fail.
#lacks:
#  proxy-credentials: It does not read what it forwards.

# Seconds, if it is slow.
#deadlines: {start: 15}
