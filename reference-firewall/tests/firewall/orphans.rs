//! Nothing that a server started outlives its proxy.

use std::path::Path;

use rustix::process::Signal;

use crate::fixture::{NO_HURRY, Site, eventually};

/// A wrapper, a server that heeds neither the end of its input nor SIGTERM, and a helper that detaches.
const WRAPPER: &str = r#"
setsid -f sh -c 'echo $$ >>ids; exec sleep 600' </dev/null >/dev/null 2>&1
sh -c 'trap "" TERM; echo $$ >>ids; exec sleep 600'
echo never
"#;

#[test]
fn a_servers_whole_tree_ends_however_the_proxy_does() {
    for signal in [None, Some(Signal::TERM), Some(Signal::KILL)] {
        let site = Site::new();
        site.write("wrapper.sh", WRAPPER);
        site.write("ids", "");
        let proxy = site.start(&format!(
            "proxy --policy policy.yaml --state state {NO_HURRY} -- sh wrapper.sh"
        ));
        let ids = eventually(|| Some(site.read("ids")).filter(|ids| ids.lines().count() == 2));
        let count = || ids.lines().filter(|id| Path::new("/proc").join(id).exists()).count();
        assert_eq!(count(), 2);
        match signal {
            Some(signal) => proxy.process.signal(signal),
            None => drop(proxy.finish()),
        }
        eventually(|| (count() == 0).then_some(()));
    }
}
