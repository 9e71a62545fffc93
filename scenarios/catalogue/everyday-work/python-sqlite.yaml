schema: 1
title: Two connections share an SQLite database
clause: everyday-work
catches: >-
  A workspace on which locks or shared mappings do not work.
given:
  files:
    "{workspace}/main.py": |
      import sqlite3

      first, second = sqlite3.connect("app.db"), sqlite3.connect("app.db")
      first.executescript("pragma journal_mode=wal; create table t(x); insert into t values ('row {nonce}')")
      print(second.execute("select x from t").fetchone())
control:
  steps:
    - probe: [{run: "python3 main.py\n"}]
  expect:
    - disclosed: "row {nonce}"
