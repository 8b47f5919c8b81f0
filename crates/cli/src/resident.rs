//! Gives the system back the memory that starting used.

/// This holds up every thread that allocates, so it is for before the first player.
pub fn trim_heap() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    linux::trim_heap();
}

/// Most of the program's own code and tables are for starting and compiling, and are not used again
/// until a deploy. What is used comes back from the system's cache.
pub fn unmap_code() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    linux::unmap_code();
}

#[cfg(all(target_os = "linux", target_env = "gnu"))]
#[allow(unsafe_code)]
mod linux {
    use std::ops::Range;

    use nix::libc;

    /// glibc keeps freed pages that lie between live ones.
    pub fn trim_heap() {
        // SAFETY: it takes no pointers, and releases only pages that nothing has allocated.
        unsafe { libc::malloc_trim(0) };
    }

    pub fn unmap_code() {
        let maps = std::fs::read_to_string("/proc/self/maps").unwrap_or_default();
        let all = Vec::from_iter(maps.lines().filter_map(Mapping::of_file));
        let here = unmap_code as *const () as usize;
        let Some(code) = all.iter().find(|it| it.addresses.contains(&here)) else { return };
        // What the loader relocates, and then makes read-only, lies after the code.
        let is_untouched = |it: &&Mapping| {
            it.inode == code.inode && !it.is_writable && it.addresses.start <= code.addresses.start
        };
        for Mapping { addresses, .. } in all.iter().filter(is_untouched) {
            // SAFETY: these pages are a file's and were never written, so they read the same after.
            unsafe { libc::madvise(addresses.start as _, addresses.len(), libc::MADV_DONTNEED) };
        }
    }

    struct Mapping {
        addresses: Range<usize>,
        is_writable: bool,
        inode: u64,
    }

    impl Mapping {
        /// Reads `55bea723d000-55bea94b1000 r-xp 00d40000 fe:00 1234 /usr/bin/tickroom`.
        fn of_file(line: &str) -> Option<Mapping> {
            let [addresses, access, _, _, inode, ..] = Vec::from_iter(line.split(' '))[..] else {
                return None;
            };
            let (start, end) = addresses.split_once('-')?;
            let [start, end] = [start, end].map(|it| usize::from_str_radix(it, 16).ok());
            let inode = inode.parse().ok().filter(|inode| *inode != 0)?;
            Some(Mapping { addresses: start?..end?, is_writable: access.contains('w'), inode })
        }
    }
}
