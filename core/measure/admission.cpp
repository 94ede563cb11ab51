#include "measure/admission.hpp"

#include <spdlog/fmt/fmt.h>

#include <algorithm>
#include <gemmlab/limits.hpp>

namespace gemmlab {
namespace {

template <class Refusal = Declined>
void decline_if(const std::string& reason) {
  if (!reason.empty()) throw Refusal(reason);
}

std::string other_type_of_c(const VariantEntry& variant, const Task& task) {
  if (variant.dtype_of_c == task.dtype_of_c().name()) return {};
  return fmt::format("its C is {}, not {}; try --c-dtype {}", variant.dtype_of_c,
                     task.dtype_of_c().name(),
                     variant.dtype_of_c == variant.dtype ? "same" : variant.dtype_of_c);
}

std::string beyond_device(const DeviceInfo& device, const Task& task) {
  return task.dtype.part() == ElementType::of<double>() && !device.has_fp64
             ? "this device has no FP64; try --dtype f32"
             : "";
}

std::string too_large_to_watch(const Task& task, const Protocol& protocol, double free_bytes) {
  // Watched blocks take turns on one core, and each word that is written has a record of its own.
  constexpr double kOperationsPerSecond = 3e7, kRecordBytesPerByte = 16;
  const Problem& problem = problem_named(task.problem);
  const double seconds = problem.operations(task) / kOperationsPerSecond;
  if (seconds > protocol.timeout)
    return fmt::format(
        "watching it would take about {:.3g} s, over the timeout of {:g} s; lower the size or "
        "raise --timeout",
        seconds, protocol.timeout);
  return too_large({0, kRecordBytesPerByte * problem.footprint(task).device}, {0, free_bytes},
                   false);
}

// A guess, for before the first launch.
double emulated_seconds(const Task& task, int cores) {
  // About what the quicker kernels of the ladder reach on one core.
  constexpr double kOperationsPerSecond = 2e9;
  return problem_named(task.problem).operations(task) / kOperationsPerSecond /
         std::clamp(cores, 1, 16);
}

}  // namespace

std::string outside_limits(const VariantInfo& variant, const Task& task) {
  const std::string refusal = refusal_of_shape(variant, task.product());
  return refusal.empty()
             ? refusal_of_scalars(variant.limits, {task.settings.alpha, task.settings.alpha_imag},
                                  {task.settings.beta, task.settings.beta_imag})
             : refusal;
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

void require_time_to_emulate(double seconds_a_launch, const Protocol& protocol, const Task& task) {
  // The first two launches and the tests of digits are never batched.
  const double launches =
      protocol.is_brief
          ? 1
          : 2 + (protocol.fewest_launches() - 2.0) * task.settings.batch +
                static_cast<double>(problem_named(task.problem).digit_tests(task).size());
  const double seconds = seconds_a_launch * launches;
  if (seconds <= protocol.timeout) return;
  throw TooLarge(fmt::format(
      "it is too slow to emulate: {} launches would take about {:.3g} s, over the timeout of {:g} "
      "s; lower the size or raise --timeout",
      launches, seconds, protocol.timeout));
}

void set_up(Entrant& entrant, const Task& task, const Protocol& protocol, Device& device,
            double free_on_host) {
  const VariantEntry& variant = *entrant.contender->variant;
  entrant.outcome.arch = device.admit(variant.info.limits.archs);
  decline_if(beyond_device(device.info(), task));
  decline_if(outside_limits(variant.info, task));
  decline_if(other_type_of_c(variant, task));

  const auto require_room = [&] {
    const Footprint free{static_cast<double>(device.free_bytes()), free_on_host};
    decline_if<TooLarge>(too_large(problem_named(task.problem).footprint(task), free,
                                   device.info().shares_host_memory));
  };
  require_room();
  if (protocol.watching != Watching::kOff)
    decline_if<TooLarge>(too_large_to_watch(task, protocol, free_on_host));
  if (entrant.is_emulated && !protocol.list_kernels)
    require_time_to_emulate(emulated_seconds(task, device.info().multiprocessors), protocol, task);
  entrant.launch = variant.factory(task.product(), entrant.contender->params);
  device.throw_if_launch_failed();
  require_room();  // again, now that it has its workspace
}

}  // namespace gemmlab
