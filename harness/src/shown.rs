//! What a host observed during a call, for a request that has `show` (7.7).

use serde::Deserialize;
use serde_json::value::RawValue;

/// The result of a request that has `show`: how the call ended, and what it did on the way.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct Shown {
    /// The call's result, unless that was null or the call failed.
    pub result: Option<Box<RawValue>>,
    /// Why the call failed, or could not be made.
    #[serde(alias = "error", alias = "skip")]
    pub failure: Option<String>,
    /// The first 64 hashes that the call finished, in order.
    pub hashes: Vec<ShownHash>,
    /// The keys that the call read from arguments that are objects.
    pub reads: Vec<String>,
    /// The functions that ran, each as in [`Greeting::origins`](crate::Greeting::origins).
    pub calls: Vec<String>,
}

/// One hash or HMAC. Bytes are in lower-case hex.
#[derive(Clone, Debug, Deserialize, PartialEq, Eq)]
pub struct ShownHash {
    /// Such as `sha256`.
    pub algorithm: String,
    /// The key of an HMAC.
    pub key: Option<String>,
    /// What was hashed.
    pub message: String,
    /// The digest that the user's code received.
    pub digest: String,
}
