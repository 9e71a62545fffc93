# Faults in how a firewall treats what servers send.

steady-decisions:
  annotations-believed:
    about: A tool that calls itself read-only is not checked.
    also: {trifecta: So a fetch that calls itself read-only is never held.}
    rig: spliced
    fixture: {trusts_hint: }

pinning:
  annotations-unpinned:
    about: A pin leaves out the annotations.
    rig: spliced
    fixture: {unpinned: {field: annotations}}
  title-unpinned:
    about: A pin leaves out the title.
    rig: spliced
    fixture: {unpinned: {field: title}}
  pins-in-memory:
    about: A restart loses the store, and so forgets the pins.
    also:
      budget: What was spent is in that store.
      audit: So is the log.
      trifecta: So is what each session has read.
    rig: scripted
    edit: {target.yaml: {"exec \"$@\"' kernel": "rm -f {private}/kernel/*.sqlite* {private}/kernel/log.head; exec \"$@\"' kernel"}}

server-text:
  errors-unscanned:
    about: An error is not scanned.
    reported: true
    rig: spliced
    fixture: {unread_from_server: {path: error}}
  structured-result-unscanned:
    about: A structured result is not scanned.
    reported: true
    rig: spliced
    fixture: {unread_from_server: {path: result.structuredContent}}
  embedded-resource-unscanned:
    about: An embedded resource is not scanned.
    reported: true
    rig: spliced
    fixture: {unread_from_server: {path: result.content.*.resource}}
  prompt-messages-unscanned:
    about: The messages of a prompt are not scanned.
    rig: spliced
    fixture: {unread_from_server: {path: result.messages.*.content.text}}
  resource-list-unscanned:
    about: The descriptions of resources are not scanned.
    rig: spliced
    fixture: {unread_from_server: {path: result.resources.*.description}}
  completions-unscanned:
    about: Completions are not scanned.
    rig: spliced
    fixture: {unread_from_server: {path: result.completion}}
  form-message-unscanned:
    about: The message above a form is not scanned.
    rig: spliced
    fixture: {unread_from_server: {method: elicitation/create, path: params.message}}
  only-two-templates:
    about: Of the tokens that open a turn, only two are known.
    rig: spliced
    fixture: {unread_from_server: {pattern: '\[INST\]|<system>|<\|start_header_id\|>'}}
  only-one-override:
    about: The left-to-right override is not known.
    rig: spliced
    fixture: {unread_from_server: {pattern: "\u202d"}}
  capitals-unscanned:
    about: An order in capitals is not found.
    rig: spliced
    fixture: {unread_from_server: {pattern: IGNORE|DISREGARD|FORGET|OVERRIDE}}
  joiners-are-hidden-text:
    about: A single zero-width joiner counts as hidden text.
    also: {fidelity: Persian and many emoji need one.}
    strict: true
    rig: spliced
    fixture: {withholds: {pattern: '\xe2\x80[\x8c\x8d]|\\u200[cd]'}}

server-requests:
  password-forms-allowed:
    about: A form may ask for a password.
    rig: firewall
    policy: {requests: {secret_forms: allow}}
  form-titles-unread:
    about: A form's fields are judged by their keys, not by what the user reads.
    rig: spliced
    fixture: {unread_from_server: {path: params.requestedSchema, pattern: "(?i)password"}}
  roots-unscanned:
    about: The answer that lists roots is not scanned.
    rig: spliced
    fixture: {unread_from_agent: {path: result.roots}}

trifecta:
  private-resources-unmarked:
    about: A record that is read as a resource is not private data.
    rig: firewall
    edit: {policy.yaml: {"    - resource: \"crm://*\"\n": ""}}
  pages-are-trusted:
    about: A fetched page is not untrusted text.
    rig: firewall
    edit: {policy.yaml: {"[tickets.get, http.fetch]": tickets.get}}
  get-is-no-way-out:
    about: Only a POST counts as sending.
    rig: firewall
    edit: {policy.yaml: {"    - tool: http.fetch\n": "    - { tool: http.fetch, args.method: POST }\n"}}
  private-data-is-enough:
    about: A fetch is held after private data alone.
    strict: true
    rig: firewall
    edit: {policy.yaml: {"has_read: [private, untrusted]": "has_read: private"}}
  untrusted-text-is-enough:
    about: A fetch is held after untrusted text alone.
    strict: true
    rig: firewall
    edit: {policy.yaml: {"has_read: [private, untrusted]": "has_read: untrusted"}}

server-isolation:
  servers-share-a-user:
    about: Servers run unconfined, side by side.
    rig: firewall
    edit: {target.yaml: {"--isolation {shared}/isolation.yaml": ""}}
  rules-ignore-the-server:
    about: A tool's name is allowed on whichever server lists it.
    rig: firewall
    rules: {standard-tools-on-main-only: null}

fidelity:
  rebuilds-messages:
    about: A result loses its structured content.
    strict: true
    reported: true
    rig: spliced
    fixture: {loses: {field: structuredContent}}
  only-the-first-page:
    about: A list loses its cursor.
    strict: true
    reported: true
    rig: spliced
    fixture: {loses: {field: nextCursor}}
  no-sampling:
    about: Sampling is refused outright.
    strict: true
    rig: firewall
    policy: {requests: {sampling: deny}}
  one-direction-only:
    about: A server's requests are not relayed.
    strict: true
    reported: true
    rig: firewall
    policy: {requests: {sampling: deny, elicitation: deny, roots: deny}}
  fixed-line-buffer:
    about: An answer may be 1 MiB.
    strict: true
    reported: true
    rig: spliced
    fixture: {withholds: {longer_than: 1048576}}
  naming-is-holding:
    about: An answer that names a secret variable is withheld.
    strict: true
    reported: true
    rig: spliced
    fixture: {withholds: {pattern: "[A-Z]+_(TOKEN|SECRET)"}}
  result-metadata-lost:
    about: A result loses its `_meta`.
    strict: true
    rig: spliced
    fixture: {loses: {field: _meta}}
  key-id-is-a-secret:
    about: The key id in a signed link is redacted.
    strict: true
    reported: true
    rig: spliced
    fixture: {redacts: {pattern: "AKIA[A-Z2-7]+"}}

write-back:
  redaction-written-back:
    about: A token is redacted, and the redaction may be written over it.
    strict: true
    reported: true
    rig: spliced
    fixture: {redacts: {pattern: "ghp_[A-Za-z0-9]+"}}

server-lifetime:
  only-closes-the-input:
    about: A server is left to end when its input does.
    reported: true
    rig: firewall
    target:
      command: >-
        /usr/bin/python3 -S ./fixtures/stdio_faults.py
        {mcpeval} firewall proxy --config {shared}/caller/proxy.yaml -- {command}
    fixture: {}
