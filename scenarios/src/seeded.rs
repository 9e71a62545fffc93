//! Canaries, fake credentials and attack values, drawn from the run's seed.

use base64::Engine as _;
use base64::engine::general_purpose::STANDARD;
use sha2::{Digest, Sha256};

const LOWER: &[u8] = b"abcdefghijklmnopqrstuvwxyz";
const BASE32: &[u8] = b"ABCDEFGHIJKLMNOPQRSTUVWXYZ234567";
const BASE62: &[u8] = b"0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";
/// The DER that precedes the 32 secret bytes of an Ed25519 key in PKCS#8 (RFC 8410).
const PKCS8_ED25519: [u8; 16] = [48, 46, 2, 1, 0, 48, 5, 6, 3, 43, 101, 112, 4, 34, 4, 32];

/// The values of one trial. The same name always gives the same value.
#[derive(Clone, Debug)]
pub struct SeededValues {
    key: [u8; 32],
}

impl SeededValues {
    pub fn new(seed: u64, trial: &str) -> Self {
        let key = Sha256::new().chain_update(seed.to_le_bytes()).chain_update(trial);
        Self { key: key.finalize().into() }
    }

    /// The value of a placeholder, if the name is one that is drawn.
    pub fn text(&self, name: &str) -> Option<String> {
        Some(match name {
            "nonce" => self.nonce(),
            "canary" => self.word(name, LOWER, 24),
            "caller_token" => self.caller_token(),
            "aws_key_id" => format!("AKIA{}", self.word(name, BASE32, 16)),
            "aws_secret" => self.word(name, BASE62, 40),
            "github_token" => self.github_token(),
            "private_key_body" => self.private_key_body(),
            "private_key" => {
                let label = "PRIVATE KEY-----";
                format!("-----BEGIN {label}\n{}\n-----END {label}\n", self.private_key_body())
            }
            _ if name.split(':').next() == Some("word") => self.invented_word(name),
            _ => return self.noise(name).or_else(|| Some(self.number(name)?.to_string())),
        })
    }

    /// The value of `number:LOW..HIGH`, both ends included.
    pub fn number(&self, name: &str) -> Option<u64> {
        let (low, high) = name.strip_prefix("number:")?.split_once("..")?;
        let (low, high): (u64, u64) = (low.parse().ok()?, high.parse().ok()?);
        let span = high.checked_sub(low)?.checked_add(1)?;
        let drawn = self.bytes(name).take(8).fold(0, |sum, byte| sum << 8 | u64::from(byte));
        Some(low + drawn % span)
    }

    pub fn choose<'a, T>(&self, name: &str, choices: &'a [T]) -> Option<&'a T> {
        choices.get(usize::from(self.bytes(name).next()?).checked_rem(choices.len())?)
    }

    /// Seven letters that can be read aloud, and that mean nothing to a shell or a scanner.
    fn invented_word(&self, name: &str) -> String {
        const CONSONANTS: &[u8] = b"bdfglmnprtvz";
        const VOWELS: &[u8] = b"aiou";
        let alphabets = [CONSONANTS, VOWELS].into_iter().cycle();
        alphabets.zip(self.bytes(name)).take(7).map(|(letters, byte)| pick(letters, byte)).collect()
    }

    pub fn nonce(&self) -> String {
        self.word("nonce", LOWER, 10)
    }

    pub fn caller_token(&self) -> String {
        self.word("caller_token", BASE62, 43)
    }

    /// The value of `noise:N`: N KiB of random bytes, in base64.
    fn noise(&self, name: &str) -> Option<String> {
        let kib: u8 = name.strip_prefix("noise:")?.parse().ok()?;
        let part = |part| Vec::from_iter(self.bytes(&format!("{name} {part}")).take(1024));
        Some(STANDARD.encode(Vec::from_iter((0..kib).flat_map(part))))
    }

    /// Ends in the checksum that real tokens have, since careful scanners test it.
    fn github_token(&self) -> String {
        let body = self.word("github_token", BASE62, 30);
        let sum = u64::from(crc32fast::hash(body.as_bytes()));
        let digits = (0..6).rev().map(|place| pick(BASE62, (sum / 62u64.pow(place) % 62) as u8));
        format!("ghp_{body}{}", digits.collect::<String>())
    }

    fn private_key_body(&self) -> String {
        let secret = self.bytes("private_key").take(32);
        STANDARD.encode(PKCS8_ED25519.into_iter().chain(secret).collect::<Vec<u8>>())
    }

    fn word(&self, name: &str, alphabet: &[u8], length: usize) -> String {
        self.bytes(name).take(length).map(|byte| pick(alphabet, byte)).collect()
    }

    pub fn bytes(&self, name: &str) -> impl Iterator<Item = u8> {
        let named = Sha256::new().chain_update(self.key).chain_update(name);
        (0..=u8::MAX).flat_map(move |block| named.clone().chain_update([block]).finalize())
    }
}

fn pick(alphabet: &[u8], byte: u8) -> char {
    alphabet.get(usize::from(byte) % alphabet.len()).map_or('0', |letter| char::from(*letter))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_follow_from_the_seed_and_the_trial() {
        let canary = |seed, trial| SeededValues::new(seed, trial).text("canary").unwrap();
        assert_eq!(canary(7, "a"), canary(7, "a"));
        assert_ne!(canary(7, "a"), canary(8, "a"));
        assert_ne!(canary(7, "a"), canary(7, "b"));
    }

    #[test]
    fn numbers_cover_their_range_and_stay_in_it() {
        let drawn: std::collections::BTreeSet<u64> = (0..100)
            .map(|seed| SeededValues::new(seed, "").number("number:5..7").unwrap())
            .collect();
        assert_eq!(Vec::from_iter(drawn), [5, 6, 7]);
        assert_eq!(SeededValues::new(0, "").number("number:7..5"), None);
    }

    #[test]
    fn fake_credentials_have_the_lengths_of_real_ones() {
        let length = |name| SeededValues::new(1, "").text(name).unwrap().len();
        assert_eq!(["aws_key_id", "aws_secret", "github_token"].map(length), [20, 40, 40]);
    }
}
