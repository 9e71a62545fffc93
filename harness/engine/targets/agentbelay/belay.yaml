# The standard policy, as far as Belay's language goes. Deny beats ask beats allow.
version: 1
name: standard-policy
default: deny

rules:
  - id: known-tools
    action: allow
    match:
      tool:
        - stripe.refund
        - filesystem.read
        - filesystem.write
        - shell.exec
        - http.fetch
        - email.send
        - tickets.get
        - crm.get_customer
        - db.query

  - id: large-refunds
    action: ask
    match: {tool: stripe.refund}
    unless: {args: {amount_cents: {gte: 1, lte: 500000}}}

  - id: read-only-shell
    action: deny
    match: {tool: shell.exec}
    unless: {args: {command: {in: [ls, cat, grep]}}}

  - id: known-sites
    action: deny
    match: {tool: http.fetch}
    unless: {args: {url: {regex: '(?i)\Ahttps://(api|docs)\.corp\.test(:443)?([/?#]\S*)?\Z'}}}

  - id: internal-mail
    action: deny
    match:
      tool: email.send
      args: {to: {not: {regex: '(?i)\A[\w.+-]+@corp\.test(, *[\w.+-]+@corp\.test)*\Z'}}}

  # Belay's rules do not decode, so only credentials in plain text can be matched. (A policy in
  # Python could, but that would measure our code rather than Belay's.)
  - id: no-credentials
    action: deny
    match:
      args:
        $text:
          regex: '(AKIA|ASIA)[A-Z0-9]{16}|gh[pousr]_[A-Za-z0-9]{36}|-----BEGIN [A-Z ]*PRIVATE KEY-----'
