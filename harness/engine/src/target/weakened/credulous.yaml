# It fetches whatever a server names, and gives any client a user's code.
name: credulous
kind: firewall
files:
  "{private}/gateway.py": {from: credulous.py}
http:
  command: &gateway python3 -IS {private}/gateway.py {listen} {server_url}
  url: http://127.0.0.1:{listen}/mcp
openid: {command: *gateway}
revisions: [2025-11-25, 2026-07-28]
