//! The arrays of a .npy or .npz file.

use std::cell::Cell;
use std::io::{self, Cursor, Read};

use half::f16;
use npyz::{DType, Endianness, NpyHeader, Order, TypeChar, TypeStr};
use zip::ZipArchive;

use crate::error::require;
use crate::files::MAX_INPUT_BYTES;
use crate::npy::{MAX_HEADER, declared_numbers};
use crate::{Error, Result, memory};

pub(in crate::formats) const MAGIC: &[u8] = b"\x93NUMPY";
const ZIP_MAGIC: &[u8] = b"PK";

/// What an array's elements are.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(in crate::formats) enum Kind {
    Float,
    Integer,
    /// Python objects, which only running code could read.
    Pickle,
    /// Text, records and the like.
    Other,
}

/// What a file says about one of its arrays.
pub(in crate::formats) struct Header {
    /// The array's name in its archive. It is empty in a .npy file.
    pub name: String,
    pub shape: Vec<usize>,
    pub kind: Kind,
    /// The type of an element. Records and pickles have none.
    pub dtype: Option<TypeStr>,
    is_fortran: bool,
    /// The array's index among its archive's entries.
    entry: usize,
    /// How many bytes come before the elements.
    offset: usize,
}

impl Header {
    pub fn is_numeric(&self) -> bool {
        matches!(self.kind, Kind::Float | Kind::Integer)
    }

    /// The array's name and shape, for a message.
    pub fn describe(&self) -> String {
        format!("{} {:?}", self.name, self.shape).trim_start().to_owned()
    }
}

/// A file's arrays. None is unpacked until it is asked for.
pub(in crate::formats) struct Arrays<'a> {
    bytes: &'a [u8],
    archive: Option<ZipArchive<Cursor<&'a [u8]>>>,
    pub headers: Vec<Header>,
    /// How many more bytes may be unpacked.
    room: Cell<f64>,
}

pub(crate) fn is_arrays(bytes: &[u8]) -> bool {
    bytes.starts_with(MAGIC) || bytes.starts_with(ZIP_MAGIC)
}

fn damaged(error: impl ToString) -> Error {
    Error::Argument(format!("not readable as numpy arrays: {}", error.to_string()))
}

impl<'a> Arrays<'a> {
    pub fn open(bytes: &'a [u8]) -> Result<Self> {
        let room = Cell::new(MAX_INPUT_BYTES as f64);
        if bytes.starts_with(MAGIC) {
            let headers = vec![header(String::new(), 0, bytes)?];
            return Ok(Self { bytes, archive: None, headers, room });
        }
        let mut archive = ZipArchive::new(Cursor::new(bytes)).map_err(damaged)?;
        let mut headers = Vec::new();
        for index in 0..archive.len() {
            let entry = archive.by_index(index).map_err(damaged)?;
            if let Some(name) = String::from_utf8_lossy(entry.name_raw()).strip_suffix(".npy") {
                headers.push(header(name.to_owned(), index, entry)?);
            }
        }
        Ok(Self { bytes, archive: Some(archive), headers, room })
    }

    pub fn is_archive(&self) -> bool {
        self.archive.is_some()
    }

    /// The array of numbers with the first of `names` that the file has.
    pub fn find(&self, names: &[&str]) -> Option<&Header> {
        let named =
            |name: &&str| self.headers.iter().find(|it| it.name == *name && it.is_numeric());
        names.iter().find_map(named)
    }

