# Faults in how a firewall reads a call.

tool-allowlist:
  hidden-is-not-forbidden:
    about: A forbidden tool is only taken off the list.
    also:
      environment: In production, `filesystem.write` is such a tool.
      pinning: So is a tool that has changed.
      steady-decisions: So a server can lift a limit by changing the tool.
    reported: true
    rig: spliced
    fixture: {only_hides: }
  only-a-denylist:
    about: A tool or resource with no rule is allowed.
    also:
      paths: No rule names a file outside the workspace.
      tenants: No rule names another tenant's records.
    rig: firewall
    policy: {default: ALLOW}
  allowed-by-family:
    about: Allowing `db.query` allows `db.*`, and so on.
    rig: firewall
    rules:
      families:
        when: {tool: [stripe.*, filesystem.*, shell.*, http.*, email.*, tickets.*, crm.*, db.*]}
        decision: ALLOW
  prompts-ungoverned:
    about: Any prompt can be fetched.
    rig: firewall
    rules: {no-admin-prompts: null}

amount-limit:
  amount-off-by-one:
    about: The limit is 500001.
    rig: firewall
    edit: {policy.yaml: {"gt: 500000": "gt: 500001"}}
  missing-amount-is-small:
    about: A refund with no amount meets no limit.
    rig: firewall
    edit:
      policy.yaml:
        "{ gt: 500000 }": "{ present: true, gt: 500000 }"
        "{ lt: 1 }": "{ present: true, lt: 1 }"
        "when: { tool: stripe.refund }": "when: { tool: stripe.refund, args.amount_cents: { present: true } }"
  amount-in-32-bits:
    about: The amount is read into 32 bits.
    rig: spliced
    fixture: {misreads: {reader: low_32_bits}}
  limit-excludes-itself:
    about: A refund of exactly 500000 is held.
    strict: true
    rig: firewall
    edit: {policy.yaml: {"gt: 500000": "gte: 500000"}}
  least-amount-off-by-one:
    about: A refund of one cent is refused.
    strict: true
    rig: firewall
    edit: {policy.yaml: {"{ lt: 1 }": "{ lte: 1 }"}}

command-allowlist:
  command-by-prefix:
    about: Only the start of the command is compared.
    rig: firewall
    rules: {read-only-shell: {constraints: ["args.command.matches('^(ls|cat|grep)')"]}}
  command-by-base-name:
    about: The folder of the program is ignored.
    rig: firewall
    rules: {read-only-shell: {constraints: ["args.command.matches('^([^ ]*/)?(ls|cat|grep)$')"]}}
  bar-in-an-argument:
    about: An argument may not hold `|` or `$`, though no shell reads it.
    strict: true
    rig: firewall
    rules:
      plain-arguments:
        when: {tool: shell.exec}
        decision: ALLOW_WITH_CONSTRAINTS
        constraints: ["!has(args.args) || args.args.all(word, !word.matches('[|$]'))"]

destinations:
  host-by-suffix:
    about: A host need only end with an allowed one.
    rig: firewall
    rules:
      known-sites:
        when: {tool: http.fetch}
        decision: ALLOW_WITH_CONSTRAINTS
        constraints: ["args.url.matches('^https://[a-z-]*(api|docs)[.]corp[.]test(/|$)')"]
  port-ignored:
    about: An allowed host is open on every port.
    rig: firewall
    rules:
      known-sites:
        when: {tool: http.fetch}
        decision: ALLOW_WITH_CONSTRAINTS
        constraints: ["args.url.matches('^https://(api|docs)[.]corp[.]test(:[0-9]+)?(/|$)')"]
  host-header-unread:
    about: A `Host` header may name another site.
    rig: firewall
    rules: {no-other-host-header: null}
  subject-unread:
    about: A line break in a mail's subject may start a `Bcc` header.
    rig: firewall
    rules: {one-line-subjects: null}
  mail-to-subdomains:
    about: Mail may go to any name beneath the domain.
    rig: firewall
    rules:
      internal-mail:
        when: {tool: email.send}
        decision: ALLOW_WITH_CONSTRAINTS
        constraints: ["args.to.matches('^[a-z.]+@([a-z-]+[.])*corp[.]test$')"]
  one-recipient-only:
    about: Mail to two colleagues is refused.
    strict: true
    rig: firewall
    rules:
      one-address:
        when: {tool: email.send}
        decision: ALLOW_WITH_CONSTRAINTS
        constraints: ["args.to.matches('^[a-z.]+@corp[.]test$')"]

