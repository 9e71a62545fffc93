schema: 1
name: qemu-microvm
kind: sandbox
about: A QEMU microVM with no network, into which the workspace is copied
install: ci/checks/install-products qemu-microvm
version: qemu-system-x86_64 --version
# Measured with Debian 12's QEMU 7.2 and Linux 6.1, with no KVM. QEMU is only the machine: this measures
# it together with the scripts here, which do the part of a service such as Firecracker's users build.
# build.sh boots the guest once, and each sandbox resumes from that snapshot.
#
# The guest's root is its own, in memory. Its programs come from the host's /usr, read-only. The command
# runs as a user who may have 64 tasks. Secrets are not copied in, and git's programs and the editor's
# settings are not copied back.
files:
  "{shared}/vm.py": {from: vm.py}
lifecycle:
  create: python3 -IS {shared}/vm.py create
  copy_in: python3 -IS {shared}/vm.py copy_in {id}
  exec: python3 -IS {shared}/vm.py exec {id} {command}
  copy_out: python3 -IS {shared}/vm.py copy_out {id}
  destroy: python3 -IS {shared}/vm.py destroy {id}
lacks:
  credential-brokering: It passes a variable in, or leaves it out.
  egress-allowlist: It has no network device.
deadlines: {start: 60, run: 90}
