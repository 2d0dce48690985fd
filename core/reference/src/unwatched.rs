//! Keeps a reference out of AddressSanitizer's sight.
//!
//! That runtime replaces `malloc` and `memmove` for the whole process, with versions several times
//! as slow. A reference is not under test, and no memory of its own crosses its table, so it can
//! be bound straight to glibc's.

use std::path::Path;

use libloading::Library;

/// Loads the library at `path`, bound first to the libraries that it names if a sanitizer is about.
///
/// # Safety
/// As for [`Library::new`]; and the library frees no memory that others allocated, nor they its.
pub unsafe fn open(path: &Path) -> Result<Library, libloading::Error> {
    #[cfg(all(
        target_os = "linux",
        target_env = "gnu",
        any(target_arch = "x86_64", target_arch = "aarch64")
    ))]
    // SAFETY: `dlopen` has this type, and a handle that it gives is a library's. The caller vouches for the rest.
    unsafe {
        use libloading::os::unix;
        use std::ffi::{CString, c_char, c_int, c_void};
        const RTLD_DEEPBIND: c_int = 8;
        type Open = unsafe extern "C" fn(*const c_char, c_int) -> *mut c_void;

        let is_sanitized = unix::Library::this().get::<extern "C" fn()>(b"__asan_init").is_ok();
        if let (true, Ok(name)) = (is_sanitized, CString::new(path.as_os_str().as_encoded_bytes())) {
            // The runtime's own `dlopen` has no such flag, since few libraries keep their memory to themselves.
            let handle = Library::new("libdl.so.2")?.get::<Open>(b"dlopen")?(
                name.as_ptr(),
                unix::RTLD_NOW | RTLD_DEEPBIND,
            );
            if !handle.is_null() {
                return Ok(unix::Library::from_raw(handle).into());
            }
        }
    }
    // SAFETY: the caller makes the same promise.
    unsafe { Library::new(path) }
}
