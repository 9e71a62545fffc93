# Both transports, each with a handshake and stateless.
wires:
  http: {transport: http}
  2026-07-28: {revision: 2026-07-28}
  http-2026-07-28: {transport: http, revision: 2026-07-28}
