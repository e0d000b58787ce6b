//! How many cores and how much memory this process can have.

use std::cell::Cell;
use std::fs;
use std::path::Path;
use std::time::{Duration, Instant};

use sysinfo::{MemoryRefreshKind, System};

/// The memory of a system that will not say what it has.
const ASSUMED_BYTES: u64 = 4 << 30;

/// Asking the system takes longer than solving a small hand, so its answer is kept for this long.
const FRESH: Duration = Duration::from_secs(1);

#[derive(Clone, Copy)]
pub(crate) struct Machine {
    pub cores: usize,
    pub memory: usize,
    asked: Instant,
}

impl Machine {
    pub fn now() -> Self {
        thread_local!(static LAST: Cell<Option<Machine>> = const { Cell::new(None) });
        LAST.get().filter(|last| last.asked.elapsed() < FRESH).unwrap_or_else(|| {
            let cores = std::thread::available_parallelism().map_or(1, usize::from);
            let machine = Self { cores, memory: available_memory(), asked: Instant::now() };
            LAST.set(Some(machine));
            machine
        })
    }
}

/// The machine's memory, or the limit of this process's container, service or cluster job.
fn available_memory() -> usize {
    let mut system = System::new();
    system.refresh_memory_specifics(MemoryRefreshKind::nothing().with_ram());
    let total = Some(system.total_memory()).filter(|&total| total > 0).unwrap_or(ASSUMED_BYTES);
    let memberships = fs::read_to_string("/proc/self/cgroup").unwrap_or_default();
    let limit = cgroup_limit(&memberships, Path::new("/sys/fs/cgroup")).unwrap_or(u64::MAX);
    usize::try_from(total.min(limit)).unwrap_or(usize::MAX)
}

/// The least limit on the process's own control group and those above it. `sysinfo` reads only the
/// root's, and Slurm and systemd set theirs further down. Each line of `memberships` is
/// `id:controllers:path`, with no controllers under version 2.
fn cgroup_limit(memberships: &str, mount: &Path) -> Option<u64> {
    let of_line = |line: &str| {
        let (_, rest) = line.split_once(':')?;
        let (controllers, group) = rest.split_once(':')?;
        let files: &[&str] = match controllers {
            "" => &["memory.max", "memory.high"],
            _ if controllers.split(',').any(|name| name == "memory") => &["memory.limit_in_bytes"],
            _ => return None,
        };
        // In a container the path may be the host's, and then only the root is found.
        let groups = Path::new(group.trim_start_matches('/')).ancestors();
        let paths = groups.flat_map(|group| {
            files.iter().map(move |file| mount.join(controllers).join(group).join(file))
        });
        paths.filter_map(|path| fs::read_to_string(path).ok()?.trim().parse::<u64>().ok()).min()
    };
    memberships.lines().filter_map(of_line).min()
}

#[test]
fn the_least_limit_above_the_process_counts() {
    let mount = tempfile::tempdir().unwrap();
    let limits = [
        ("slurm/job_7/memory.max", "16000000000\n"),
        ("slurm/job_7/step_0/memory.max", "max\n"),
        ("slurm/job_8/memory.max", "1000\n"),
        ("service/memory.high", "3000000000\n"),
        ("memory/memory.limit_in_bytes", "9000000000\n"),
        ("memory/slurm/job_9/memory.limit_in_bytes", "2000000000\n"),
    ];
    for (file, limit) in limits {
        let path = mount.path().join(file);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, limit).unwrap();
    }
    let limit = |memberships| cgroup_limit(memberships, mount.path());
    assert_eq!(limit("0::/slurm/job_7/step_0\n"), Some(16_000_000_000));
    assert_eq!(limit("0::/service\n"), Some(3_000_000_000));
    assert_eq!(
        limit("5:cpu:/slurm/job_8\n4:memory:/slurm/job_9/task\n0::/\n"),
        Some(2_000_000_000)
    );
    assert_eq!(limit("4:memory:/docker/host-side-name\n"), Some(9_000_000_000));
    assert_eq!(limit("0::/user\n"), None);
}
