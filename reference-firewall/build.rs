//! Generates the gRPC types with `protox`, so that building needs no `protoc`.

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-changed=proto");
    let descriptors = protox::compile(["kernel.proto"], ["proto"])?;
    tonic_prost_build::configure()
        .bytes(".mcpeval.firewall.v1.ToolCall.frame")
        .bytes(".mcpeval.firewall.v1.Ruling.rewritten_frame")
        .bytes(".mcpeval.firewall.v1.ToolOutput.json")
        .bytes(".mcpeval.firewall.v1.Screening.json")
        .btree_map(".")
        .compile_fds(descriptors)?;
    Ok(())
}
