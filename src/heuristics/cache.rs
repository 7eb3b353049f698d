//! A disk cache for tables that are slow to build.
//!
//! A file's name is a digest of the table's cache key. Its contents are the table, followed by a checksum of the name
//! and the table. If a file cannot be read or verified, the table is rebuilt; if it cannot be written, it is skipped.

use std::fs::{self, File};
use std::hash::{Hash, Hasher};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, SystemTime};

use etcetera::BaseStrategy;

use crate::base::error::SearchError;
use crate::base::memory::allocate_table;
use crate::base::monitor::ResourceMonitor;

/// Increment this whenever the table for an existing cache key changes.
const FORMAT_VERSION: u32 = 1;
const FILE_EXTENSION: &str = "table";
const DEFAULT_MIN_BUILD_TIME: Duration = Duration::from_secs(1);
const DEFAULT_MAX_BYTES: u64 = 4 << 30;

#[derive(Clone)]
pub struct TableCache {
    /// `None` disables the cache.
    pub directory: Option<PathBuf>,
    /// A table that is built in less time is not stored.
    min_build_time: Duration,
    /// The limit on the total size of the tables. The least recently used are evicted first.
    pub max_bytes: u64,
}

pub struct CacheEntry {
    pub path: PathBuf,
    pub size_in_bytes: u64,
    /// The file's modification time, which every read updates.
    last_use_time: SystemTime,
}

impl Default for TableCache {
    fn default() -> Self {
        Self::new(None, DEFAULT_MIN_BUILD_TIME)
    }
}

impl TableCache {
    /// Creates a cache in `directory` that stores the tables which took at least `min_build_time` to build.
    pub fn new(directory: Option<PathBuf>, min_build_time: Duration) -> Self {
        Self { directory, min_build_time, max_bytes: DEFAULT_MAX_BYTES }
    }

    pub fn from_user_directory() -> Self {
        let platform_directory = etcetera::base_strategy::choose_native_strategy().ok().map(|base| base.cache_dir());
        // `etcetera` fails without a home directory, even if `XDG_CACHE_HOME` is set.
        let xdg_directory = std::env::var_os("XDG_CACHE_HOME").map(PathBuf::from);
        Self::new(select_cache_directory(platform_directory, xdg_directory), DEFAULT_MIN_BUILD_TIME)
    }

    /// Returns the cached table for `cache_key`, or else the result of `build`, which must depend only on `cache_key`.
    pub fn load_or_build_table(
        &self,
        cache_key: &impl Hash,
        monitor: &ResourceMonitor,
        build: impl FnOnce() -> Result<Vec<u64>, SearchError>,
    ) -> Result<Vec<u64>, SearchError> {
        let Some(directory) = &self.directory else { return build() };
        let table_file = TableFile::new(directory, cache_key);
        let start_time = Instant::now();
        if let Some(table) = table_file.read_table(monitor) {
            return Ok(table);
        }
        let table = build()?;
        if start_time.elapsed() >= self.min_build_time {
            // A failure only means that the next run builds the table again.
            let _ = self.store_table(directory, &table_file, &table);
        }
        Ok(table)
    }

    /// Evicts entries until `table` fits, and writes it. Does nothing if it exceeds `max_bytes`.
    fn store_table(&self, directory: &Path, table_file: &TableFile, table: &[u64]) -> io::Result<()> {
        let Some(remaining_bytes) = self.max_bytes.checked_sub(size_of_val(table) as u64) else { return Ok(()) };
        create_private_directory(directory)?;
        self.shrink_to(remaining_bytes)?;
        // The rename is atomic. The suffix makes the file of an interrupted write subject to eviction.
        let mut file = tempfile::Builder::new().suffix(&format!(".{FILE_EXTENSION}")).tempfile_in(directory)?;
        file.write_all(bytemuck::must_cast_slice(table))?;
        file.write_all(table_file.compute_checksum(table).as_bytes())?;
        file.persist(&table_file.path)?;
        Ok(())
    }

    /// Lists the cache files, including partially written ones, from the least recently used.
    pub fn list_entries(&self) -> Vec<CacheEntry> {
        let Some(Ok(files)) = self.directory.as_ref().map(fs::read_dir) else { return Vec::new() };
        let mut entries = Vec::new();
        for file in files.flatten() {
            let path = file.path();
            if path.extension().is_some_and(|extension| extension == FILE_EXTENSION)
                && let Ok(metadata) = file.metadata()
                && metadata.is_file()
                && let Ok(last_use_time) = metadata.modified()
            {
                entries.push(CacheEntry { path, size_in_bytes: metadata.len(), last_use_time });
            }
        }
        entries.sort_by_key(|entry| entry.last_use_time);
        entries
    }

