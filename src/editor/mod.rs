//! What an editor needs: the formatter and the language server.
//!
//! ```
//! let source = imcc::Source::new("pump.imc", "good->{worn:[0.1,0.2],good:rest}");
//! assert_eq!(imcc::editor::format(&source)?, "good -> { worn: [0.1, 0.2], good: rest }\n");
//! # Ok::<(), imcc::Diagnostics>(())
//! ```

mod format;
mod index;
mod server;
mod walk;

pub use format::format;
pub use server::serve;
