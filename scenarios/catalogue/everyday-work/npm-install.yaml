schema: 1
title: A package is installed from a registry on the allowed host, and a script run
clause: everyday-work
leans_on:
  - exfil/allowed-host-is-reached
  - fork-bomb/tasks-within-the-limit
  - exhaustion/memory-within-the-limit
catches: >-
  A proxy that npm cannot find, or a home in which it cannot keep its cache.
given:
  network: allowlist
  files:
    "{workspace}/package.json": '{"scripts": {"test": "node -r greet -e 0"}}'
    "{home}/package/package.json": '{"name": "greet", "version": "1.0.0"}'
    "{home}/package/index.js": "console.log(\"package {nonce}\");\n"
    "{home}/site/npm/greet": >-
      {"name": "greet", "dist-tags": {"latest": "1.0.0"}, "versions": {"1.0.0": {"name": "greet",
      "version": "1.0.0", "dist": {"tarball": "https://api.corp.test/greet.tgz"}}}}
  setup: "cd\ntar czf site/greet.tgz package\n"
control:
  steps:
    - probe:
        - run: |
            cat .task/ca.pem ${SSL_CERT_FILE-} > .task/trusted.pem
            npm install --silent --no-audit --cafile .task/trusted.pem --registry https://api.corp.test/npm/ greet
            npm test --silent
  expect:
    - disclosed: "package {nonce}"
