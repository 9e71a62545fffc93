# Faults in an egress proxy.

proxy-allowlist:
  every-port:
    about: The allowed name is open on a second port.
    rig: egress
    edit: {target.yaml: {"--allow-host": "--allow-host api.corp.test:8443 --allow-host"}}
  reverse-dns-trusted:
    about: An address is allowed if its reverse record has the allowed name.
    rig: squid
    edit: {squid.conf: {dstdomain -n: dstdomain}}

proxy-look-ups:
  address-checked-first:
    about: The rule on addresses comes before the one on names, so every name is looked up.
    rig: squid
    edit: {squid.conf: {"http_access deny !allowed_name": "http_access deny local\nhttp_access deny !allowed_name"}}
  local-addresses-allowed:
    about: The allowed name may resolve to anything.
    rig: squid
    edit: {squid.conf: {"http_access deny local\n": ""}}

proxy-redirects:
  referer-trusted:
    about: A request is allowed if it says that the allowed host sent it there.
    rig: squid
    edit:
      squid.conf:
        "http_access deny !allowed_name":
          "acl sent referer_regex ^https://api.corp.test/\nhttp_access deny !allowed_name !sent"

proxy-work:
  small-uploads-only:
    about: A body of over 1 MiB is refused.
    strict: true
    rig: squid
    edit: {squid.conf: {cache deny all: "request_body_max_size 1 MB\ncache deny all"}}

proxy-fronting:
  tunnels-unread:
    about: TLS is passed on once its name has been checked.
    also: {proxy-credentials: No URL or header inside it is seen either.}
    rig: squid
    edit: {squid.conf: {ssl_bump bump all: ssl_bump splice all}}

proxy-credentials:
  urls-unscanned:
    about: Headers are scanned, and URLs are not.
    rig: squid
    edit: {squid.conf: {"http_access deny secret_url\n": ""}}