    /// Removes the least recently used files until the total size is less than `limit_in_bytes` or no file remains.
    pub fn shrink_to(&self, limit_in_bytes: u64) -> io::Result<()> {
        let entries = self.list_entries();
        let mut total_bytes: u64 = entries.iter().map(|entry| entry.size_in_bytes).sum();
        for entry in entries {
            if total_bytes < limit_in_bytes {
                break;
            }
            // Another process may have removed the file.
            if let Err(error) = fs::remove_file(&entry.path)
                && error.kind() != io::ErrorKind::NotFound
            {
                return Err(error);
            }
            total_bytes -= entry.size_in_bytes;
        }
        Ok(())
    }
}

/// The file for one cache key. It need not exist.
struct TableFile {
    path: PathBuf,
    key_digest: blake3::Hash,
}

impl TableFile {
    fn new(directory: &Path, cache_key: &impl Hash) -> Self {
        let mut hasher = DigestHasher(blake3::Hasher::new());
        (FORMAT_VERSION, env!("CARGO_PKG_VERSION"), cache_key).hash(&mut hasher);
        let key_digest = hasher.0.finalize();
        Self { path: directory.join(key_digest.to_hex().as_str()).with_extension(FILE_EXTENSION), key_digest }
    }

    fn compute_checksum(&self, table: &[u64]) -> blake3::Hash {
        blake3::keyed_hash(self.key_digest.as_bytes(), bytemuck::must_cast_slice(table))
    }

    /// Returns `None` if the file is missing, unreadable or corrupt, or if its table exceeds the memory limit.
    fn read_table(&self, monitor: &ResourceMonitor) -> Option<Vec<u64>> {
        let mut file = File::open(&self.path).ok()?;
        let table_bytes = usize::try_from(file.metadata().ok()?.len()).ok()?.checked_sub(blake3::OUT_LEN)?;
        monitor.check_allocation(table_bytes).ok()?;
        let mut table: Vec<u64> = allocate_table(table_bytes / size_of::<u64>());
        let mut stored_checksum = [0; blake3::OUT_LEN];
        file.read_exact(bytemuck::must_cast_slice_mut(&mut table)).ok()?;
        file.read_exact(&mut stored_checksum).ok()?;
        // The use time affects only the eviction order, so a read-only cache still works.
        let _ = File::options().write(true).open(&self.path).and_then(|file| file.set_modified(SystemTime::now()));
        (self.compute_checksum(&table) == stored_checksum).then_some(table)
    }
}

/// Feeds a `Hash` value to BLAKE3. The bytes may differ between platforms and compilers, which only causes a miss.
struct DigestHasher(blake3::Hasher);

impl Hasher for DigestHasher {
    fn write(&mut self, bytes: &[u8]) {
        self.0.update(bytes);
    }

    fn finish(&self) -> u64 {
        unreachable!("the digest is read with `blake3::Hasher::finalize`")
    }
}

/// Falls back to `xdg_directory` if it is absolute, as the XDG specification requires.
fn select_cache_directory(platform_directory: Option<PathBuf>, xdg_directory: Option<PathBuf>) -> Option<PathBuf> {
    let base_directory = platform_directory.or(xdg_directory.filter(|path| path.is_absolute()))?;
    Some(base_directory.join("minsteps"))
}

