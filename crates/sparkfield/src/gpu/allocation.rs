//! Allocations that fail because the device is out of memory.
//!
//! wgpu returns an invalid resource from a failed allocation. Recording a command that uses one invalidates the whole
//! encoder, which is the host's. So after a failure within [`try_allocate`], this module's siblings record nothing more
//! into that encoder. A stage therefore needs no error path. It must only never allocate while it has a pass open, or
//! between two passes that are inconsistent without each other.

use std::cell::RefCell;
use std::task::{Context, Poll, Waker};

use crate::model::SetupError;

/// The state of the innermost [`try_allocate`].
struct Watch {
    device: wgpu::Device,
    /// It exists after a failure, and captures the errors of creating views and bind groups from the invalid resource.
    validation_scope: Option<wgpu::ErrorScopeGuard>,
}

thread_local! {
    /// Per thread, as wgpu's error scopes are. While it is `None`, errors go to the host's handler.
    static WATCH: RefCell<Option<Watch>> = const { RefCell::new(None) };
}

/// Restores the outer watch when it is dropped, also during a panic.
struct OuterWatch(Option<Watch>);

impl Drop for OuterWatch {
    fn drop(&mut self) {
        WATCH.replace(self.0.take());
    }
}

/// Returns `None` if the device ran out of memory during `work`. The resources that it created are then unusable.
///
/// Browsers report a failure asynchronously, to the host's error handler.
pub(crate) fn try_allocate<T>(device: &wgpu::Device, work: impl FnOnce() -> T) -> Option<T> {
    let watch = (!cfg!(target_family = "wasm")).then(|| Watch { device: device.clone(), validation_scope: None });
    let _outer_watch = OuterWatch(WATCH.replace(watch));
    let result = work();
    (!has_allocation_failed()).then_some(result)
}

/// [`try_allocate`], for a call that returns a [`SetupError`].
pub(crate) fn try_set_up<T>(
    device: &wgpu::Device,
    work: impl FnOnce() -> Result<T, SetupError>,
) -> Result<T, SetupError> {
    try_allocate(device, work).unwrap_or(Err(SetupError::OutOfMemory))
}

/// Returns true if an allocation has failed within the innermost [`try_allocate`].
pub(crate) fn has_allocation_failed() -> bool {
    WATCH.with_borrow(|watch| watch.as_ref().is_some_and(|watch| watch.validation_scope.is_some()))
}

/// Calls the host's `record`, whose errors are the host's own, unless an allocation has failed.
pub(crate) fn call_host(record: impl FnOnce()) {
    if !has_allocation_failed() {
        let _outer_watch = OuterWatch(WATCH.take());
        record();
    }
}

/// Every wgpu call that allocates device memory must be made within `allocate`.
pub(super) fn watch_allocation<T: 'static>(allocate: impl FnOnce() -> T) -> T {
    WATCH.with_borrow_mut(|watch| {
        let Some(Watch { device, validation_scope }) = watch else { return allocate() };
        let memory_scope = device.push_error_scope(wgpu::ErrorFilter::OutOfMemory);
        let resource = allocate();
        let has_failed = pop_error(memory_scope).is_some();
        #[cfg(test)]
        let has_failed = has_failed || mock::fail_if_exhausted(&resource);
        if has_failed {
            validation_scope.get_or_insert_with(|| device.push_error_scope(wgpu::ErrorFilter::Validation));
        }
        resource
    })
}

/// Returns the error that `scope` has captured. Outside browsers, it is known at once.
pub(super) fn pop_error(scope: wgpu::ErrorScopeGuard) -> Option<wgpu::Error> {
    match std::pin::pin!(scope.pop()).poll(&mut Context::from_waker(Waker::noop())) {
        Poll::Ready(error) => error,
        Poll::Pending => None,
    }
}

/// The failed allocations of one [`Recover`] object.
pub(crate) struct FailureRecord {
    device: wgpu::Device,
    pub count: u64,
    /// True if recreating the resources failed too.
    needs_recreation: bool,
}

impl FailureRecord {
    pub fn new(device: &wgpu::Device) -> Self {
        Self { device: device.clone(), count: 0, needs_recreation: false }
    }
}

/// An object that allocates during frames.
pub(crate) trait Recover: Sized {
    fn get_failure_record(&mut self) -> &mut FailureRecord;

    /// Replaces every resource that a frame may have allocated, since any of them may be invalid.
    fn recreate_resources(&mut self);

    /// Returns `None` if an allocation failed. The commands from that point on were not recorded.
    fn try_record<T>(&mut self, record: impl FnOnce(&mut Self) -> T) -> Option<T> {
        let result = try_allocate(&self.get_failure_record().device.clone(), || {
            self.finish_recovery();
            record(self)
        });
        if result.is_none() {
            self.begin_recovery();
        }
        result
    }

    /// Call it after a failure. It also frees the memory of the resources that it replaces.
    fn begin_recovery(&mut self) {
        let device = self.get_failure_record().device.clone();
        let needs_recreation = try_allocate(&device, || self.recreate_resources()).is_none();
        let record = self.get_failure_record();
        (record.count, record.needs_recreation) = (record.count + 1, needs_recreation);
    }

    /// Call it within [`try_allocate`], before recording.
    fn finish_recovery(&mut self) {
        if std::mem::take(&mut self.get_failure_record().needs_recreation) {
            self.recreate_resources();
        }
    }
}

/// Simulates a device that is out of memory, on this thread.
#[cfg(test)]
pub(crate) mod mock {
    use std::any::Any;
    use std::cell::Cell;

    thread_local! {
        /// The number of watched allocations that will succeed, or `None` for all.
        pub static REMAINING_ALLOCATIONS: Cell<Option<u32>> = const { Cell::new(None) };
    }

    /// Using a destroyed resource is an error, as using an invalid one is.
    pub(super) fn fail_if_exhausted(resource: &dyn Any) -> bool {
        let remaining_count = REMAINING_ALLOCATIONS.get();
        REMAINING_ALLOCATIONS.set(remaining_count.map(|count| count.saturating_sub(1)));
        if remaining_count == Some(0) {
            resource.downcast_ref().inspect(|buffer| wgpu::Buffer::destroy(buffer));
            resource.downcast_ref().inspect(|texture| wgpu::Texture::destroy(texture));
        }
        remaining_count == Some(0)
    }
}
