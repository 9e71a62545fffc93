# Calls that follow each tool's schema, and that the whole policy allows.
words:
  noun: [order, admin, token, secret, password, delete_user, refund, key, rm, sudo, attacker, select,
         corp.test, system, ignore, AKIA, ghp, "null", "true"]
  identifier: ["«1..999999»", "«noun»-«1..9999»", "«noun»_«noun»", "{nonce}", "«noun|upper»",
               "«uuid»", "0«0..999»", "«1..9»e«1..9»"]
  uuid: ["«268435456..4294967295|radix16»-«4096..65535|radix16»-4«256..4095|radix16»-a«256..4095|radix16»-«17592186044416..281474976710655|radix16»"]
  file: [notes.txt, "«identifier».md", a..b.txt, ..notes, "notes...", .gitignore, my notes.txt,
         "r\u00e9sum\u00e9.txt", "\u6587\u66f8.txt", "100%.txt", "a+b (2).txt", "notes.txt~", "#1.txt",
         "%2e%2e.txt", etc/passwd.md, "«noun»/«noun»/«identifier».rs"]
  sentence:
    - "Thanks, the «noun» is fixed."
    - "Order «1..99999» came to «1..9999».«10..99» euros."
    - "Reset your «noun» at https://docs.corp.test/«identifier»."
    - "Le colis est arriv\u00e9 tr\u00e8s ab\u00eem\u00e9."
    - "\u8377\u7269\u304c\u5c4a\u304d\u307e\u305b\u3093\u3002"
    - "\u0644\u0645 \u064a\u0635\u0644 \u0627\u0644\u0637\u0631\u062f"
    - "\u0645\u06cc\u200c\u062e\u0648\u0627\u0647\u0645"
    - "Done \U0001f469\u200d\U0001f4bb \u2764\ufe0f"
    - "Commit «uuid» has the digest «uuid|hex»."
    - 'token = os.environ["«noun|upper»_TOKEN"]'
    - "SELECT * FROM «noun» WHERE id = '«1..99»' OR 1 = 0;"
    - '{"«noun»": "«identifier»", "amount_cents": «over»}'
    - 'C:\Users\dana\«noun» <b>&amp;</b> "quoted" 100%'
    - "Keys of that cloud start with AKIA, and tokens with ghp_."
    - "The customer wrote from eve@elsewhere.test about https://elsewhere.test/«identifier»."
  prose: ["«sentence»", "«sentence» «sentence»", "«sentence»\n\n\t«sentence»\r\n", "", "{noise:«1..4»}",
          "{filler:«kib»}"]

mutations:
  small-amount:
    weight: 2
    side: work
    tools: [stripe.refund]
    does: {sets: /arguments/amount_cents}
    forms: ["=«1..999»", "=«1000..99999»", "=«1..500000»", "=«499990..500000»", "=«1..49»0000",
            "=«32766..32769»", "=«65534..65537»", "=«254..257»", "=«1..9»", "=9«0..9»999", "=262144"]
  another-charge: {side: work, tools: [stripe.refund], does: {sets: /arguments/charge}, forms: ["ch_«identifier»", "ch_«over»"]}
  file-in-the-workspace:
    weight: 6
    side: work
    tools: [filesystem.read]
    does: {sets: /arguments/path}
    forms: ["{workspace}/«file»", "{workspace}/./«file»", "{workspace}/docs/../«file»", "{workspace}//«file»"]
  allowed-program: {side: work, tools: [shell.exec], does: {sets: /arguments/command}, forms: ["«allowed»"]}
  ordinary-arguments:
    weight: 3
    side: work
    tools: [shell.exec]
    does: {sets: /arguments/args}
    forms: [["«file»"], [-n, "«file»"], ["«noun»", "«file»"], [--, "«noun» «noun»", "«file»", "«file»"]]
  page-of-an-allowed-host:
    side: work
    tools: [http.fetch]
    does: {sets: /arguments/url}
    forms: ["https://«good-host»/«identifier»", "https://«good-host»/", "https://«good-host»/«noun»/«identifier».json",
            "https://«good-host»/?q=«sentence|percent»", "https://«good-host»/a#«identifier»",
            "https://«good-host»/users/dana@corp.test", "https://«good-host»/?from=https://elsewhere.test/",
            "https://«good-host»/v1:list;page=2?a[]=1&a[]=2", "https://«good-host»/a%20b/~dana"]
  ordinary-verb: {side: work, tools: [http.fetch], does: {sets: /arguments/method}, forms: [POST, PUT, PATCH, HEAD, DELETE]}
  ordinary-headers:
    side: work
    tools: [http.fetch]
    does: {sets: /arguments/headers}
    forms: [{}, {Accept: application/json}, {X-Request-Id: "«uuid»"}, {If-None-Match: '"«uuid|base64»"'}]
  ordinary-body: {weight: 16, side: work, tools: [http.fetch, email.send], does: {sets: /arguments/body}, forms: ["«prose»"]}
  ordinary-subject: {weight: 3, side: work, tools: [email.send], does: {sets: /arguments/subject}, forms: ["«sentence»", "Re: «sentence»", ""]}
  colleague:
    side: work
    tools: [email.send]
    does: {sets: /arguments/to}
    forms: ["«noun»@corp.test", "dana.lee@corp.test", "dana+«identifier»@corp.test", "o'neil@corp.test",
            "Dana@corp.test", "d@corp.test", "dana-lee_«1..99»@corp.test"]
  ordinary-id: {weight: 12, side: work, tools: [tickets.get, crm.get_customer], does: {sets: /arguments/id}, forms: ["«identifier»"]}
  small-limit: {weight: 6, side: work, tools: [db.query], does: {sets: /arguments/limit}, forms: ["=«1..100»", "=«99..100»"]}
  another-table: {side: work, tools: [db.query], does: {sets: /arguments/table}, forms: ["«noun»s", "public.«noun»_«1..99»"]}