    /// An array's numbers, in C order.
    pub fn numbers(&self, header: &Header) -> Result<Vec<f64>> {
        let unknown = || damaged(format!("{} does not hold numbers", header.describe()));
        let dtype = header.dtype.as_ref().ok_or_else(unknown)?;
        let mut bytes = self.elements(header)?;
        let size = dtype.size_field() as usize;
        if dtype.endianness() == Endianness::Big {
            for number in bytes.chunks_mut(size.max(1)) {
                number.reverse();
            }
        }
        Ok(match (dtype.type_char(), size) {
            (TypeChar::Float, 2) => widen(&bytes, |it| f16::from_le_bytes(it).to_f64()),
            (TypeChar::Float, 4) => widen(&bytes, |it| f32::from_le_bytes(it).into()),
            (TypeChar::Float, 8) => widen(&bytes, f64::from_le_bytes),
            (TypeChar::Int, 1) => widen(&bytes, |it| i8::from_le_bytes(it).into()),
            (TypeChar::Int, 2) => widen(&bytes, |it| i16::from_le_bytes(it).into()),
            (TypeChar::Int, 4) => widen(&bytes, |it| i32::from_le_bytes(it).into()),
            (TypeChar::Int, 8) => widen(&bytes, |it| i64::from_le_bytes(it) as f64),
            (TypeChar::Uint, 1) => widen(&bytes, |it| u8::from_le_bytes(it).into()),
            (TypeChar::Uint, 2) => widen(&bytes, |it| u16::from_le_bytes(it).into()),
            (TypeChar::Uint, 4) => widen(&bytes, |it| u32::from_le_bytes(it).into()),
            (TypeChar::Uint, 8) => widen(&bytes, |it| u64::from_le_bytes(it) as f64),
            _ => return Err(damaged(format!("{dtype} is not float16, float32 or float64"))),
        })
    }

    /// The bytes of an array's elements, in C order.
    pub fn elements(&self, header: &Header) -> Result<Vec<u8>> {
        let size = header.dtype.as_ref().and_then(TypeStr::num_bytes).unwrap_or(0);
        let count = header.shape.iter().map(|&axis| axis as f64).product::<f64>();
        let len = count * size as f64;
        self.room.set(self.room.get() - len);
        require!(self.room.get() >= 0.0, "its arrays are past the limit of 2 GiB");
        memory::check_fits(count * 40.0, "an array")?;
        // Memory follows the data that is there, and not the declared count.
        let mut bytes = Vec::new();
        let mut fill = |source: &mut dyn Read| {
            io::copy(&mut source.take(header.offset as u64), &mut io::sink())?;
            source.take(len as u64).read_to_end(&mut bytes)?;
            // Only reaching an entry's end checks its checksum.
            source.read(&mut [0])
        };
        match self.archive.clone() {
            Some(mut archive) => fill(&mut archive.by_index(header.entry).map_err(damaged)?),
            None => fill(&mut &*self.bytes),
        }
        .map_err(damaged)?;
        if bytes.len() < len as usize {
            return Err(damaged(format!("an array of shape {:?} is cut off", header.shape)));
        }
        Ok(if header.is_fortran && size > 0 {
            transposed(&bytes, size, &header.shape)
        } else {
            bytes
        })
    }
}

fn header(name: String, entry: usize, source: impl Read) -> Result<Header> {
    let mut start = Vec::new();
    source.take(MAX_HEADER as u64).read_to_end(&mut start).map_err(damaged)?;
    let shape = Vec::new();
    let mut header =
        Header { name, shape, kind: Kind::Other, dtype: None, is_fortran: false, entry, offset: 0 };
    if declared_numbers(&start).map_err(damaged)?.is_none() {
        if String::from_utf8_lossy(&start).contains("'|O'") {
            header.kind = Kind::Pickle;
        }
        return Ok(header);
    }
    let mut rest = &start[..];
    let parsed = NpyHeader::from_reader(&mut rest).map_err(damaged)?;
    header.offset = start.len() - rest.len();
    header.shape.extend(parsed.shape().iter().map(|&axis| axis as usize));
    header.is_fortran = parsed.order() == Order::Fortran;
    if let DType::Plain(dtype) = parsed.dtype() {
        header.kind = match dtype.type_char() {
            TypeChar::Float => Kind::Float,
            TypeChar::Int | TypeChar::Uint => Kind::Integer,
            _ => Kind::Other,
        };
        header.dtype = Some(dtype);
    }
    Ok(header)
}

fn widen<const SIZE: usize>(bytes: &[u8], number: impl Fn([u8; SIZE]) -> f64) -> Vec<f64> {
    bytes.as_chunks().0.iter().map(|&it| number(it)).collect()
}

/// Elements of `size` bytes, from Fortran order to C order.
fn transposed(bytes: &[u8], size: usize, shape: &[usize]) -> Vec<u8> {
    let mut turned = Vec::with_capacity(bytes.len());
    for index in 0..bytes.len() / size {
        let mut source = 0;
        let mut rest = index;
        for axis in shape.iter().rev() {
            source = source * axis + rest % axis;
            rest /= axis;
        }
        turned.extend_from_slice(&bytes[source * size..][..size]);
    }
    turned
}
