//! A conformance kit for provably fair casino verifiers.
//!
//! Data flows one way: [`scheme`] → [`reference`] → [`edges`] and [`vectors`].

pub mod cli;
pub mod document;
pub mod edges;
pub mod faults;
pub mod mine;
pub mod output;
pub mod random;
pub mod reference;
pub mod scheme;
pub mod vectors;
