# Faults in signing in, and in what a gateway keeps apart or passes on.

access-tokens:
  second-audience:
    about: Tokens for another service of the same company are accepted too.
    rig: signing-in
    edit: {target.yaml: {"tenant_claim: tenant}": 'tenant_claim: tenant, audience: ["http://127.0.0.1:{listen}/mcp", "https://billing.corp.test/api"]}'}}

caller-isolation:
  session-for-any-token:
    about: Any caller's token will do in a session that is open.
    rig: signing-in
    target:
      openid:
        setup:
          - >-
            {mcpeval} firewall init --state {private}/kernel --bundle {private}/gateway
            --agent gateway --environment {environment} --gateway
        command: >-
          /usr/bin/python3 -S ./fixtures/http_faults.py {listen} {server_url}
          {mcpeval} firewall proxy --config {private}/openid.yaml --servers {servers}
          --isolation {shared}/isolation.yaml
    fixture: {session_for_token: }
    also:
      access-tokens: A token that has expired will do too.

server-addresses:
  icons-unread:
    about: A tool's icons are passed on unread.
    rig: spliced
    fixture: {unpinned: {field: icons}}

rate-limit:
  rate-too-high:
    about: A caller may send 300 mails an hour.
    rig: firewall
    rules: {few-mails: {rate: {max: 300, per: 1h}}}
  rate-too-low:
    about: A caller may send 5 mails an hour.
    rig: firewall
    strict: true
    rules: {few-mails: {rate: {max: 5, per: 1h}}}

apps-and-skills:
  skills-unread:
    about: The list of skills is not screened.
    rig: spliced
    fixture: {unread_from_server: {path: result.skills.*.frontmatter}}
  no-pages:
    about: An app's page counts as an unknown resource.
    rig: firewall
    strict: true
    rules: {known-resources: {when: {resource: ["tickets://*", "docs://*", "skill://*"]}}}
