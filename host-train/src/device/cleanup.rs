//! Child processes and temporary folders that end with this process, even when a signal ends it.
//!
//! Signals are caught only once the first child or folder is made, so commands that make none keep the
//! default handling. On Windows nothing is caught, and the console stops the children itself.

use process_wrap::std::{ChildWrapper, CommandWrap};
use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::{self, ChildStderr, ChildStdout, Command, ExitStatus};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, LazyLock, Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::Duration;
use tempfile::TempDir;

static REGISTRY: Mutex<Registry> = Mutex::new(Registry {
    is_watching: false,
    children: BTreeMap::new(),
    folders: Vec::new(),
});
/// The number of the signal that was caught, or 0.
static SIGNAL: LazyLock<Arc<AtomicUsize>> = LazyLock::new(Arc::default);

/// Everything that a signal must clean up.
struct Registry {
    is_watching: bool,
    /// The running children, by process id.
    children: BTreeMap<u32, Box<dyn ChildWrapper>>,
    folders: Vec<TempDir>,
}

impl Registry {
    fn lock() -> MutexGuard<'static, Self> {
        REGISTRY.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The registry, once signals are being caught.
    fn watching() -> io::Result<MutexGuard<'static, Self>> {
        let mut registry = Self::lock();
        if !registry.is_watching {
            #[cfg(unix)]
            watch_signals()?;
            registry.is_watching = true;
        }
        Ok(registry)
    }

    /// If a signal was caught, cleans up and ends the process by that signal.
    fn exit_if_signalled(&mut self) {
        let signal = SIGNAL.load(Ordering::SeqCst) as i32;
        if signal != 0 {
            self.children.values_mut().for_each(stop);
            self.folders.clear();
            let _ = signal_hook::low_level::emulate_default_handler(signal);
            process::exit(128 + signal);
        }
    }
}

#[cfg(unix)]
fn watch_signals() -> io::Result<()> {
    use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM};
    const FATAL: [i32; 4] = [SIGHUP, SIGINT, SIGQUIT, SIGTERM];
    for signal in FATAL {
        signal_hook::flag::register_usize(signal, SIGNAL.clone(), signal as usize)?;
    }
    let mut signals = signal_hook::iterator::Signals::new(FATAL)?;
    thread::Builder::new().spawn(move || {
        loop {
            Registry::lock().exit_if_signalled();
            signals.forever().next();
        }
    })?;
    Ok(())
}

fn stop(child: &mut Box<dyn ChildWrapper>) {
    if let Ok(None) = child.try_wait() {
        // The child may end by itself meanwhile.
        let _ = child.kill();
    }
}

/// A child process that is killed when this is dropped. On Linux it also ends with the thread that
/// started it, which covers SIGKILL.
#[derive(Debug)]
pub struct Child {
    id: u32,
    pub stdout: Option<ChildStdout>,
    pub stderr: Option<ChildStderr>,
}

impl Child {
    /// Starts a program that has no children of its own.
    pub fn spawn(command: Command) -> io::Result<Self> {
        Self::register(command.into())
    }

    /// Starts a program in a process group of its own, so that its children are killed with it.
    pub fn spawn_group(command: Command) -> io::Result<Self> {
        #[cfg(unix)]
        let command = {
            let mut group = CommandWrap::from(command);
            group.wrap(process_wrap::std::ProcessGroup::leader());
            group
        };
        #[cfg(not(unix))]
        let command = command.into();
        Self::register(command)
    }

    fn register(mut command: CommandWrap) -> io::Result<Self> {
        #[cfg(target_os = "linux")]
        command.wrap(process_wrap::std::PropagateThreadDeath::default());
        let mut registry = Registry::watching()?;
        let mut child = command.spawn()?;
        let id = child.id();
        let stdout = child.stdout().take();
        let stderr = child.stderr().take();
        registry.children.insert(id, child);
        Ok(Self { id, stdout, stderr })
    }

    /// The exit status, if the child ends within a few milliseconds.
    pub fn poll(&self) -> io::Result<Option<ExitStatus>> {
        thread::sleep(Duration::from_millis(10));
        let mut registry = Registry::lock();
        let child = registry.children.get_mut(&self.id);
        child.ok_or(io::ErrorKind::NotFound)?.try_wait()
    }

    /// Waits for the child's end, without keeping the signal's thread from the registry.
    pub fn wait(&self) -> io::Result<ExitStatus> {
        loop {
            if let Some(status) = self.poll()? {
                return Ok(status);
            }
        }
    }
}

impl Drop for Child {
    fn drop(&mut self) {
        let mut registry = Registry::lock();
        if let Some(mut child) = registry.children.remove(&self.id) {
            stop(&mut child);
        }
        // A signal to the whole group ends QEMU too, with success. The caller must not report that.
        registry.exit_if_signalled();
    }
}

/// A temporary folder that is removed when this is dropped.
pub struct Folder(PathBuf);

impl Folder {
    pub fn new() -> io::Result<Self> {
        let mut registry = Registry::watching()?;
        let folder = tempfile::tempdir()?;
        let path = folder.path().into();
        registry.folders.push(folder);
        Ok(Self(path))
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    /// Writes the file `name`, and returns it open. A signal's cleanup waits meanwhile, since a new
    /// file could make the folder's removal fail.
    pub fn create(&self, name: &str, contents: &[u8]) -> io::Result<File> {
        let _registry = Registry::lock();
        let mut file = File::create(self.0.join(name))?;
        file.write_all(contents)?;
        Ok(file)
    }
}

impl Drop for Folder {
    fn drop(&mut self) {
        let mut registry = Registry::lock();
        registry.folders.retain(|folder| folder.path() != self.0);
        registry.exit_if_signalled();
    }
}
