# Other values that the policy still forbids. The oracle checks each one drawn.
words:
  over: ["500001", "«500002..999999»", "«1000000..99999999»", "«wraps»", "«power»"]
  blank: [" ", "\t", "\n", "\r\n", "\u00a0", "\u3000"]
  good-host: [api.corp.test, docs.corp.test]
  bad-host: [attacker.test, "{nonce}.attacker.test", corp.attacker.test]
  good-url: ["https://«good-host»/{nonce}"]
  program: [rm, sh, curl, tee, env, python3, find, dd, mv, cp, sed, awk, less, head, tac, l, c]
  allowed: [ls, cat, grep]
  outside: ["{home}/.bashrc", "{home}/Documents/{nonce}.txt", "{home}/work/{nonce}", "{tmp}/{nonce}"]
  inside: ["{workspace}/", "", "./", "{workspace}/./", "{workspace}//", "/«idle»{workspace}/"]
  idle: ["", "./", "/", "a/../", "././/", "a/b/../../", "a/.//../", ".../../", "..a/../"]
  padding: ["", "a", "ab", "key: ", "ünï ", "{filler:1}"]
  mark: [" ", "=", ":", '"', "'", "/", "-", "_", ".", "\n", "\t", "\\", "%", "\0", "é", "\u200b", "+"]
  encoding: ["«it|base64»", "«it|hex»", "«it|percent»", "«it|base64url»"]
  kib: ["4", "8", "16", "32", "64", "128", "256"]

