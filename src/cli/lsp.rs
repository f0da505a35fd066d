//! `imcc lsp`.

use imcc::{Code, Diagnostic};

/// Run the language server on standard input and output, for an editor to start
#[derive(clap::Args)]
pub struct Arguments {
    /// Some editors pass this; there is no other transport
    #[arg(long, hide = true)]
    stdio: bool,
}

impl Arguments {
    pub fn run(self, _: &mut dyn std::io::Write) -> super::Outcome {
        imcc::editor::serve(std::io::stdin().lock(), std::io::stdout()).map_err(|cause| {
            Diagnostic::general(Code::File, format!("the session with the editor broke off: {cause}"))
                .help("`imcc lsp` is for an editor to start; to check a model yourself, run `imcc check`")
                .into()
        })
    }
}
