// Tensor's copies, within a device and between two.

#include "core/cards.h"
#include "core/device_block.h"
#include "core/slots/elementwise.h"
#include "core/strides.h"

namespace ndops {
namespace {

/// The stream for work on a tensor on a card, once it waits for whatever it must.
Stream& ordered_stream(const Tensor& tensor, const LaunchContext& context, Access access) {
  Stream& stream = stream_for(tensor.device(), context);
  DeviceBlock::order(tensor, stream, access);
  return stream;
}

void copy_within_device(const Tensor& source, const Tensor& target, LaunchContext context) {
  context.device = target.device();
  if (!context.device.is_cpu()) {
    ordered_stream(source, context, Access::read_only);
    ordered_stream(target, context, Access::read_write);
  }
  helpers::copy(context, source, target);
}

/// Only contiguous elements cross the bus, and between two cards they pass through the host.
void transfer(const Tensor& source, const Tensor& target, const LaunchContext& context) {
  if (!target.is_contiguous() || source.shape() != target.shape()) {
    target.copy_from(source.to(target.device(), context), context);
  } else if (target.device().is_cpu()) {
    const Tensor dense = source.contiguous(context);
    ordered_stream(dense, context, Access::read_only)
        .download(dense.bytes(), target.mutable_bytes(), target.size_in_bytes());
  } else {
    const Tensor dense = source.to({}, context).contiguous(context);
    ordered_stream(target, context, Access::read_write)
        .upload(dense.bytes(), target.mutable_bytes(), target.size_in_bytes());
  }
}

Tensor copy_on(Device device, const Tensor& source, const LaunchContext& context) {
  const StreamScope scope(context);
  Tensor copy = Tensor::empty(source.dtype(), source.shape(), device);
  copy.copy_from(source, context);
  return copy;
}

}  // namespace

Tensor Tensor::clone(const LaunchContext& context) const {
  return copy_on(device_, *this, context);
}

Tensor Tensor::to(Device device, const LaunchContext& context) const {
  return device == device_ || !defined() ? *this : copy_on(device, *this, context);
}

void Tensor::copy_from(const Tensor& source, const LaunchContext& context) const {
  source.require_dtype(dtype());
  mutable_bytes();
  if (is_same_view(source)) return;
  if (source.shape() != shape()) require_broadcasts_to(source.shape(), shape());
  if (size_ == 0) return;
  if (source.device_ != device_) return transfer(source, *this, context);
  Tensor values = overlaps(source) ? source.clone(context) : source;
  if (values.shape() != shape()) values = values.broadcast_to(shape());
  copy_within_device(values, *this, context);
}

}  // namespace ndops
