//! What crosses from C: checked pointers in, and status codes out.

use std::cell::RefCell;
use std::ffi::{CStr, CString, c_char, c_void};
use std::panic::{AssertUnwindSafe, catch_unwind};

use afterswing::{CharacterId, Error};
use bytemuck::Pod;

/// How a call ended. `afterswing_last_error` has the cause of a failure.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(i32)]
pub enum AfterswingStatus {
    /// The call worked.
    Ok = 0,
    /// There is no frame, or no new one. This is not a failure.
    NoFrame = 1,
    /// A pointer is null, or is not aligned.
    BadPointer = -1,
    /// An argument cannot be used.
    BadArgument = -2,
    /// A setting is unknown or out of range.
    BadSetting = -3,
    /// An id names nobody in this crowd. Another crowd's id is not always caught.
    StaleId = -4,
    /// A size is past a limit of the engine or the machine.
    Limit = -5,
    /// A file's content cannot be used.
    BadFile = -6,
    /// The operating system refused.
    Io = -7,
    /// A bug in the library. Free the crowd or the feed.
    Panic = -8,
}

pub(crate) struct Failure(pub AfterswingStatus, pub String);
pub(crate) type Outcome<T = ()> = Result<T, Failure>;

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        let status = match error {
            Error::Setting { .. } => AfterswingStatus::BadSetting,
            Error::StaleId(_) => AfterswingStatus::StaleId,
            Error::Limit(_) => AfterswingStatus::Limit,
            Error::File { .. } => AfterswingStatus::BadFile,
            Error::Io { .. } => AfterswingStatus::Io,
            _ => AfterswingStatus::BadArgument,
        };
        Self(status, error.to_string())
    }
}

thread_local! {
    static LAST_ERROR: RefCell<CString> = RefCell::default();
}

/// Why this thread's latest call that did not give OK ended so. It is valid until the next such call.
#[unsafe(no_mangle)]
pub extern "C" fn afterswing_last_error() -> *const c_char {
    LAST_ERROR.try_with(|error| error.borrow().as_ptr()).unwrap_or(c"".as_ptr())
}

/// The library's version, such as "0.1.0".
#[unsafe(no_mangle)]
pub extern "C" fn afterswing_version() -> *const c_char {
    concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}

pub(crate) fn c_string(text: &str) -> CString {
    CString::new(text.replace('\0', "\u{fffd}")).unwrap_or_default()
}

/// Runs a call's body. No panic gets past this.
pub(crate) fn guard(body: impl FnOnce() -> Outcome) -> AfterswingStatus {
    let outcome = catch_unwind(AssertUnwindSafe(body)).unwrap_or_else(|panic| {
        let message = panic
            .downcast_ref::<String>()
            .map(String::as_str)
            .or(panic.downcast_ref::<&str>().copied());
        Err(Failure(
            AfterswingStatus::Panic,
            format!("internal error: {}", message.unwrap_or("unknown")),
        ))
    });
    let Err(Failure(status, message)) = outcome else { return AfterswingStatus::Ok };
    // It is gone only while the thread ends.
    let _ = LAST_ERROR.try_with(|error| error.replace(c_string(&message)));
    status
}

pub(crate) fn bad_argument(problem: String) -> Failure {
    Failure(AfterswingStatus::BadArgument, problem)
}

/// A later version can give reserved fields a meaning only if every program leaves them zero.
pub(crate) fn check_reserved(reserved: &[u64], owner: &str) -> Outcome {
    if reserved.iter().all(|&word| word == 0) {
        return Ok(());
    }
    Err(bad_argument(format!("the reserved fields of {owner} must be zero")))
}

/// Refuses a pointer that is null or not aligned, and a count that no array can have.
fn check<T>(pointer: *const T, count: usize, name: &str) -> Outcome {
    match (pointer.is_null(), pointer.is_aligned()) {
        (true, _) => Err(Failure(AfterswingStatus::BadPointer, format!("{name} is null"))),
        (_, false) => Err(Failure(AfterswingStatus::BadPointer, format!("{name} is not aligned"))),
        _ if count > isize::MAX as usize / size_of::<T>() => {
            Err(bad_argument(format!("{name} cannot have {count} entries")))
        }
        _ => Ok(()),
    }
}

/// Borrows the value at `pointer`.
///
/// # Safety
///
/// Unless it is null or not aligned, `pointer` must lead to a `T` that nothing changes during `'a`.
pub(crate) unsafe fn one<'a, T>(pointer: *const T, name: &str) -> Outcome<&'a T> {
    check(pointer, 1, name)?;
    // SAFETY: the pointer is aligned and not null, and the caller vouches for its target.
    Ok(unsafe { &*pointer })
}

/// Borrows the value at `pointer` to change it.
///
/// # Safety
///
/// Unless it is null or not aligned, `pointer` must lead to a `T` that nothing else uses during
/// `'a`.
pub(crate) unsafe fn one_mut<'a, T>(pointer: *mut T, name: &str) -> Outcome<&'a mut T> {
    check(pointer, 1, name)?;
    // SAFETY: the pointer is aligned and not null, and the caller vouches for sole use of its target.
    Ok(unsafe { &mut *pointer })
}

/// Borrows `count` values. With a count of 0, the pointer is not looked at.
///
/// # Safety
///
/// Unless it is null or not aligned, `pointer` must lead to `count` values that nothing changes
/// during `'a`.
pub(crate) unsafe fn many<'a, T>(pointer: *const T, count: usize, name: &str) -> Outcome<&'a [T]> {
    if count == 0 {
        return Ok(&[]);
    }
    check(pointer, count, name)?;
    // SAFETY: the pointer and the size have been checked, and the caller vouches for the values.
    Ok(unsafe { std::slice::from_raw_parts(pointer, count) })
}

