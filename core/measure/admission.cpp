#include "measure/admission.hpp"

#include <spdlog/fmt/fmt.h>

#include <algorithm>

namespace gemmlab {

std::string outside_limits(const VariantInfo& variant, const Task& task) {
  if (!task.settings.layout.is_served_by(variant.layouts))
    return task.settings.layout.refusal_by(variant.layouts);
  Limits limits = variant.limits;
  if (task.is_transposed_for(variant.layouts)) std::swap(limits.m_multiple, limits.n_multiple);
  const auto multiple = [](const char* name, std::int64_t value, int of) {
    return of <= 1 || value % of == 0
               ? std::string()
               : fmt::format("it needs {} to be a multiple of {}, and {} is not", name, of, value);
  };
  const LayoutShape shape = task.shape();
  for (const std::string& refusal :
       {multiple("m", task.m, limits.m_multiple), multiple("n", task.n, limits.n_multiple),
        multiple("k", task.k, limits.k_multiple),
        multiple("the pitch of A", shape.lda, limits.pitch_multiple),
        multiple(shape.ldb == shape.ldc ? "the pitch of B and C" : "the pitch of B", shape.ldb,
                 limits.pitch_multiple),
        multiple("the pitch of C", shape.ldc, limits.pitch_multiple)}) {
    if (!refusal.empty()) return refusal;
  }
  if (limits.square && (task.m != task.n || task.n != task.k))
    return "it takes one size, so it needs m = n = k";
  if (limits.dense && task.settings.pad != 0) return "it takes no pitches, so it needs pad = 0";
  if (limits.product_only && (task.settings.alpha != 1 || task.settings.beta != 0)) {
    return "it takes no alpha or beta, so it needs alpha = 1 and beta = 0";
  }
  if (limits.no_alpha && task.settings.alpha != 1)
    return "it takes no alpha, so it needs alpha = 1";
  if (limits.no_beta && task.settings.beta != 0) return "it takes no beta, so it needs beta = 0";
  if (limits.adds_only && (task.settings.alpha != 1 || task.settings.beta != 1))
    return "it computes C += A B, so it needs alpha = 1 and beta = 1";
  return {};
}

std::string other_shape(const VariantInfo& variant, const Task& task) {
  if (variant.built_for == Sizes{} || variant.built_for == task.sizes_seen_by(variant.layouts))
    return {};
  return fmt::format("it was compiled for {} only", shape_text(variant.built_for));
}

std::string beyond_device(const DeviceInfo& device, const Task& task) {
  return task.dtype == ElementType::of<double>() && !device.has_fp64
             ? "this device has no FP64; try --dtype f32"
             : "";
}

std::string too_large(const Footprint& needed, const Footprint& free, bool one_pool) {
  const auto refusal = [](double bytes, double room, const char* place) {
    if (bytes <= room) return std::string();
    return fmt::format("it needs {:.0f} bytes ({:.1f} GiB) of {} memory, and {:.1f} GiB are free",
                       bytes, bytes / 0x1p30, place, room / 0x1p30);
  };
  if (one_pool)
    return refusal(needed.device + needed.host, std::min(free.device, free.host),
                   "shared host and device");
  const std::string on_device = refusal(needed.device, free.device, "device");
  return on_device.empty() ? refusal(needed.host, free.host, "host") : on_device;
}

std::string too_slow_to_emulate(double seconds_a_launch, const Protocol& protocol, int batch) {
  // The first two are never batches.
  const double launches = 2 + (protocol.fewest_launches() - 2.0) * batch;
  const double seconds = seconds_a_launch * launches;
  if (seconds <= protocol.timeout) return {};
  return fmt::format(
      "it is too slow to emulate: {} launches would take about {:.3g} s, over the timeout of {:g} "
      "s; lower the size or raise --timeout",
      launches, seconds, protocol.timeout);
}

double emulated_seconds(const Task& task, int cores) {
  // About what the quicker kernels of the ladder reach on one core.
  constexpr double kOperationsPerSecond = 2e9;
  return problem_named(task.problem).operations(task) / kOperationsPerSecond /
         std::clamp(cores, 1, 16);
}

}  // namespace gemmlab
