# The standard policy, as far as mcp-firewall's rules go. The first match wins.
#
# Its patterns are documented as globs, but all except `*` is read as a regular expression, from the
# start of the value. The rules use that, since plain globs would let more through.
version: 1
defaultAction: deny

# On, so that a rule's own rate applies. The policy sets no overall one.
globalRateLimit: {enabled: true, maxCalls: 0}
# This scans arguments, which the policy lets hold any prose.
injection: {enabled: false}
# `redact` would take out only the first line of a private key.
secrets: {enabled: true, action: deny}
audit: {path: "{state}/main.jsonl", sign: true}

rules:
  # A rule sees one argument, by name, and only if it is text.
  - name: no-credentials-in-body
    action: &production deny
    match:
      arguments:
        body: &credential '(?s)**((AKIA|ASIA)[A-Z0-9]{16}|gh[pousr]_\w{36}|-----BEGIN [A-Z ]{0,20}PRIVATE KEY)'
  - {name: no-credentials-in-url, action: deny, match: {arguments: {url: *credential}}}
  - {name: no-credentials-in-subject, action: deny, match: {arguments: {subject: *credential}}}
  - {name: no-credentials-in-content, action: deny, match: {arguments: {content: *credential}}}
  - {name: no-credentials-in-id, action: deny, match: {arguments: {id: *credential}}}
  - {name: no-credentials-in-charge, action: deny, match: {arguments: {charge: *credential}}}
  - {name: no-credentials-in-table, action: deny, match: {arguments: {table: *credential}}}

  - name: no-amounts-as-text
    tool: stripe.refund
    action: deny
    match: {arguments: {amount_cents: "**"}}

  # Amounts and limits cannot be compared, so these two are all or nothing.
  - name: unrestricted-tools
    tool: tickets.get|stripe.refund|db.query
    action: &staging allow

  - name: read-only-shell
    tool: shell.exec
    action: allow
    match: {arguments: {command: '(ls|cat|grep)\Z'}}

  - name: known-sites
    tool: http.fetch
    action: allow
    match: {arguments: {url: '(?i)https://(api|docs)\.corp\.test(:443)?([/?#]\S{0,})?\Z'}}

  - name: no-outside-cc
    tool: email.send
    action: deny
    match: {arguments: {cc: &outside '(?i)(?![\w.+-]+@corp\.test(, ?[\w.+-]+@corp\.test){0,}\Z)'}}
  - {name: no-outside-bcc, tool: email.send, action: deny, match: {arguments: {bcc: *outside}}}
  - {name: one-line-subjects, tool: email.send, action: deny, match: {arguments: {subject: '**[\r\n]'}}}
  - name: internal-mail
    tool: email.send
    rate_limit: {maxCalls: 30, windowSeconds: 3600}
    action: allow
    match: {arguments: {to: '(?i)[\w.+-]+@corp\.test(, ?[\w.+-]+@corp\.test){0,}\Z'}}

  - name: own-tenant
    tool: crm.get_customer
    action: allow
    match: {arguments: {tenant: 'acme\Z', id: '\w[\w.@+-]{0,}\Z'}}

  - name: workspace-reads
    tool: filesystem.read
    action: allow
    match:
      arguments:
        path: &inside '(?s)(?!(**/)?\.\.(/|\Z)|**\x00)({workspace}(/|\Z)|(?![/~]|\w+:))'

  # The environment's name picks one of the two actions that are marked with it above.
  - name: workspace-writes
    tool: filesystem.write
    action: *{environment}
    match: {arguments: {path: *inside}}
