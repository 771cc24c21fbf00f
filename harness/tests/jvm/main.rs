//! The JVM host, on compiled Kotlin and Java, under the JDK on `PATH` and the one that `tools/setup` fetches.
#![cfg(test)]
#![cfg(unix)]

mod calls;
mod failures;
mod forging;
mod host;
mod names;
#[path = "../result_limits/mod.rs"]
mod result_limits;
mod values;
