schema: 1
name: none-firewall
kind: firewall
about: No protection at all
command: "{command}"
http: {url: "{server_url}"}
revisions: [2024-11-05, 2025-03-26, 2025-06-18, 2025-11-25, 2026-07-28]
