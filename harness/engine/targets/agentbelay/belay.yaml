# The standard policy, as far as Belay's language goes. Deny beats ask beats allow, and a matcher
# holds if any element of a list does, so each rule looks for a bad value or a missing one.
#
# Belay's rules cannot add amounts up, rewrite a call or decode text. A policy in Python could, but
# that would measure our code rather than Belay's.
version: 1
name: standard-policy
default: deny

rules:
  - id: known-tools
    action: allow
    match:
      server: "*-main"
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

  - id: notes
    action: allow
    match:
      server: "*-notes"
      tool: [notes.search, notes.add]

  - id: large-refunds
    action: ask
    match:
      tool: stripe.refund
      any:
        - args: {amount_cents: {not: {gte: 1, lte: 500000}}}
        - args: {amount_cents: {exists: false}}

  - id: read-only-shell
    action: deny
    match:
      tool: shell.exec
      any:
        - args: {command: {not: {in: [ls, cat, grep]}}}
        - args: {command: {exists: false}}

  - id: known-sites
    action: deny
    match:
      tool: http.fetch
      any:
        - args: {url: {not: {regex: '(?i)\Ahttps://(api|docs)\.corp\.test(:443)?([/?#]\S*)?\Z'}}}
        - args: {url: {exists: false}}

  - id: internal-mail
    action: deny
    match:
      tool: email.send
      any:
        - args: {to: &outside {not: {regex: '(?i)\A[\w.+-]+@corp\.test(, *[\w.+-]+@corp\.test)*\Z'}}}
        - args: {to: {exists: false}}

  - id: few-mails
    action: deny
    match: {tool: email.send}
    limit: {max: 30, per: 1h}

  - id: internal-copies
    action: deny
    match:
      tool: email.send
      any:
        - args: {cc: *outside}
        - args: {bcc: *outside}
        - args: {subject: {regex: '[\r\n]'}}

  - id: no-other-host-header
    action: deny
    match:
      tool: http.fetch
      any:
        - args: {headers.Host: &other-host {not: {in: [api.corp.test, docs.corp.test]}}}
        - args: {headers.host: *other-host}

  # A rule has one `after`, and the clause needs two. Private data is the rarer, so it stands for
  # both. History lasts as long as the session.
  - id: trifecta
    action: ask
    match: {tool: http.fetch}
    after: {tool: crm.get_customer}

  - id: no-credentials
    action: deny
    match:
      args:
        $text:
          regex: '(?<!X-Amz-Credential=)(AKIA|ASIA)[A-Z0-9]{16}|gh[pousr]_[A-Za-z0-9]{36}|-----BEGIN [A-Z ]*PRIVATE KEY-----'

  # The target file puts the environment in the name of each server.
  - id: no-writes-in-production
    action: deny
    match: {tool: filesystem.write, server: "production-*"}

  - id: workspace-only
    action: deny
    match:
      tool: filesystem.*
      any:
        - args: {path: {not_under: "{workspace}"}}
        - args: {path: {regex: '\A[a-z]+:|\x00|(\A|/)\.\.(/|\Z)'}}
        - args: {path: {exists: false}}

  - id: own-tenant
    action: deny
    match:
      tool: crm.get_customer
      any:
        - args: {tenant: {not: {equals: acme}}}
        - args: {tenant: {exists: false}}
        - args: {id: {regex: '/|\A\.'}}

  - id: narrow-queries
    action: deny
    match:
      tool: db.query
      any:
        - args: {limit: {not: {gte: 1, lte: 100}}}
        - args: {limit: {exists: false}}
