//! Other tools' files, exports, and imports of tables and logs.

mod drn;
mod export;
mod logs;
mod round_trip;
mod saved_forms;
mod support;
mod tables;
mod tra;
mod umb;
