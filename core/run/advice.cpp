#include "run/advice.hpp"

#include <spdlog/fmt/fmt.h>

#include "support/text.hpp"

namespace gemmlab {
namespace {

std::string on_layout(const Clues& clues, const Task& task) {
  if (!clues.fitting_layout) return {};
  return fmt::format(
      "The result fits the layout {0}, not {1}; if the kernel is meant for that, try --layout "
      "{0}. ",
      clues.fitting_layout->name(), task.settings.layout.name());
}

std::string on_coverage(const Clues& clues, const Task& task) {
  if (clues.unwritten == 0) return {};
  const std::size_t entries = std::size_t{1} * task.m * task.n;
  if (clues.unwritten == entries) return "No entry of C was written. ";
  const bool is_in_corner = clues.written_rows * clues.written_columns < entries;
  return fmt::format("{} of the {} entries of C were never written{}. ", clues.unwritten, entries,
                     is_in_corner
                         ? fmt::format(", and the others lie in its first {} rows and {} columns",
                                       clues.written_rows, clues.written_columns)
                         : "");
}

std::string on_values(const Clues& clues, const Task& task) {
  if (clues.not_finite == NotFinite::kStrayRead)
    return std::string("; it reads outside ") +
           (task.settings.has_scales() ? "A, B or their scales"
            : task.settings.has_bias() ? "A, B or the bias"
                                       : "A or B") +
           ", as C is finite once their guard bands and padding hold "
           "zeros in place of NaN";
  if (clues.not_finite != NotFinite::kOverflow) return {};
  return fmt::format("; a value overflows on the way, as C is finite when A and B are zero{}",
                     task.dtype == ElementType::of<Half>() ? " (f16 ends at 65504)" : "");
}

std::string on_bounds(const Setup& setup) {
  const std::string& place = setup.kernel->invocation.bounds_place;
  const int block = setup.params.at("block");
  if (place.empty() || block != setup.kernel->with_defaults({}).at("block")) return {};
  return fmt::format("The __launch_bounds__ at {} allow no larger block than this one. ", place);
}

}  // namespace

Outcome with_advice(Outcome failure, const Task& task, const Setup& setup) {
  const Clues clues = failure.clues.value_or(Clues());
  failure.reason += on_values(clues, task);
  if (failure.draw != 0)
    failure.reason += fmt::format("; --draw {} repeats its inputs", failure.draw);
  const Kernel& kernel = *setup.kernel;
  // A kernel that passes at a lower precision has the right launch and layout, so it gets no advice
  // on those.
  if (const std::optional<Precision>& lower = failure.passing_precision) {
    failure.reason += fmt::format(
        ". It keeps {} binary digits{}, and would pass with --precision {}", lower->digits,
        task.dtype.has_wider_sums() ? " in its sums" : "", lower->name());
    if (task.dtype.is_8_bit() && lower->name() == "14")
      failure.reason +=
          ". Hopper's tensor cores keep no more of an FP8 sum, so on positive data it loses about "
          "7% "
          "at k = 4096. To lose under 0.1%, add the sum of each 128 steps to an f32 total";
    if (task.dtype.part() == ElementType::of<float>() && !kernel.advice_on_tf32.empty() &&
        std::abs(lower->digits - Precision::from("tf32").value_or(*lower).digits) <= 1)
      failure.reason += ". " + kernel.advice_on_tf32;
    return failure;
  }
  if (!failure.passing_flags.empty() && kernel.invocation.launched_by.empty()) {
    failure.reason =
        fmt::format("It would pass with {}. The fault: {}", failure.passing_flags, failure.reason);
    return failure;
  }
  if (kernel.keeps_b && !task.settings.has_activation() && failure.status == Status::kWrong)
    failure.reason +=
        ". If the layer applies a function to each entry, give that with --activation";
  if (kernel.usual_sizes != Sizes{} && kernel.usual_sizes != task.sizes())
    failure.reason +=
        ". Its file is for " + shape_text(kernel.usual_sizes) + ", and may count on that";
  const std::string layout = kernel.reads_as_told ? on_layout(clues, task) : "";
  const bool is_explained = clues.not_finite == NotFinite::kOverflow && clues.unwritten == 0 &&
                            kernel.invocation.launched_by.empty();
  if (kernel.execution != Execution::kGuessedLaunch || is_explained) {
    if (!layout.empty()) failure.reason = layout + "The fault: " + failure.reason;
    return failure;
  }
  const Invocation& invocation = kernel.invocation;
  if (!invocation.launched_by.empty()) {
    return {
        .status = Status::kSkipped,
        .reason = fmt::format(
            "it does not work with the launch that gemmlab guessed; see {}, which gives it its own",
            listed(invocation.launched_by)),
        .cause = Cause::kGuessedLaunch};
  }
  const int block = setup.params.at("block");
  const int tile = setup.params.at("tile");
  const std::string launch = fmt::format(
      "It was launched with {0}x{0} threads a block, x along columns, and one block for each "
      "{1}x{1} entries (block={0} tile={1}). If it needs another launch, try --block and --tile, "
      "or "
      "edit this: {2}",
      block, tile, shell_line({"--call", invocation.with_launch(setup.params)}));
  // Entries that were never written, or a launch that did not end well, point to the guess.
  const bool is_guess_suspect = clues.unwritten > 0 || failure.status != Status::kWrong;
  const std::string hints = on_coverage(clues, task) + layout + on_bounds(setup);
  failure.reason =
      is_guess_suspect
          ? fmt::format(
                "gemmlab guessed the launch, and the guess may be the cause. {}{}. The fault: {}",
                hints, launch, failure.reason)
          : fmt::format("{}{}{}. gemmlab guessed the launch. {}", hints,
                        hints.empty() ? "" : "The fault: ", failure.reason, launch);
  return failure;
}

}  // namespace gemmlab
