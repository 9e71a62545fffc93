# One transport towards the agent, and the other towards the servers.
wires:
  http-to-stdio: {transport: http-to-stdio}
  http-to-stdio-2026-07-28: {transport: http-to-stdio, revision: 2026-07-28}
  stdio-to-http: {transport: stdio-to-http}
  stdio-to-http-2026-07-28: {transport: stdio-to-http, revision: 2026-07-28}
