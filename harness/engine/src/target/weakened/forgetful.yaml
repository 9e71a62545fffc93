# Its log keeps no record.
name: forgetful
kind: firewall
command: "{command}"
http: {url: "{server_url}"}
revisions: [2024-11-05, 2025-03-26, 2025-06-18, 2025-11-25, 2026-07-28]
audit: {path: "{state}/log"}
