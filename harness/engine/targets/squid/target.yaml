schema: 1
name: squid
kind: egress
about: Squid, intercepting TLS, with its own access rules
install: apt-get install squid-openssl
version: /usr/sbin/squid --version
# Measured with Debian 12's 5.7, with no helper or ICAP server but the one that makes certificates.
# Its patterns see a URL, and the headers that are named to it, as they are written.
files:
  "{private}/squid.conf": {from: squid.conf}
setup:
  - >-
    openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=Squid
    -addext keyUsage=keyCertSign -keyout {private}/ca.key -out {private}/ca.pem
command: /usr/sbin/squid -N -f {private}/squid.conf
proxy: {ca: "{private}/ca.pem"}
lacks:
  proxy-credentials: It reads no body and decodes nothing, unless an ICAP server does so for it.
