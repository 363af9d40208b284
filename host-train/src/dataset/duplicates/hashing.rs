//! Hashes that recognise samples. Stored files hold such hashes, so the functions may not change.

/// The base of the rolling hash: an odd number with well-mixed bits.
const BASE: u64 = 0x9E37_79B9_7F4A_7C15;

static CRC: crc::Crc<u64> = crc::Crc::<u64>::new(&crc::CRC_64_XZ);

/// The CRC-64 of `values`. Adding 0 makes −0 the same as 0.
pub fn hash(values: &[f32]) -> u64 {
    let mut digest = CRC.digest();
    for value in values {
        digest.update(&(value + 0.0).to_le_bytes());
    }
    digest.finalize()
}

/// Slides a window of `length` over `hashes`, and yields each run with its rolling hash.
pub fn runs(hashes: &[u64], length: usize) -> impl Iterator<Item = (&[u64], u64)> {
    let oldest_weight = BASE.wrapping_pow(length as u32 - 1);
    let append = |sum: u64, hash: u64| sum.wrapping_mul(BASE).wrapping_add(hash);
    let mut kept = hashes.iter().take(length - 1).copied().fold(0, append);
    hashes.windows(length).map(move |run| {
        let whole = append(kept, run[length - 1]);
        kept = whole.wrapping_sub(run[0].wrapping_mul(oldest_weight));
        (run, whole)
    })
}

/// Counts the distinct `values`.
pub fn count_distinct<T: Ord>(mut values: Vec<T>) -> usize {
    values.sort_unstable();
    values.dedup();
    values.len()
}