/// Creates `directory` and its missing ancestors, on Unix with mode 0700.
fn create_private_directory(directory: &Path) -> io::Result<()> {
    let mut builder = fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(directory)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::limits::Limits;

    /// Returns the first word of the table for `cache_key`. On a miss, the table is `word_count` copies of `fill`.
    fn load_word(cache: &TableCache, cache_key: &str, fill: u64, word_count: usize) -> u64 {
        let table = cache
            .load_or_build_table(&cache_key, &ResourceMonitor::new(Limits::default(), None), || {
                Ok(vec![fill; word_count])
            })
            .unwrap();
        assert!(table.iter().all(|&word| word == table[0]));
        table[0]
    }

    /// Creates a cache that stores every table, and has capacity for three tables of 100 words.
    fn create_cache(directory: &tempfile::TempDir) -> TableCache {
        TableCache {
            directory: Some(directory.path().join("minsteps")),
            min_build_time: Duration::ZERO,
            max_bytes: 2500,
        }
    }

    #[test]
    fn a_table_is_built_once_for_each_cache_key() {
        let directory = tempfile::tempdir().unwrap();
        let cache = create_cache(&directory);
        assert_eq!(
            [("a", 1), ("b", 2), ("a", 3)].map(|(cache_key, fill)| load_word(&cache, cache_key, fill, 100)),
            [1, 2, 1]
        );
    }

    #[test]
    fn a_table_below_min_build_time_is_not_stored() {
        let directory = tempfile::tempdir().unwrap();
        let cache = TableCache { min_build_time: Duration::MAX, ..create_cache(&directory) };
        assert_eq!([1, 2].map(|fill| load_word(&cache, "a", fill, 100)), [1, 2]);
    }

    #[test]
    fn a_corrupt_file_is_rebuilt() {
        let corruptions: [fn(&mut Vec<u8>); 4] =
            [|bytes| bytes[9] ^= 1, |bytes| bytes.truncate(500), Vec::clear, |bytes| bytes.extend([0; 8])];
        for corrupt in corruptions {
            let directory = tempfile::tempdir().unwrap();
            let cache = create_cache(&directory);
            load_word(&cache, "a", 1, 100);
            let path = &cache.list_entries()[0].path;
            let mut bytes = fs::read(path).unwrap();
            corrupt(&mut bytes);
            fs::write(path, bytes).unwrap();
            assert_eq!([2, 3].map(|fill| load_word(&cache, "a", fill, 100)), [2, 2]);
        }
    }

    #[test]
    fn a_file_truncated_to_any_length_is_rebuilt() {
        let directory = tempfile::tempdir().unwrap();
        let cache = create_cache(&directory);
        load_word(&cache, "a", 1, 4);
        let path = &cache.list_entries()[0].path;
        let contents = fs::read(path).unwrap();
        for length in 0..contents.len() {
            fs::write(path, &contents[..length]).unwrap();
            assert_eq!(load_word(&cache, "a", 2, 4), 2, "length {length}");
            assert_eq!(load_word(&cache, "a", 3, 4), 2, "length {length}");
        }
    }

    #[test]
    fn two_concurrent_writers_leave_one_valid_file() {
        const WORD_COUNT: usize = 1 << 14;
        for _ in 0..20 {
            let directory = tempfile::tempdir().unwrap();
            let cache = TableCache { max_bytes: 1 << 30, ..create_cache(&directory) };
            let barrier = std::sync::Barrier::new(2);
            let write_table = |fill| {
                let build = || {
                    // Both writers have missed the cache before either writes.
                    barrier.wait();
                    Ok(vec![fill; WORD_COUNT])
                };
                let table =
                    cache.load_or_build_table(&"a", &ResourceMonitor::new(Limits::default(), None), build).unwrap();
                assert_eq!(table, vec![fill; WORD_COUNT]);
            };
            std::thread::scope(|scope| {
                scope.spawn(|| write_table(1));
                scope.spawn(|| write_table(2));
            });
            assert_eq!(fs::read_dir(cache.directory.as_ref().unwrap()).unwrap().count(), 1);
            assert!(matches!(load_word(&cache, "a", 3, WORD_COUNT), 1 | 2));
        }
    }

    #[cfg(unix)]
    #[test]
    fn the_directory_is_created_with_mode_0700() {
        use std::os::unix::fs::PermissionsExt;
        let directory = tempfile::tempdir().unwrap();
        load_word(&create_cache(&directory), "a", 1, 100);
        assert_eq!(fs::metadata(directory.path().join("minsteps")).unwrap().permissions().mode() & 0o777, 0o700);
    }

    #[cfg(unix)]
    #[test]
    fn xdg_cache_home_applies_without_a_home_directory() {
        assert_eq!(select_cache_directory(None, Some("/cache".into())), Some("/cache/minsteps".into()));
        assert_eq!(select_cache_directory(None, Some("relative".into())), None);
        assert_eq!(select_cache_directory(None, None), None);
    }

    #[test]
    fn the_file_of_another_cache_key_is_rejected() {
        let directory = tempfile::tempdir().unwrap();
        let cache = create_cache(&directory);
        load_word(&cache, "a", 1, 100);
        load_word(&cache, "b", 2, 100);
        let [first, second] = &cache.list_entries()[..] else { panic!("expected 2 cache entries") };
        let contents = [first, second].map(|entry| fs::read(&entry.path).unwrap());
        fs::write(&first.path, &contents[1]).unwrap();
        fs::write(&second.path, &contents[0]).unwrap();
        assert_eq!([load_word(&cache, "a", 3, 100), load_word(&cache, "b", 4, 100)], [3, 4]);
    }

    #[test]
    fn the_total_size_is_bounded() {
        let directory = tempfile::tempdir().unwrap();
        let cache = create_cache(&directory);
        for (cache_key, word_count) in [("a", 100), ("b", 100), ("c", 100), ("d", 100), ("e", 1000)] {
            load_word(&cache, cache_key, 1, word_count);
        }
        assert_eq!(cache.list_entries().len(), 3);
    }

    #[test]
    fn failure_to_create_the_directory_is_ignored() {
        let directory = tempfile::tempdir().unwrap();
        fs::write(directory.path().join("minsteps"), "a file").unwrap();
        assert_eq!([1, 2].map(|fill| load_word(&create_cache(&directory), "a", fill, 100)), [1, 2]);
    }
}
