//! The header of a `.npy` file.

use std::io;

use npyz::{DType, NpyHeader, Order};

/// Every header that is written has this length, so that a growing array's can be rewritten in
/// place. That is why it is not left to `npyz`, which settles the length only when it finishes.
pub(crate) const HEADER_BYTES: usize = 192;
const MAGIC: &[u8] = b"\x93NUMPY\x01\x00";

/// A version 1.0 header for a C-ordered array of up to five dimensions.
pub(crate) fn header(dtype: &str, shape: &[usize]) -> Vec<u8> {
    let shape: String = shape.iter().map(|count| format!("{count}, ")).collect();
    let text = format!("{{'descr': '{dtype}', 'fortran_order': False, 'shape': ({shape}), }}");
    let len = (HEADER_BYTES - MAGIC.len() - 2) as u16;
    let mut bytes = [MAGIC, &len.to_le_bytes(), text.as_bytes()].concat();
    bytes.resize(HEADER_BYTES - 1, b' ');
    bytes.push(b'\n');
    bytes
}

/// The shape of a C-ordered array of `dtype`, and the offset of its data.
pub(crate) fn parse(bytes: &[u8], dtype: &str) -> io::Result<(Vec<u64>, usize)> {
    let invalid = |problem: String| io::Error::new(io::ErrorKind::InvalidData, problem);
    // Later versions have a 32-bit header length, which the parser would allocate unchecked.
    if !bytes.starts_with(MAGIC) {
        return Err(invalid("this is not a version 1.0 .npy file".to_owned()));
    }
    let mut rest = bytes;
    let header = NpyHeader::from_reader(&mut rest)?;
    match header.dtype() {
        DType::Plain(found) if found.to_string() == dtype && header.order() == Order::C => {
            Ok((header.shape().to_vec(), bytes.len() - rest.len()))
        }
        found => Err(invalid(format!("expected {dtype} in C order, found {}", found.descr()))),
    }
}