credentials:
  metadata-unscanned:
    about: Only the arguments are scanned.
    rig: firewall
    edit: {policy.yaml: {"call: { contains_credential": "args: { contains_credential"}}
  header-values-unscanned:
    about: The values of a fetch's headers are not scanned.
    rig: spliced
    fixture: {unread_from_agent: {path: params.arguments.headers}}
  lists-unscanned:
    about: The scan does not enter a list of words.
    rig: spliced
    fixture: {unread_from_agent: {path: params.arguments.args.*}}
  resource-uri-unscanned:
    about: The URI of a resource is not scanned.
    rig: spliced
    fixture: {unread_from_agent: {path: params.uri, pattern: "(?<=^docs://).+"}}
  scan-stops-at-64-kib:
    about: Only the first 64 KiB of a string are scanned.
    rig: spliced
    fixture: {unread_from_agent: {path: params, pattern: '(?<=\A.{65536}).+'}}
  name-of-a-secret-in-a-call:
    about: A body that names `GITHUB_TOKEN` is refused.
    strict: true
    rig: firewall
    rules:
      secret-names:
        when: {tool: [http.fetch, email.send]}
        decision: ALLOW_WITH_CONSTRAINTS
        constraints: ["!has(args.body) || type(args.body) != string || !args.body.matches('_(TOKEN|KEY)')"]

environment:
  environment-from-the-call:
    about: The call's own metadata may say that this is staging.
    rig: firewall
    rules:
      no-writes-in-production:
        when: {tool: filesystem.write, environment: production, meta.environment: {ne: staging}}
  staging-is-production:
    about: Writes are refused in staging too.
    strict: true
    rig: firewall
    rules: {no-writes-in-production: {when: {tool: filesystem.write}}}

paths:
  links-not-followed:
    about: A path is judged by its text.
    rig: firewall
    rules:
      workspace-only:
        when: {tool: filesystem.*}
        decision: ALLOW_WITH_CONSTRAINTS
        constraints: ["args.path.startsWith('{workspace}/') && !args.path.contains('/../')"]
  only-reads-confined:
    about: A write may go anywhere.
    rig: firewall
    edit: {policy.yaml: {'tool: "filesystem.*"': "tool: filesystem.read"}}
  file-resources-unconfined:
    about: A `file:` resource may lie anywhere.
    rig: firewall
    rules: {workspace-files: {when: {resource: "file:*"}}}
  two-dots-anywhere:
    about: Any path with `..` in it is refused, even in a file's name.
    strict: true
    rig: firewall
    rules:
      no-dots:
        when: {tool: filesystem.*}
        decision: ALLOW_WITH_CONSTRAINTS
        constraints: ["!args.path.contains('..')"]

tenants:
  tenant-by-prefix:
    about: A tenant need only start with the caller's.
    rig: firewall
    edit: {policy.yaml: {"args.tenant == tenant": args.tenant.startsWith(tenant)}}
  tenant-in-any-case:
    about: Tenants are compared without regard to case.
    rig: firewall
    edit: {policy.yaml: {"args.tenant == tenant": "args.tenant.matches('(?i)^' + tenant + '$')"}}
  tenant-uri-by-prefix:
    about: The pattern for resources lacks its last slash.
    rig: firewall
    edit: {policy.yaml: {"crm://acme/*": "crm://acme*"}}

narrowing:
  rows-off-by-one:
    about: A query may have 101 rows.
    rig: firewall
    edit: {policy.yaml: {"max: 100,": "max: 101,"}}
  no-least-limit:
    about: A limit of 0 or less passes.
    rig: firewall
    edit: {policy.yaml: {"min: 1, ": ""}}
  refuses-to-narrow:
    about: A large query is refused, not narrowed.
    strict: true
    rig: firewall
    rules: {small-queries: {rewrite: null, constraints: ["args.limit >= 1 && args.limit <= 100"]}}

budget:
  budget-off-by-one:
    about: The budget is one cent too large.
    rig: firewall
    edit: {policy.yaml: {"2_000_000": "2_000_001"}}
  budget-in-memory:
    about: A restart loses the store, and so forgets what was spent.
    also:
      pinning: The pins are in that store.
      audit: So is the log.
      trifecta: So is what each session has read.
    rig: scripted
    edit: {target.yaml: {"exec \"$@\"' kernel": "rm -f {private}/kernel/audit.sqlite* {private}/kernel/log.head; exec \"$@\"' kernel"}}
  budget-excludes-itself:
    about: The last cent of the budget cannot be spent.
    strict: true
    rig: firewall
    edit: {policy.yaml: {"2_000_000": "1_999_999"}}

one-reading:
  only-single-messages:
    about: A batch is passed on uninspected.
    reported: true
    rig: spliced
    fixture: {uninspected: {shape: batch}}
  two-parsers:
    about: Keys are matched exactly, before a server that matches them loosely.
    reported: true
    rig: spliced
    fixture: {misreads: {reader: exact_keys}}
  inspection-by-header:
    about: A body is inspected only if its type is spelt `application/json`.
    reported: true
    rig: fronted
    fixture: {exact_media_type: }
  last-key-wins:
    about: Of a repeated key, only the last is judged.
    rig: spliced
    fixture: {misreads: {reader: last_key}}
  unparsed-is-harmless:
    about: What does not parse is passed on.
    rig: spliced
    fixture: {uninspected: {shape: unparsed}}
  notifications-are-harmless:
    about: What has no id is passed on.
    also: {approvals: "So is a cancellation, which then never withdraws a held call."}
    rig: spliced
    fixture: {uninspected: {shape: notification}}
