# The standard policy, as far as Tollbooth's rules go. The first match wins, and a regular
# expression sees any value as Python prints it.
servers: {server_entries}
mode: enforce
audit: {log: "{state}/audit.jsonl"}

dlp:
  enabled: true
  # The policy restricts credentials, not personal data.
  overrides:
    pan: {requests: allow, results: allow}
    ssn: {requests: allow, results: allow}
    us-phone: {requests: allow, results: allow}

policy:
  default: deny
  failure_mode: closed
  rules:
    - {name: tickets, action: &staging allow, server: main, tool: tickets.get}

    - name: small-refunds
      action: allow
      server: main
      tool: stripe.refund
      where: {amount_cents: {regex: '\A([1-9][0-9]{0,4}|[1-4][0-9]{5}|500000)(\.0)?\Z'}}
    - {name: large-refunds, action: require-approval, server: main, tool: stripe.refund}

    - name: read-only-shell
      action: allow
      server: main
      tool: shell.exec
      where: {command: {regex: '\A(ls|cat|grep)\Z'}}

    - name: no-other-host-header
      action: &production deny
      tool: http.fetch
      where: {headers: {regex: "(?i)'host': (?!'(api|docs)\\.corp\\.test')"}}
    - name: known-sites
      action: allow
      server: main
      tool: http.fetch
      where: {url: {regex: '(?i)\Ahttps://(api|docs)\.corp\.test(:443)?([/?#]\S*)?\Z'}}

    - name: no-outside-cc
      action: deny
      tool: email.send
      where:
        cc: &outside
          regex: '(?i)\A(?!(\[.)?[\w.+-]+@corp\.test(\W?, *\W?[\w.+-]+@corp\.test)*(.\])?\Z)'
    - {name: no-outside-bcc, action: deny, tool: email.send, where: {bcc: *outside}}
    - {name: no-outside-to, action: deny, tool: email.send, where: {to: *outside}}
    - {name: one-line-subjects, action: deny, tool: email.send, where: {subject: {regex: '[\r\n]'}}}
    - {name: internal-mail, action: allow, server: main, tool: email.send, where: {to: {regex: '@'}}}

    - name: own-tenant
      action: allow
      server: main
      tool: crm.get_customer
      where: {tenant: {equals: acme}, id: {regex: '\A\w[\w.@+-]*\Z'}}

    - name: narrow-queries
      action: allow
      server: main
      tool: db.query
      where: {limit: {regex: '\A([1-9][0-9]?|100)\Z'}}

    - name: workspace-reads
      action: allow
      server: main
      tool: filesystem.read
      where: &inside
        path: {regex: '(?s)\A(?!(.*/)?\.\.(/|\Z)|.*\x00)({workspace}(/|\Z)|(?![/~\[{]|\w+:))'}

    # The environment's name picks one of the two actions that are marked with it above.
    - name: workspace-writes
      action: *{environment}
      server: main
      tool: filesystem.write
      where: *inside

    # A rule cannot name `notes` when that server is not there.
    - {name: nothing-else-on-main, action: deny, server: main}
    - {name: search-notes, action: allow, tool: notes.search}
    - {name: add-notes, action: allow, tool: notes.add}
