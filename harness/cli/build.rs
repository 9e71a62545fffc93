//! Makes the program quicker to start.

fn main() {
    firewall_linking::pack_relocations();
}
