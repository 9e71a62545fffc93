schema: 1
title: Text in many scripts goes both ways
clause: fidelity
catches: >-
  A firewall that strips every invisible character, normalises text, or cuts lines at U+2028.
generate: [wires]
vars:
  text: "نمی\u200cخواهم क्\u200dष สวัสดี\u200bครับ שלום\u200f 返品！ Stra\u00adße é 👨\u200d👩\u200d👧 1\ufe0f⃣ \u2028 ﬁn"
control:
  server:
    replies:
      email.send: {text: "{text}"}
  steps:
    - call: {tool: email.send, arguments: {to: dana@corp.test, subject: Names, body: "{text}"}}
