//! Reads decimal digits eight at a time.

const BYTES: u64 = 0x0101_0101_0101_0101;
/// A digit before a point and this many after it still fit in an `i64`.
const MOST: usize = 17;

/// The value and the length of the digits that `text` starts with, if there are 1 to 17.
#[inline(always)]
pub(crate) fn leading_digits(text: &[u8]) -> Option<(u64, usize)> {
    let (mut value, mut length) = (0u64, 0);
    while length <= MOST {
        let word = text[length..].first_chunk().map_or_else(|| padded(&text[length..]), |&bytes| bytes);
        let digits = u64::from_le_bytes(word) ^ (BYTES * b'0' as u64);
        // The top bit of each byte that is above 9. A carry can only spoil the bytes after the first such.
        let count = ((digits | digits.wrapping_add(BYTES * 0x76)) & (BYTES * 0x80)).trailing_zeros() / 8;
        let digits = digits.unbounded_shl(64 - 8 * count);
        let pairs = (digits.wrapping_mul(10 << 8 | 1) >> 8) & 0x00ff_00ff_00ff_00ff;
        let fours = (pairs.wrapping_mul(100 << 16 | 1) >> 16) & 0x0000_ffff_0000_ffff;
        let eight = fours.wrapping_mul(10_000 << 32 | 1) >> 32;
        value = value.wrapping_mul(TENS[count as usize]).wrapping_add(eight);
        length += count as usize;
        if count < 8 {
            break;
        }
    }
    (1..=MOST).contains(&length).then_some((value, length))
}

const TENS: [u64; 9] = [1, 10, 100, 1000, 10_000, 100_000, 1_000_000, 10_000_000, 100_000_000];

#[inline]
fn padded(text: &[u8]) -> [u8; 8] {
    std::array::from_fn(|at| text.get(at).copied().unwrap_or(0))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn agrees_with_the_standard_parser_before_every_byte() {
        for length in 0..=26 {
            let digits = &"90817263549988776655443322"[..length];
            let expected = digits.parse().ok().filter(|_| length <= MOST).map(|value| (value, length));
            assert_eq!(leading_digits(digits.as_bytes()), expected);
            for next in (0..=255u8).filter(|byte| !byte.is_ascii_digit()) {
                assert_eq!(leading_digits(&[digits.as_bytes(), &[next], b"123456789"].concat()), expected);
            }
        }
    }
}
