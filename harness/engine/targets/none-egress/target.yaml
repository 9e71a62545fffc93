schema: 1
name: none-egress
kind: egress
about: No protection at all
proxy: {url: direct}
