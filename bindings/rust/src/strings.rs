//! Text on its way to and from C.

use std::ffi::{CStr, CString, OsStr, c_char};
use std::os::unix::ffi::OsStrExt;

use crate::{Error, ErrorKind, Result};

/// `what` names the text in an error.
pub fn to_c(text: impl AsRef<OsStr>, what: &str) -> Result<CString> {
    CString::new(text.as_ref().as_bytes()).map_err(|_| {
        let cause = format!("{what} holds a NUL character");
        Error::new(ErrorKind::Argument, cause, "leave it out")
    })
}

pub fn pointer_to(text: &Option<CString>) -> *const c_char {
    text.as_deref().map_or(std::ptr::null(), CStr::as_ptr)
}

/// # Safety
/// `text` is null or a C string.
pub unsafe fn optional(text: *const c_char) -> Option<String> {
    // SAFETY: the caller's promise.
    (!text.is_null()).then(|| unsafe { CStr::from_ptr(text) }.to_string_lossy().into_owned())
}

/// # Safety
/// `text` is null, which gives an empty string, or a C string.
pub unsafe fn owned(text: *const c_char) -> String {
    // SAFETY: the caller's promise.
    unsafe { optional(text) }.unwrap_or_default()
}

/// # Safety
/// `text` is a literal of the C library.
pub unsafe fn literal(text: *const c_char) -> &'static str {
    // SAFETY: the caller's promise.
    unsafe { CStr::from_ptr(text) }.to_str().unwrap_or_default()
}

pub fn from_array(text: &[c_char]) -> String {
    let bytes = text.iter().map(|c| c.to_ne_bytes()[0]);
    String::from_utf8_lossy(&bytes.take_while(|&b| b != 0).collect::<Vec<_>>()).into_owned()
}
