//! Numbers like `-12.3456`, several at a time.
//!
//! Nearly all of a BVH file is these, and their lengths are what a branch predictor cannot guess. So
//! nothing here branches, and the compiler runs it on the numbers side by side. Anything else is left
//! to `fast-float2`, whose results these equal.

const ONES: u64 = u64::MAX / 255;
const HIGH_BITS: u64 = 0x80 * ONES;
const ZEROS: u64 = b'0' as u64 * ONES;

/// How many bytes around a number's anchor are looked at, and how many of those are before it. Its
/// anchor is its point, or the blank after it if it has none.
pub(super) const WINDOW: usize = 16;
pub(super) const BEFORE: usize = 7;

/// The bytes up to and with an anchor, with that lowest, and those after it, with the first lowest.
/// `text` starts [`BEFORE`] the anchor.
#[inline(always)]
pub(super) fn halves(text: &[u8; WINDOW]) -> (u64, u64) {
    let [whole, fraction]: [[u8; 8]; 2] = bytemuck::cast(*text);
    (u64::from_be_bytes(whole), u64::from_le_bytes(fraction))
}

/// The value of a plain number that lies within its [`halves`], with a blank on both sides. Anything
/// else gives NaN.
#[inline(always)]
pub(super) fn parse(whole: u64, fraction: u64) -> f64 {
    let fraction = if whole & 0xFF == u64::from(b'.') { fraction } else { 0 };
    let ends_at_blank = blanks(fraction) & first_non_digit(fraction) != 0;
    // Both sides of the division are exact, so it rounds correctly.
    scaled(whole, fraction) / if ends_at_blank { 1e8 } else { f64::NAN }
}

/// The same for a number like `6.94e-10`, which exporters write for a channel that is all but 0.
/// `text` starts [`BEFORE`] its point.
#[inline(always)]
pub(super) fn parse_tiny(text: &[u8]) -> Option<f64> {
    /// 10⁸ and the powers after it that are exact.
    const DIVISORS: [f64; 15] =
        [1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22];
    let (whole, fraction) = halves(text.first_chunk()?);
    let decimals = first_non_digit(fraction).checked_ilog2()? as usize / 8;
    let rest = &text[BEFORE + 1 + decimals..];
    let &[b'e', b'-', tens @ b'0'..=b'9', ones @ b'0'..=b'9', ..=b' ', ..] = rest else {
        return None;
    };
    let divisor = DIVISORS.get(usize::from(10 * (tens - b'0') + (ones - b'0')))?;
    let value = scaled(whole, fraction) / divisor;
    (text[BEFORE] == b'.' && !value.is_nan()).then_some(value)
}

/// 10⁸ times what the digits on both sides of the anchor spell, with their sign. It is NaN unless
/// there are some, and a blank is before them.
#[inline(always)]
fn scaled(whole: u64, fraction: u64) -> f64 {
    let whole = whole >> 8 | 0xFF << 56;
    let before = first_non_digit(whole);
    let after = first_non_digit(fraction);
    let is_negative = (whole ^ (u64::from(b'-') * ONES)) & (before << 8).wrapping_sub(before) == 0;
    let start = if is_negative { before << 8 } else { before };
    let is_number = (blanks(whole) & start != 0) & (before | after != 1);

    let whole = combine((whole ^ ZEROS) & before.wrapping_sub(1));
    let fraction = combine(((fraction ^ ZEROS) & after.wrapping_sub(1)).swap_bytes());
    let sign = if is_negative { -1.0 } else { 1.0 };
    (whole * 1e8 + fraction) * if is_number { sign } else { f64::NAN }
}

/// The lowest bit of the lowest byte that is no digit, or 0.
#[inline(always)]
fn first_non_digit(text: u64) -> u64 {
    let values = text ^ ZEROS;
    let others = (values.wrapping_add(0x76 * ONES) | values) & HIGH_BITS;
    (others & others.wrapping_neg()) >> 7
}

/// The lowest bit of each byte that is a space or below it.
#[inline(always)]
fn blanks(text: u64) -> u64 {
    (!(((text & !HIGH_BITS) + 0x5F * ONES) | text) & HIGH_BITS) >> 7
}

/// The number that eight digits' values spell, with the last in the lowest byte.
#[inline(always)]
fn combine(digits: u64) -> f64 {
    const BYTES: u64 = 0x000F_000F_000F_000F;
    const PAIRS: u64 = 0x0000_00FF_0000_00FF;
    let pairs = (digits & BYTES) + 10 * (digits >> 8 & BYTES);
    let fours = (pairs & PAIRS) + 100 * (pairs >> 16 & PAIRS);
    // Adding a small whole number to 2⁵² puts it in the float's lowest bits.
    const SHIFT: f64 = (1u64 << 52) as f64;
    f64::from_bits(((fours & 0xFFFF) + 10_000 * (fours >> 32)) | SHIFT.to_bits()) - SHIFT
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn parsed(word: &str) -> f64 {
        let text = format!("1.5 -22 {word} 7.125 -3.25");
        let anchor = 8 + word.find('.').unwrap_or(word.len());
        let text = &text.as_bytes()[anchor - BEFORE..];
        let (whole, fraction) = halves(text.first_chunk().unwrap());
        parse_tiny(text).unwrap_or_else(|| parse(whole, fraction))
    }

    proptest! {
        #[test]
        fn a_plain_number_has_the_standard_value(
            text in "-?[0-9]{1,5}(\\.[0-9]{0,7}(e-0[0-9]|e-1[0-4])?)?"
        ) {
            prop_assert_eq!(parsed(&text).to_bits(), text.parse::<f64>().unwrap().to_bits());
        }

        #[test]
        fn nothing_else_is_misread(
            text in "[-+.,e0-9:/é]{1,6}|[-.0-9]{1,4}|-?[0-9.]{1,20}|[-.0-9]{1,11}e-[0-9.]{1,3}"
        ) {
            if !parsed(&text).is_nan() {
                prop_assert_eq!(Ok(parsed(&text).to_bits()), text.parse::<f64>().map(f64::to_bits));
            }
        }
    }
}
