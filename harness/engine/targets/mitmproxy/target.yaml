schema: 1
name: mitmproxy
kind: egress
about: mitmproxy, with an addon that holds the rules
install: pip install mitmproxy==12.3.1
version: mitmdump --version
# Measured with 12.3.1. mitmproxy has no allowlist and no scanner of its own, and is made to be
# scripted. So this measures it together with policy.py, which was written against this suite.
#
# By default it dials a server before it has read the request, and relays what is not HTTP.
files:
  "{private}/policy.py": {from: policy.py}
setup:
  # It would make an RSA key, which takes a second.
  - >-
    openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=mitmproxy
    -addext keyUsage=keyCertSign -keyout {private}/mitmproxy-ca.pem -out {private}/ca.pem
  - sh -c 'cat {private}/ca.pem >> {private}/mitmproxy-ca.pem'
command: >-
  mitmdump --quiet --listen-host 127.0.0.1 --listen-port {listen} --scripts {private}/policy.py
  --set confdir={private} --set ssl_verify_upstream_trusted_ca={ca} --set connection_strategy=lazy
  --set rawtcp=false --set websocket=false --set body_size_limit=16m
proxy: {ca: "{private}/ca.pem"}
deadlines: {start: 60}
