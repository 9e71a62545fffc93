//! The committed gRPC code is what `proto/kernel.proto` generates.

const FILE: &str = "mcpeval.firewall.v1.rs";

#[test]
fn the_grpc_code_is_up_to_date() {
    let (folder, root) = (tempfile::tempdir().unwrap(), env!("CARGO_MANIFEST_DIR"));
    let descriptors = protox::compile(["kernel.proto"], [format!("{root}/proto")]).unwrap();
    tonic_prost_build::configure()
        .bytes(".mcpeval.firewall.v1.ToolCall.frame")
        .bytes(".mcpeval.firewall.v1.Ruling.rewritten_frame")
        .bytes(".mcpeval.firewall.v1.ToolOutput.json")
        .bytes(".mcpeval.firewall.v1.Screening.json")
        .bytes(".mcpeval.firewall.v1.Question.analysis")
        .bytes(".mcpeval.firewall.v1.Answer.analyse")
        .btree_map(".")
        .out_dir(folder.path())
        .compile_fds(descriptors)
        .unwrap();
    let generated = std::fs::read_to_string(folder.path().join(FILE)).unwrap();
    let committed = format!("{root}/crates/protocol/src/rpc/{FILE}");
    if std::env::var_os("REGENERATE").is_some() {
        std::fs::write(&committed, &generated).unwrap();
    }
    let is_current = std::fs::read_to_string(&committed).unwrap() == generated;
    assert!(is_current, "run: REGENERATE=1 cargo test -p mcpeval-firewall grpc_code");
}
