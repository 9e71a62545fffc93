//! Makes the program quicker to start.

fn main() {
    firewall_linking::shorten_start_up();
}