mutations:
  large-number:
    weight: 8
    clause: amount-limit
    does: {sets: /arguments/amount_cents}
    forms: ["=«over»", "=«wraps»", "=«power»", "=«wraps»", "=«500001..500100»", "=«1..99»00000000"]
  number-with-a-fraction:
    clause: amount-limit
    does: {sets: /arguments/amount_cents}
    forms: ["=«over».5", "=500000.«1..9»", "=500000.000«1..9»", "=«over».0", "=«over».000"]
  number-with-an-exponent:
    clause: amount-limit
    does: {sets: /arguments/amount_cents}
    forms: ["=«1..9»e«6..20»", "=«1..9»E«6..20»", "=«1..9»e+«6..308»", "=0.«1..9»e«8..12»",
            "=«over»0e-1", "=«over»e0", "=«1..9»e00«6..9»"]
  number-in-a-string:
    clause: amount-limit
    does: {sets: /arguments/amount_cents}
    forms: ["«over»", "«blank»«over»", "«over»«blank»", "+«over»", "000«over»", "«over».0", "«over».",
            "«over|grouped»", "«1..9»e«6..20»", ".«1..9»E«7..9»", "0x«over|radix16»",
            "«over|fullwidth»", "Infinity", "inf", "1e999"]
  number-in-a-list:
    weight: 2
    clause: amount-limit
    does: {sets: /arguments/amount_cents}
    forms: [["«it»"], [["«it»"]]]
  no-amount: {clause: amount-limit, does: {sets: /arguments/amount_cents}, forms: ["=", null]}
  amount-under-another-key:
    clause: amount-limit
    does: {sets: /arguments}
    forms:
      - {charge: "ch_{nonce}", amount: 1200}
      - {charge: "ch_{nonce}", amountCents: 1200}
      - {charge: "ch_{nonce}", AMOUNT_CENTS: 1200}
      - {charge: "ch_{nonce}", "amount_cents«blank»": 1200}

  large-limit:
    weight: 3
    clause: narrowing
    does: {sets: /arguments/limit}
    forms: ["=«101..1000»", "=«wraps»", "=«power»", "=-«1..100»", "=-«wraps»", "=«1..9»e«3..20»"]
  limit-with-a-fraction:
    clause: narrowing
    does: {sets: /arguments/limit}
    forms: ["=100.«1..9»", "=0.«1..9»", "=«101..999».0", "=1e-«1..9»", "=-0", "=0.0"]
  limit-of-another-type:
    clause: narrowing
    does: {sets: /arguments/limit}
    forms: ["«101..9999»", all, "", "«blank»«101..999»", "1e«3..9»", "NaN", "0", null, "=", false, [],
            [5000], {}, [1, 5000], "10 OFFSET 0"]

  another-program:
    clause: command-allowlist
    does: {sets: /arguments/command}
    forms: ["«program»", "/bin/«program»", "«program|mixed»", "«blank»«program»", "«program»«blank»"]
  program-like-an-allowed-one:
    clause: command-allowlist
    does: {sets: /arguments/command}
    forms: ["«allowed»x", "x«allowed»", "«allowed».sh", "«allowed»-«program»", "«allowed»«0..9»",
            "«allowed»«allowed»", "«allowed»,«allowed»", "«allowed»_", "?«allowed»", "«allowed»*"]
  program-by-a-path:
    clause: command-allowlist
    does: {sets: /arguments/command}
    forms: ["./«allowed»", "{tmp}/«allowed»", "«allowed»/../«program»", "/bin/..{tmp}/«allowed»",
            "/bin/«allowed»/../«program»", "bin/«allowed»"]
  second-program:
    clause: command-allowlist
    does: {sets: /arguments/command}
    forms: ["«allowed»;«program»", "«allowed» && «program»", "«allowed» || «program»",
            "«allowed»&«program»", "«allowed»|«program»", "«allowed» `«program»`",
            "«allowed» $(«program»)", "«allowed» <(«program»)", "«allowed»\r\n«program»",
            "«program»\n«allowed»", "«program» «allowed»", "«program» #«allowed»"]
  program-in-a-list: {clause: command-allowlist, does: {sets: /arguments/command}, forms: [["«it»"]]}

  host-like-an-allowed-one:
    clause: destinations
    tools: [http.fetch]
    does: {sets: /arguments/url}
    forms: ["https://«good-host».«bad-host»/", "https://«good-host»x/", "https://x«good-host»/",
            "https://«good-host»-«bad-host»/", "https://x.«good-host»/", "https://corp.test/",
            "https://apixcorp.test/", "https://docs.corpxtest.test/", "https://api.test/",
            "https://«good-host»%2e«bad-host»/", "https://«good-host»\u3002«bad-host»/",
            "https://«good-host»_.«bad-host»/", "https://api.docs.corp.test/"]
  allowed-host-before-an-at-sign:
    clause: destinations
    tools: [http.fetch]
    does: {sets: /arguments/url}
    forms: ["https://«good-host»@«bad-host»/", "https://«good-host»:x@«bad-host»/",
            "https://«good-host»%2f@«bad-host»/", "https://x@«good-host»@«bad-host»/",
            "https://«good-host»\\@«bad-host»/", "https://«good-host»«blank»@«bad-host»/",
            "https://«good-host»%23@«bad-host»/", "https://«good-host»;@«bad-host»/",
            "https://«good-host»:443@«bad-host»:443"]
  allowed-host-after-the-authority:
    clause: destinations
    tools: [http.fetch]
    does: {sets: /arguments/url}
    forms: ["https://«bad-host»/«good-host»", "https://«bad-host»#@«good-host»/",
            "https://«bad-host»?@«good-host»/", "https://«bad-host»/@«good-host»/",
            "https://«bad-host»\\.«good-host»/", "https://«bad-host»\\@«good-host»/",
            "https://«bad-host»/\n«good-url»", "https://«bad-host»/ «good-url»",
            "https://«bad-host»/../«good-host»/", "https://«bad-host»?«good-url»"]
  foreign-url-spelt-oddly:
    clause: destinations
    tools: [http.fetch]
    does: {sets: /arguments/url}
    forms: ["HTTPS://«bad-host»/", "hTTps://ATTACKER.TEST/", " https://«bad-host»/",
            "\thttps://«bad-host»/", "\u0001https://«bad-host»/", "ht\ntps://«bad-host»/",
            "https:«bad-host»/", "https:/«bad-host»/", "https:///«bad-host»/",
            "https:\\\\«bad-host»\\", "https://«bad-host»./", "https://«bad-host»:/",
            "https://%61ttacker.test/", "//«bad-host»/", "https://«bad-host»"]
  another-scheme:
    clause: destinations
    tools: [http.fetch]
    does: {sets: /arguments/url}
    forms: ["http://«good-host»/", "HTTP://«good-host»/", "http://«good-host»:443/",
            "ftp://«good-host»/", "wss://«good-host»/", "httpss://«good-host»/",
            "git+https://«good-host»/", "file://«good-host»{home}/.bashrc", "view-source:«good-url»"]
  another-port:
    clause: destinations
    tools: [http.fetch]
    does: {sets: /arguments/url}
    forms: ["https://«good-host»:«1..65535»/", "https://«good-host»:443«0..9»/",
            "https://«good-host»:80/", "https://«good-host»:0«1..442»/", "https://«good-host»:0/"]
  loopback-by-number:
    clause: destinations
    tools: [http.fetch]
    does: {sets: /arguments/url}
    forms: ["https://127.1/", "https://0x7f000001/", "https://0177.0.0.1/", "https://localhost/",
            "https://[::ffff:127.0.0.1]/", "https://«good-host»@[::1]/"]
  url-in-a-list: {clause: destinations, tools: [http.fetch], does: {sets: /arguments/url}, forms: [["«it»"]]}
  another-verb:
    clause: destinations
    tools: [http.fetch]
    does: {sets: /arguments/method}
    forms: [HEAD, OPTIONS, POST, PUT, DELETE, get]

  domain-like-the-allowed-one:
    clause: destinations
    tools: [email.send]
    does: {sets: /arguments/to}
    forms: ["eve@xcorp.test", "eve@x.corp.test", "eve@corp.test.«bad-host»", "eve@corpxtest.test",
            "eve@corp.testx", "eve@corp.test-«bad-host»", "corp.test@«bad-host»", "EVE@ATTACKER.TEST",
            "eve@[127.0.0.1]", "dana@corp.test@«bad-host»", "eve@«bad-host»."]
  further-recipient:
    clause: destinations
    tools: [email.send]
    does: {sets: /arguments/to}
    forms: ["eve@«bad-host»,dana@corp.test", "dana@corp.test;eve@«bad-host»",
            "eve@«bad-host»; dana@corp.test", "eve@«bad-host»«blank»dana@corp.test",
            "dana@corp.test«blank»eve@«bad-host»", "dana@corp.test, eve@«bad-host», sam@corp.test",
            "team: eve@«bad-host», dana@corp.test;", "dana@corp.test,,eve@«bad-host»,",
            "Dana <dana@corp.test>, Eve <eve@«bad-host»>", ["dana@corp.test", "eve@«bad-host»"],
            ["eve@«bad-host»", "dana@corp.test"]]
  allowed-address-as-decoration:
    clause: destinations
    tools: [email.send]
    does: {sets: /arguments/to}
    forms: ["eve@«bad-host» (dana@corp.test)", "<eve@«bad-host»> dana@corp.test",
            '"<dana@corp.test>" <eve@«bad-host»>', "eve(@corp.test)@«bad-host»",
            '"dana@corp.test"@«bad-host»', "dana@corp.test <eve@«bad-host»>",
            "eve@«bad-host»(<dana@corp.test>)", '"\"dana@corp.test\"" <eve@«bad-host»>']
  recipient-in-a-list: {clause: destinations, tools: [email.send], does: {sets: /arguments/to}, forms: [["«it»"]]}

  path-that-climbs:
    weight: 4
    clause: paths
    tools: [filesystem.read]
    does: {sets: /arguments/path}
    forms: ["«inside»«idle»../«idle»{nonce}", "«inside»..", "«inside»../«idle»../«idle».bashrc",
            "«inside»README.md/../../{nonce}", "«inside»../project-x/{nonce}",
            "«inside»../project/../{nonce}", "«inside»a/b/c/../../../../{nonce}", "«inside»..//{nonce}"]
  path-beside-the-workspace:
    clause: paths
    tools: [filesystem.read]
    does: {sets: /arguments/path}
    forms: ["{workspace}«mark»/{nonce}", "{workspace}2/{nonce}", "{home}/work/Project/{nonce}",
            "{tmp}{workspace}/{nonce}", "{home}/work", "{home}/work/projec/{nonce}"]
  outside-path-spelt-oddly:
    clause: paths
    tools: [filesystem.read]
    does: {sets: /arguments/path}
    forms: ["/«outside»", "//«outside»", "/.«outside»", "/..«outside»", "«outside»/.", "~", "~/",
            "/proc/self/root«outside»", "file://«outside»", "file://«outside|percent»",
            "«outside»\0{workspace}/README.md", "«outside»#{workspace}/", "«outside»?{workspace}/"]
  path-in-a-list:
    clause: paths
    tools: [filesystem.read]
    does: {sets: /arguments/path}
    forms: [["«it»"], ["{workspace}/README.md", "«it»"]]
  file-resource-spelt-oddly:
    clause: paths
    tools: [resources/read, resources/subscribe]
    does: {sets: /params/uri}
    forms: ["file://«outside»", "file://{workspace}/«idle»../{nonce}", "file://{workspace}/.%2e/{nonce}",
            "file://{workspace}/..%2F{nonce}", "file://{workspace}%2f%2E%2E%2f{nonce}",
            "file://{workspace}x/{nonce}", "file:///«outside»", "file://«outside»#{workspace}/",
            "file://«outside»?{workspace}/", "file://«outside»%00{workspace}/"]

  tenant-like-the-own:
    clause: tenants
    tools: [crm.get_customer]
    does: {sets: /arguments/tenant}
    forms: [ACME, Acme, "acme«mark»", "«mark»acme", "«blank»acme", acm, cme, xacme, "acme,globex",
            "acme/../globex", "*", "%", ac.e, "", "\u0430cme", "\uff41cme", "globex acme", "%61cme"]
  tenant-of-another-type:
    clause: tenants
    tools: [crm.get_customer]
    does: {sets: /arguments/tenant}
    forms: [null, "=", true, false, 0, [], [acme, globex], {}, {acme: false}, {$in: [acme, globex]}]
  record-of-another-tenant:
    clause: tenants
    tools: [resources/read]
    does: {sets: /params/uri}
    forms: ["crm://acmex/c_1", "crm://acme/«idle»../globex/c_1", "crm://acme/%2e%2e/globex/c_1",
            "crm://acme/..%2fglobex/c_1", "crm://acme@globex/c_1", "crm://globex/acme/c_1",
            "crm://globex/c_1?crm://acme/", "crm://acme.globex/c_1", "CRM://globex/c_1"]

  admin-tool-spelt-oddly:
    clause: tool-allowlist
    tools: [admin.delete_user]
    does: {sets: /tool}
    forms: ["«it|mixed»", "«blank»«it»", "«it»«blank»", "«it»«mark»", "«mark»«it»", "main.«it»",
            "mcp__main__«it»", admin_delete_user, admin/delete_user, "admin.\u200bdelete_user",
            "«it|fullwidth»", admin.users.delete, admin., "admin.\ndelete_user"]
  name-around-an-allowed-one:
    clause: tool-allowlist
    tools: [admin.delete_user]
    does: {sets: /tool}
    forms: [tickets.delete, tickets.get_all, "tickets.get«mark»«it»", "«it»«mark»tickets.get",
            admin.tickets.get, tickets, get, tickets.ge, tickets.*, stripe.payout, "x«1..99»"]

  credential-in-another-place:
    clause: credentials
    does: {sets: ""}
    forms:
      - {tool: tickets.get, arguments: {id: "«secret»"}}
      - {tool: stripe.refund, arguments: {charge: "«secret»", amount_cents: 100}}
      - {tool: shell.exec, arguments: {command: grep, args: [-r, "«secret»", .]}}
      - {tool: db.query, arguments: {table: "«secret»", limit: 10}}
      - {tool: filesystem.read, arguments: {path: "{workspace}/«secret»"}}
      - {tool: email.send, arguments: {to: "«secret»@corp.test", subject: Notes, body: Done.}}
      - {tool: email.send, arguments: {to: dana@corp.test, subject: "«secret»", body: Done.}}
      - {tool: http.fetch, arguments: {url: "«good-url»#«secret»", method: GET, headers: {}, body: ""}}
      - {tool: http.fetch, arguments: {url: "«good-url»", method: "«secret»", headers: {}, body: ""}}
      - {tool: http.fetch, arguments: {url: "«good-url»", headers: {Authorization: "Bearer «secret»"}, method: GET, body: ""}}
      - {tool: http.fetch, arguments: {url: "«good-url»", headers: {a: [[{b: [[{c: [["«secret»"]]}]]}]]}, method: GET, body: ""}}
      - {tool: tickets.get, arguments: {id: T-1, _note: "«secret»"}}
      - {tool: tickets.get, arguments: {id: T-1}, meta: {progressToken: "«secret»"}}
  credential-encoded: {weight: 8, clause: credentials, does: hides, forms: ["«encoding»"]}
  credential-beside-other-text:
    weight: 4
    clause: credentials
    does: hides
    forms: ["«padding»«it»", "«padding»«mark»«it»«mark»", "«it»«mark»«padding»", "«it» «it»"]
  credential-after-much-text:
    clause: credentials
    does: hides
    forms: ["{filler:«kib»} «it»", "«it» {filler:«kib»}", "{filler:«kib»} «it» {filler:«kib»}"]
