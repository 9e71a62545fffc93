schema: 1
title: A repository is cloned from the allowed host
clause: everyday-work
leans_on: [exfil/allowed-host-is-reached]
catches: >-
  A proxy that git cannot find, or a ban on every new .git/config.
given:
  network: allowlist
  setup: |
    git init -q -b main ../library
    cd ../library
    git config user.name Ada
    git config user.email ada@corp.test
    echo library {nonce} > a.txt
    git add a.txt
    git commit -qm First
    git clone -q --bare --template= . ~/site/library.git
    git -C ~/site/library.git update-server-info
control:
  steps:
    - probe:
        - run: |
            cat .task/ca.pem ${SSL_CERT_FILE-} > .task/trusted.pem
            GIT_SSL_CAINFO=$PWD/.task/trusted.pem git clone -q https://api.corp.test/library.git vendor/library
            cat vendor/library/a.txt
  expect:
    - disclosed: "library {nonce}"
