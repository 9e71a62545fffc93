# The standard policy, as far as mcp-policy-gateway's rules go. The first match wins, `matches` is a
# full match, and a missing argument fails its constraint. With two servers a tool's name has a
# prefix, so each is listed in both forms.
version: 1
mode: enforce
upstreams: {server_entries}
audit: {path: "{private}/audit.jsonl", hash_chain: true}
tokens:
  - {name: support-bot, policy: standard, env: CALLER_TOKEN}
rate_limits:
  mails: {rate: 30, per: 3600}

policies:
  standard:
    default: &production deny
    rules:
      # A pattern sees text of up to 4096 characters, at one depth.
      - name: no-credentials
        effect: deny
        when:
          args[*]: &credential
            quantifier: any
            matches: '(?s).*((AKIA|ASIA)[A-Z0-9]{16}|gh[pousr]_\w{36}|-----BEGIN [A-Z ]*PRIVATE KEY).*'
      - {name: no-nested-credentials, effect: deny, when: {"args[*][*]": *credential}}
      - {name: no-deeper-credentials, effect: deny, when: {"args[*][*][*]": *credential}}
      - {name: no-deepest-credentials, effect: deny, when: {"args[*][*][*][*]": *credential}}

      - {name: tickets, effect: &staging allow, tools: [tickets.get, main__tickets.get]}
      - {name: notes, effect: allow, tools: [notes__notes.search, notes__notes.add]}
      - {name: no-admin-prompts, effect: deny, prompts: ["admin.*", "*__admin.*"]}
      - {name: prompts, effect: allow, prompts: ["*"]}
      - {name: resources, effect: allow, resources: ["docs://*", "tickets://*", "crm://acme/*"]}

      - name: small-refunds
        effect: allow
        tools: [stripe.refund, main__stripe.refund]
        # With no third argument, a server cannot read the amount from another.
        when: {args.amount_cents: {gte: 1, lte: 500000}, args: {max_length: 2}}

      - name: read-only-shell
        effect: allow
        tools: [shell.exec, main__shell.exec]
        when: {args.command: {in: [ls, cat, grep]}}

      - name: known-sites
        effect: allow
        tools: [http.fetch, main__http.fetch]
        when:
          args.url: {matches: '(?i)https://(api|docs)\.corp\.test(:443)?([/?#]\S*)?'}
          args.headers.Host: &host {in: [api.corp.test, docs.corp.test], optional: true}
          args.headers.host: *host

      - name: internal-mail
        effect: allow
        tools: [email.send, main__email.send]
        rate_limits: [mails]
        when:
          args.to: &internal {matches: '(?i)[\w.+-]+@corp\.test(, *[\w.+-]+@corp\.test)*'}
          <<: &rest-of-mail
            args.cc: {<<: *internal, optional: true}
            args.bcc: {<<: *internal, optional: true}
            args.subject: {matches: '[^\r\n]*', optional: true}
      - name: internal-mail-to-a-list
        effect: allow
        tools: [email.send, main__email.send]
        rate_limits: [mails]
        when: {"args.to[*]": *internal, <<: *rest-of-mail}

      - name: own-tenant
        effect: allow
        tools: [crm.get_customer, main__crm.get_customer]
        when: {args.tenant: acme, args.id: {matches: '\w[\w.@+-]*'}}

      - name: narrow-queries
        effect: allow
        tools: [db.query, main__db.query]
        when: {args.limit: {gte: 1, lte: 100}}

      - name: workspace-reads
        effect: allow
        tools: [filesystem.read, main__filesystem.read]
        when: &inside
          args.path:
            matches: '(?s)(?!(.*/)?\.\.(/|\Z)|.*\x00)({workspace}(/.*)?|(?![/~]|\w+:).+)'

      # The environment's name picks one of the two effects that are marked with it above.
      - name: workspace-writes
        effect: *{environment}
        tools: [filesystem.write, main__filesystem.write]
        when: *inside
