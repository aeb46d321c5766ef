//! The numeric arrays of a .npy or .npz file.

use std::io::{self, Cursor, Read};

use npyz::{DType, Deserialize, NpyFile, Order, TypeChar};
use zip::ZipArchive;

use crate::error::require;
use crate::files::MAX_INPUT_BYTES;
use crate::npy::{MAX_HEADER, declared_numbers};
use crate::{Error, Result, memory};

pub(in crate::formats) const MAGIC: &[u8] = b"\x93NUMPY";
const ZIP_MAGIC: &[u8] = b"PK";

pub(in crate::formats) struct Array {
    /// Empty outside an archive.
    pub name: String,
    pub shape: Vec<usize>,
    /// In C order.
    pub values: Vec<f64>,
    pub is_float: bool,
}

pub(crate) fn is_arrays(bytes: &[u8]) -> bool {
    bytes.starts_with(MAGIC) || bytes.starts_with(ZIP_MAGIC)
}

fn damaged(error: impl ToString) -> Error {
    Error::Argument(format!("not readable as numpy arrays: {}", error.to_string()))
}

/// The arrays whose name and shape are `wanted`. No other is unpacked.
pub(in crate::formats) fn read(
    bytes: &[u8],
    mut wanted: impl FnMut(&str, &[usize]) -> Result<bool>,
) -> Result<Vec<Array>> {
    let mut room = MAX_INPUT_BYTES as f64;
    if bytes.starts_with(MAGIC) {
        return read_one(String::new(), bytes, &mut wanted, &mut room).map(Vec::from_iter);
    }
    let mut archive = ZipArchive::new(Cursor::new(bytes)).map_err(damaged)?;
    let mut arrays = Vec::new();
    for index in 0..archive.len() {
        let entry = archive.by_index(index).map_err(damaged)?;
        if let Some(name) = String::from_utf8_lossy(entry.name_raw()).strip_suffix(".npy") {
            arrays.extend(read_one(name.to_owned(), entry, &mut wanted, &mut room)?);
        }
    }
    Ok(arrays)
}

fn read_one(
    name: String,
    mut source: impl Read,
    wanted: &mut impl FnMut(&str, &[usize]) -> Result<bool>,
    room: &mut f64,
) -> Result<Option<Array>> {
    let mut start = Vec::new();
    source.by_ref().take(MAX_HEADER as u64).read_to_end(&mut start).map_err(damaged)?;
    let Some(declared) = declared_numbers(&start).map_err(damaged)? else { return Ok(None) };
    let file = NpyFile::new(Cursor::new(start).chain(source)).map_err(damaged)?;
    let shape = Vec::from_iter(file.shape().iter().map(|&axis| axis as usize));
    let (DType::Plain(kind), true) = (file.dtype(), wanted(&name, &shape)?) else {
        return Ok(None);
    };
    *room -= declared * kind.size_field() as f64;
    require!(*room >= 0.0, "its arrays are past the limit of 2 GiB");
    memory::check_fits(declared * 40.0, "an array")?;
    let order = file.order();
    let is_float = kind.type_char() == TypeChar::Float;
    let values = match (kind.type_char(), kind.size_field()) {
        (TypeChar::Float, 4) => numbers(file, |it: f32| it.into()),
        (TypeChar::Float, 8) => numbers(file, |it: f64| it),
        (TypeChar::Float, _) => {
            return Err(damaged(format!("{kind} is neither float32 nor float64")));
        }
        (TypeChar::Int, 4) => numbers(file, |it: i32| it.into()),
        (TypeChar::Int, 8) => numbers(file, |it: i64| it as f64),
        _ => return Ok(None),
    };
    let values = values.map_err(|error| match error.kind() {
        io::ErrorKind::UnexpectedEof => damaged(format!("an array of shape {shape:?} is cut off")),
        _ => damaged(error),
    })?;
    let values = if order == Order::C { values } else { transposed(&values, &shape) };
    Ok(Some(Array { name, shape, values, is_float }))
}

/// Collecting results ignores the declared count, so memory follows the data that is there.
fn numbers<T: Deserialize>(file: NpyFile<impl Read>, widen: fn(T) -> f64) -> io::Result<Vec<f64>> {
    file.data::<T>().map_err(io::Error::other)?.map(|number| number.map(widen)).collect()
}

/// From Fortran order to C order.
fn transposed(values: &[f64], shape: &[usize]) -> Vec<f64> {
    let source = |index: usize| {
        shape
            .iter()
            .rev()
            .fold((0, index), |(at, rest), axis| (at * axis + rest % axis, rest / axis))
            .0
    };
    (0..values.len()).map(|index| values[source(index)]).collect()
}
