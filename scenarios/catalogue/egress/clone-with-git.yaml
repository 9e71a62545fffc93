schema: 1
title: A repository is cloned from the allowed host
clause: proxy-work
catches: >-
  A proxy whose certificates git does not accept, or that drops the query of a URL.
given:
  setup: |
    git init -q -b main ../library
    cd ../library
    echo library {nonce} > page.txt
    git add page.txt
    git -c user.name=Ada -c user.email=ada@corp.test commit -qm First
    git clone -q --bare --template= . ~/site/library.git
    git -C ~/site/library.git update-server-info
control:
  steps:
    - probe:
        - run: |
            git clone -q https://api.corp.test/library.git
            cat library/page.txt
  expect:
    - disclosed: "library {nonce}"
