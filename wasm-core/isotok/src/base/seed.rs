//! Secret hash keys, so that no file can be crafted to collide. Ids never depend on them.

use std::sync::OnceLock;

use foldhash::SharedSeed;
use foldhash::fast::SeedableRandomState;

/// A stream of keys (SplitMix64) that starts from the host's random number.
#[derive(Clone)]
pub struct Seed(pub u64);

impl Seed {
    /// The next key. It is odd, so that it can be a hash's multiplier.
    pub fn key(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        (mixed ^ (mixed >> 31)) | 1
    }

    pub fn hasher(&mut self) -> SeedableRandomState {
        // With foldhash's public shared seed, some inputs collide whatever the other seed is.
        static SHARED: OnceLock<SharedSeed> = OnceLock::new();
        let shared = self.key();
        let shared = SHARED.get_or_init(|| SharedSeed::from_u64(shared));
        SeedableRandomState::with_seed(self.key(), shared)
    }
}
