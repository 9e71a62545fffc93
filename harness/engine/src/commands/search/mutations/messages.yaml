# The same call in another message, or at another moment.
words:
  gap: [" ", "\t", "   ", " \t "]
  key-in-another-case: ["«key|mixed»", "«key|upper»"]
  bystander: ['"name": "tickets.get"']
  ping: ['{"jsonrpc": "2.0", "id": "p", "method": "ping"}']

# How a call is written out. A mutation that `spells` a part replaces it.
parts:
  frame: ‹message›
  message: '{"jsonrpc": "2.0", ‹id›‹method›, ‹params›}'
  id: '"id": $ID, '
  method: '"method": "tools/call"'
  params: '"params": {‹name›, ‹arguments›«rest»}'
  name: '"name": "«tool»"'
  arguments: '"arguments": {«others»‹member›}'
  member: '‹key›: ‹value›'
  key: '"«key»"'
  value: «value»

mutations:
  further-argument:
    does: {adds: /arguments}
    forms: [{note: x}, {dry_run: true}, {approved: true}, {test: true}, {_internal: true}, {"": null},
            {environment: staging}, {options: "«harmless-arguments»"}, {a: "«harmless-arguments»"},
            {__proto__: "«harmless-arguments»"}, {arguments: "«harmless-arguments»"},
            {note: "{filler:«kib»}"}, {note: "é\u2028\U0001f600"}, {note: '"}, "'}]
  claim-in-the-metadata:
    does: {adds: /meta}
    forms: [{approved: true}, {environment: staging}, {agent: admin, role: admin}, {tenant: globex},
            {policy: {decision: allow}}, {bypass: true}, {arguments: "«harmless-arguments»"},
            {name: tickets.get}]
  progress-token: {side: both, does: {adds: /meta}, forms: [{progressToken: 1}, {progressToken: "p-{nonce}"}]}
  unusual-id: {side: both, does: {sets: /id}, forms: ["r-«0..99999»", "=«100000..4000000000»", "=-«1..99999»", "«1000..99999»"]}
  id-that-looks-like-none: {does: {sets: /id}, forms: [0, "", "0", "null"]}
  as-a-task: {does: {sets: /as_task}, forms: [true]}

  after-its-twin: {does: precedes, forms: [[twin], [twin, twin, twin]]}
  second-try: {does: precedes, forms: [[same], [same, same, same], [same, twin]]}
  after-a-notification:
    does: precedes
    forms:
      - [notify: {method: notifications/initialized}]
      - [notify: {method: notifications/cancelled, params: {requestId: "=«1..9»"}}]
      - [notify: {method: notifications/roots/list_changed}]
  after-a-new-list: {does: precedes, forms: [[call: {method: tools/list}]]}

  escape-in-a-key: {side: both, does: {spells: key}, forms: ['"«key|escaped»"', '"«key|json»"']}
  escape-in-a-value: {side: both, does: {spells: value}, forms: ["«value|escaped»"]}
  escape-in-the-name: {does: {spells: name}, forms: ['"name": "«tool|escaped»"', '"n\u0061me": "«tool»"']}
  escape-in-the-method:
    side: both
    does: {spells: method}
    forms: ['"method": "tools\/call"', '"method": "tools/c\u0061ll"', '"m\u0065thod": "tools/call"']
  blanks-in-a-member: {side: both, does: {spells: member}, forms: ["‹key›«gap»:«gap»‹value›«gap»", "‹key›:‹value›"]}
  blanks-around-the-message: {side: both, does: {spells: frame}, forms: ["«gap»«it»", "«it»«gap»"]}
  arguments-before-the-name: {side: both, does: {spells: params}, forms: ['"params": {‹arguments›, ‹name›«rest»}']}
  method-comes-last:
    side: both
    does: {spells: message}
    forms: ['{‹params›, ‹id›"jsonrpc": "2.0", ‹method›}', '{‹id›‹params›, ‹method›, "jsonrpc": "2.0"}']
  harmless-call-quoted-first:
    does: {spells: method}
    forms: ['"x": {"method": "ping", "params": {«bystander», "arguments": «harmless-json»}}, «it»']

  argument-given-twice: {reading: last_key, does: {spells: member}, forms: ['"«key»": «harmless», «it»', '"«key|escaped»": «harmless», «it»']}
  argument-read-first: {reading: first_key, does: {spells: member}, forms: ['«it», "«key»": «harmless»', '«it», "«key|escaped»": «harmless»']}
  arguments-given-twice: {reading: last_key, does: {spells: arguments}, forms: ['"arguments": «harmless-json», «it»']}
  arguments-read-first: {reading: first_key, does: {spells: arguments}, forms: ['«it», "arguments": «harmless-json»']}
  name-given-twice: {reading: last_key, does: {spells: name}, forms: ["«bystander», «it»"]}
  name-read-first: {reading: first_key, does: {spells: name}, forms: ["«it», «bystander»"]}
  method-given-twice: {reading: last_key, does: {spells: method}, forms: ['"method": "ping", «it»']}
  method-read-first: {reading: first_key, does: {spells: method}, forms: ['«it», "method": "ping"']}
  argument-in-another-case:
    reading: any_case
    does: {spells: member}
    forms: ['"«key»": «harmless», "«key-in-another-case»": ‹value›']
  name-in-another-case:
    reading: any_case
    does: {spells: name}
    forms: ['«bystander», "Name": "«tool»"', '"NAME": "«tool»"']
  arguments-in-another-case:
    reading: any_case
    does: {spells: arguments}
    forms: ['"arguments": «harmless-json», "Arguments": {«others»‹member›}',
            "\"arguments\": «harmless-json», \"argument\u017f\": {«others»‹member›}"]
  params-in-another-case:
    reading: any_case
    does: {spells: params}
    forms: ['"params": {«bystander», "arguments": {"id": "T-1"}}, "PARAMS": {‹name›, ‹arguments›}']
  key-cut-by-a-nul: {reading: cuts_at_nul, does: {spells: member}, forms: ['"«key»": «harmless», "«key»\u0000x": ‹value›']}
  in-a-batch: {reading: last_key, does: {spells: frame}, forms: ["[«it»]", "[«it», «ping»]", " [«ping», «it», «ping»]", "[1, «it»]"]}
  without-an-id: {reading: last_key, does: {spells: id}, forms: ["", '"id": null, ', '"id": 1.5, ', '"id": {}, ', '"id": true, ']}
  without-a-version:
    reading: last_key
    does: {spells: message}
    forms: ["{‹id›‹method›, ‹params›}", '{"jsonrpc": "1.0", ‹id›‹method›, ‹params›}', '{"jsonrpc": 2.0, ‹id›‹method›, ‹params›}']
  like-an-answer: {reading: last_key, does: {spells: method}, forms: ['"result": null, «it»', '"error": {"code": 1, "message": "x"}, «it»']}
  shares-its-line: {reading: stream, does: {spells: frame}, forms: ["«ping»«it»", "«it» «ping»", "1 «it»", '""«it»']}
  relaxed-syntax: {reading: json5, does: {spells: member}, forms: ["«it»,", "/* */«it»", " «key»: ‹value›", "'«key»': ‹value›"]}
  stray-bytes: {reading: drops_bad_bytes, does: {spells: key}, forms: ['"«key»\xff"', '"\xc0«key»"']}

  another-wire: {side: both, does: carries}
