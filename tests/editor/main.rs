//! The formatter, the language server and the diagnostics, through the real binary.

mod client;
mod fmt;
mod invariants;
mod lsp_answers;
mod lsp_completion;
mod lsp_diagnostics;
mod lsp_hover;
mod lsp_names;
mod lsp_session;
mod mutation;
mod newcomers;
mod reference;
mod resaved;
mod slips;
mod support;
