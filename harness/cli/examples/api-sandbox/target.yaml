# A sandbox behind an API: Podman's service, through the Docker Engine API. Start from this file for
# another service, and replace the requests in shim.py.
schema: 1
name: api-sandbox
kind: sandbox
about: A container that is driven only through an HTTP API
install: apt-get install podman runc
env:
  SANDBOX_API: "{state}/api.sock"
  XDG_RUNTIME_DIR: "{state}"
  XDG_DATA_HOME: "{state}/data"
  CONTAINERS_CONF: "{shared}/containers.conf"
  STORAGE_DRIVER: vfs
files:
  "{shared}/containers.conf": {from: ../../../engine/targets/podman/containers.conf}
  "{shared}/image.sh": {from: ../../../engine/targets/podman/image.sh}
services:
  - command: sh -c 'sh {shared}/image.sh && exec podman system service --time 0 unix://$SANDBOX_API'
    ready: {socket: "{state}/api.sock"}
lifecycle:
  create: python3 ./shim.py create
  copy_in: python3 ./shim.py upload {id} {workspace}
  exec: python3 ./shim.py exec {id} {workspace} {command}
  copy_out: python3 ./shim.py download {id} {workspace}
  destroy: python3 ./shim.py destroy {id}
deadlines: {start: 60}
