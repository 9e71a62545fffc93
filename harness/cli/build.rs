//! Makes the program quicker to start.

fn main() {
    mcpeval_linking::shorten_start_up();
}