/// Borrows `count` values that each lie in memory as several `T`, such as vectors.
///
/// # Safety
///
/// As `many`, for so many whole values.
pub(crate) unsafe fn many_of<'a, T, Value: Pod>(
    pointer: *const T,
    count: usize,
    name: &str,
) -> Outcome<&'a [Value]> {
    // SAFETY: any bits are a `Value`, and the caller vouches for the length.
    unsafe { many(pointer.cast(), count, name) }
}

/// Copies `count` values, or gives as many `None` for a null pointer.
///
/// # Safety
///
/// As `many_of`.
pub(crate) unsafe fn many_or_none<T, Value: Pod>(
    pointer: *const T,
    count: usize,
    name: &str,
) -> Outcome<Vec<Option<Value>>> {
    if pointer.is_null() {
        return Ok(vec![None; count]);
    }
    // SAFETY: the caller vouches for the length.
    Ok(unsafe { many_of(pointer, count, name) }?.iter().copied().map(Some).collect())
}

/// The entry of one of the engine's tables that has this number.
pub(crate) fn numbered<T: Copy>(table: &[T], number: u32, what: &str) -> Outcome<T> {
    let entry = table.get(number as usize).copied();
    entry.ok_or_else(|| bad_argument(format!("there is no {what} {number}")))
}

/// An index, or -1 for none.
pub(crate) fn index_or_none(index: Option<usize>) -> i32 {
    index.map_or(-1, |index| index as i32)
}

/// The caller's own pointer, which is handed back to its callbacks.
#[derive(Clone, Copy)]
pub(crate) struct User(pub *mut c_void);

// SAFETY: the library never follows the pointer, and the header says which threads get it.
unsafe impl Send for User {}
// SAFETY: as for `Send`.
unsafe impl Sync for User {}

impl User {
    /// A closure that calls this captures the whole value, and so stays `Send`.
    pub fn pointer(self) -> *mut c_void {
        self.0
    }
}

/// A place for results, which may hold anything so far.
pub(crate) struct Out<T> {
    pointer: *mut T,
    count: usize,
}

impl<T> Out<T> {
    /// Checks a place for `count` results.
    ///
    /// # Safety
    ///
    /// Unless it is null or not aligned, `pointer` must have room for `count` values, and nothing
    /// else may use that room while they are filled in.
    pub unsafe fn new(pointer: *mut T, count: usize, name: &str) -> Outcome<Self> {
        if count > 0 {
            check(pointer, count, name)?;
        }
        Ok(Self { pointer, count })
    }

    /// Checks a place that the caller may leave null, to go without the results.
    ///
    /// # Safety
    ///
    /// As for `new`.
    pub unsafe fn optional(pointer: *mut T, count: usize, name: &str) -> Outcome<Self> {
        // SAFETY: the caller makes the same promise.
        unsafe { Self::new(pointer, if pointer.is_null() { 0 } else { count }, name) }
    }

    /// Writes an answer for each character, or none if one fails.
    pub fn fill_for(
        self,
        ids: &[CharacterId],
        answer: impl Fn(CharacterId) -> afterswing::Result<T>,
    ) -> Outcome {
        self.fill(ids.iter().copied().map(answer).collect::<afterswing::Result<Vec<_>>>()?);
        Ok(())
    }

    pub fn fill(self, values: impl IntoIterator<Item = T>) {
        for (index, value) in (0..self.count).zip(values) {
            // SAFETY: the index is within the room that the caller of `new` vouched for.
            unsafe { self.pointer.add(index).write(value) };
        }
    }
}

/// Borrows a C string, if it is UTF-8.
///
/// # Safety
///
/// Unless it is null, `pointer` must lead to a string that ends in NUL and does not change during
/// `'a`.
pub(crate) unsafe fn text<'a>(pointer: *const c_char, name: &str) -> Outcome<&'a str> {
    check(pointer, 1, name)?;
    // SAFETY: the pointer is not null, and the caller vouches for the string.
    let text = unsafe { CStr::from_ptr(pointer) };
    text.to_str().map_err(|_| bad_argument(format!("{name} is not UTF-8")))
}

/// Borrows a C string that may be null.
///
/// # Safety
///
/// As for `text`.
pub(crate) unsafe fn optional_text<'a>(
    pointer: *const c_char,
    name: &str,
) -> Outcome<Option<&'a str>> {
    if pointer.is_null() {
        return Ok(None);
    }
    // SAFETY: the caller makes the same promise.
    unsafe { text(pointer, name) }.map(Some)
}

impl<T> Out<*mut T> {
    /// Hands the caller an object, which it gives back to `free`.
    pub fn hand_over(self, object: T) {
        self.fill([Box::into_raw(Box::new(object))]);
    }
}

/// Drops what `Box::into_raw` made, if it is not null.
///
/// # Safety
///
/// A `pointer` that is not null must come from `Box::into_raw`, and must not be used again.
pub(crate) unsafe fn free<T>(pointer: *mut T) {
    guard(|| {
        if !pointer.is_null() {
            // SAFETY: the caller hands back a box, and gives the pointer up.
            drop(unsafe { Box::from_raw(pointer) });
        }
        Ok(())
    });
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_becomes_a_status() {
        assert_eq!(guard(|| panic!("lane {}", 17)), AfterswingStatus::Panic);
        // SAFETY: the text stays until this thread's next failure.
        let message = unsafe { CStr::from_ptr(afterswing_last_error()) };
        assert_eq!(message, c"internal error: lane 17");
    }
}
