//! The stored files that were asked for last. All who download one share its bytes, and it is
//! compressed once.

use std::sync::Arc;

use hashlink::LruCache;
use tokio::sync::Mutex;

use crate::http::File;

const MOST_BYTES: usize = 64 << 20;
const MOST_FILES: usize = 4096;

/// The lock is held while a file is read, so that a rush for one reads it once.
pub(crate) struct Cache(Mutex<LruCache<String, Arc<File>>>);

impl Default for Cache {
    fn default() -> Cache {
        Cache(Mutex::new(LruCache::new(MOST_FILES)))
    }
}

impl Cache {
    /// A key must always mean the same bytes.
    pub async fn get(
        &self,
        key: String,
        content_type: &str,
        read: impl Future<Output = sqlx::Result<Vec<u8>>>,
    ) -> sqlx::Result<Arc<File>> {
        let mut files = self.0.lock().await;
        if let Some(file) = files.get(&key) {
            return Ok(Arc::clone(file));
        }
        // Replays are packed already.
        let is_packed = content_type == "application/octet-stream";
        let file = Arc::new(File::new(read.await?.into(), content_type, !is_packed));
        let mut bytes: usize = files.iter().map(|(_, file)| file.body.len()).sum();
        while bytes + file.body.len() > MOST_BYTES
            && let Some((_, oldest)) = files.remove_lru()
        {
            bytes -= oldest.body.len();
        }
        files.insert(key, Arc::clone(&file));
        Ok(file)
    }
}
