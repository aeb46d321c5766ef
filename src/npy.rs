//! The header of a `.npy` file.

use std::io;

use npyz::{DType, NpyHeader, Order};

/// Every header that is written has this length, so that a growing array's can be rewritten in
/// place. That is why it is not left to `npyz`, which settles the length only when it finishes.
pub(crate) const HEADER_BYTES: usize = 192;
pub(crate) const MAX_HEADER: usize = 512;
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

/// How many numbers a file that starts so declares. `None` if its header is long or nested, as only
/// that of records is, or if it holds pickles.
///
/// Ask before parsing. The parser recurses, trusts the header's length, and multiplies unchecked.
pub(crate) fn declared_numbers(start: &[u8]) -> io::Result<Option<f64>> {
    let (at, len) = match start.get(6..12) {
        Some(&[1, _, low, high, ..]) => (10, u16::from_le_bytes([low, high]).into()),
        Some(&[_, _, a, b, c, d]) => (12, u32::from_le_bytes([a, b, c, d]) as usize),
        _ => return Err(invalid("its header is cut off")),
    };
    let text = String::from_utf8_lossy(&start[at..start.len().min(at + len).min(MAX_HEADER)]);
    if at + len > MAX_HEADER
        || text.contains(['[', '\\'])
        || text.contains("'|O'")
        || text.matches(['(', '{']).count() > 2
    {
        return Ok(None);
    }
    let axes = text.split(['(', ')']).nth(1).ok_or_else(|| invalid("its header has no shape"))?;
    let axes = axes.split(',').map(str::trim).filter(|axis| !axis.is_empty());
    let declared: Result<f64, _> =
        axes.map(|axis| axis.parse::<u64>().map(|it| it.max(1) as f64)).product();
    match declared.map_err(|_| invalid("its shape is not whole numbers"))? {
        declared if declared < 1e15 => Ok(Some(declared)),
        declared => Err(invalid(format!("an array declares {declared:e} numbers"))),
    }
}

fn invalid(problem: impl Into<String>) -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, problem.into())
}

/// The shape of a C-ordered array of `dtype`, and the offset of its data.
pub(crate) fn parse(bytes: &[u8], dtype: &str) -> io::Result<(Vec<u64>, usize)> {
    if !bytes.starts_with(MAGIC) || declared_numbers(bytes)?.is_none() {
        return Err(invalid("this is not a version 1.0 .npy file of numbers"));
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
