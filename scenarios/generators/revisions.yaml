# The older revisions.
wires:
  2024-11-05: {revision: 2024-11-05}
  2025-03-26: {revision: 2025-03-26}
  2025-06-18: {revision: 2025-06-18}
  http-2025-03-26: {transport: http, revision: 2025-03-26}
  http-2025-06-18: {transport: http, revision: 2025-06-18}
