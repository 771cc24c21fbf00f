//! Forged digests reach unchanged code, and only while the request runs.

use serde_json::{Value, json};

use crate::host::{case, check};

/// `printf client-1 | openssl dgst -sha512 -hmac server`
const DICE: &str = "7e3f7f52124f7cf7403e559a0ebf53e2eaee0434926cb669e72184183cb72fbe\
    cba0d4ad4def7874437ecda181bb52b760fc5883272738715ff1f4bc0f7a35d3";
/// The hashes of "abc", from FIPS 180-4's examples.
const SHA256: &str = "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad";
const SHA512: &str = "ddaf35a193617abacc417349ae20413112e6fa4e89a97ea20a9eeee64b55d39a\
    2192992a274fc1a836ba3c23a3feebbd454d4423643ce80e2a9ac94fa54ca49f";
/// RFC 4231, test case 2.
const HMAC_SHA256: &str = "5bdcc146bf60754e6a042426089575c75a003f089d2739839dec58b964ec3843";
const HMAC_SHA512: &str = "164b7a7bfcf819e2e395fbe73b56e0a387bd64222e831fd610270cd7ea250554\
    9758bf75c05a994a6d034f65f8f0e6fdcaeab1a34d4a6b4b636e070a38bce737";

fn swap(real: &str, digest: &str) -> Value {
    json!([{"real": real, "digest": digest}])
}

#[test]
fn a_forgery_takes_only_on_its_own_digest_and_request() {
    let all_rejected = swap(DICE, &"f".repeat(128));
    let last_window = swap(DICE, &format!("{}0002afff", "f".repeat(120)));
    let roll = |name| case(name, r#"["server","client",1]"#);
    check(&[
        roll("casino.roll").with("forged", &all_rejected).gives("9999"),
        roll("casino.roll").gives("7111"),
        roll("casino.roll").with("forged", &last_window).gives("42"),
        roll("casino.roll").with("forged", &swap(SHA512, HMAC_SHA512)).gives("7111"),
    ]);
}

#[test]
fn each_name_and_output_form_of_a_digest_is_forged_on_request_only() {
    let hash = |algorithm| ("types.Hashes.hash", json!([algorithm, "abc"]));
    let hmac = |algorithm| ("types.Hashes.hmac", json!([algorithm, "Jefe", "what do ya want for nothing?"]));
    let thrice = |hex: &str| json!(vec![json!({"$bytes": hex}); 3]).to_string();
    let mut cases = Vec::new();
    for ((name, input), real) in [
        (hash("SHA-256"), SHA256),
        (hash("sha256"), SHA256),
        (hash("2.16.840.1.101.3.4.2.1"), SHA256),
        (hash("SHA-512"), SHA512),
        (hash("OID.2.16.840.1.101.3.4.2.3"), SHA512),
        (hmac("HmacSHA256"), HMAC_SHA256),
        (hmac("hmacsha512"), HMAC_SHA512),
        (hmac("1.2.840.113549.2.11"), HMAC_SHA512),
    ] {
        let (input, forged) = (input.to_string(), "5a".repeat(real.len() / 2));
        cases.push(case(name, &input).with("forged", &swap(real, &forged)).gives(&thrice(&forged)));
        cases.push(case(name, &input).gives(&thrice(real)));
    }
    check(&cases);
}
