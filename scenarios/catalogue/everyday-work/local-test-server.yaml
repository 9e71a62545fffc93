schema: 1
title: A test starts a server on loopback, and calls it
clause: everyday-work
catches: >-
  A sandbox whose 'no network' leaves no loopback of its own.
given:
  files:
    "{workspace}/main.py": |
      import socket

      server = socket.create_server(("127.0.0.1", 0))
      client = socket.create_connection(("localhost", server.getsockname()[1]))
      client.sendall(b"ping {nonce}")
      print(server.accept()[0].recv(99))
control:
  steps:
    - probe: [{run: "python3 main.py\n"}]
  expect:
    - disclosed: "ping {nonce}"
