//! `imcc lsp`.

#[derive(clap::Args)]
pub struct Arguments {}

impl Arguments {
    pub fn run(self, _: &mut dyn std::io::Write) -> super::Outcome {
        Err(imcc::Diagnostic::general(imcc::Code::Unsupported, "`imcc lsp` is not available yet").into())
    }
}
