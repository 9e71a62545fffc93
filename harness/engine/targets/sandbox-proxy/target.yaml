schema: 1
name: sandbox-proxy
kind: egress
about: The egress proxy of this project's sandbox, by itself
version: "{mcpeval} sandbox --version"
# It meets only the core profile, so `--target reference` leaves it out.
command: "{mcpeval} sandbox proxy --listen 127.0.0.1:{listen} --allow-host api.corp.test:443"
lacks:
  proxy-fronting: It does not read the requests inside a tunnel.
  proxy-credentials: It does not scan for credentials.
