//! Gives the system back the memory that compiling the games used.

/// glibc keeps freed pages that lie between live ones. This holds up every thread that allocates,
/// so it is for before the first player.
#[allow(unsafe_code)]
pub fn trim() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: it takes no pointers, and releases only pages that nothing has allocated.
    unsafe {
        nix::libc::malloc_trim(0);
    }
}
