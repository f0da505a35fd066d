//! Tables and logs to model text.
