//! Proof that the vectors catch each fault, that diagnosis names it, and that what is committed is fresh.
#![expect(clippy::unwrap_used, reason = "a test fails by panicking")]

mod catalogue;
mod edges;
mod fresh;
mod table;
