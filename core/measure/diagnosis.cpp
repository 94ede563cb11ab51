#include "measure/diagnosis.hpp"

#include <thread>

#include "support/stopwatch.hpp"

namespace gemmlab {
namespace {

using Data = Workload::Data;

// Launches once on each kind of data, and stops after a finding for which `goes_on` is false.
template <class GoesOn>
std::vector<Finding> findings_on(const std::vector<Data>& kinds, const Task& task, Device& device,
                                 const ErasedLaunch& launch, GoesOn goes_on) {
  const std::unique_ptr<Workload> workload =
      problem_named(task.problem).make_workload(task, device);
  Launcher launcher(device, *workload, launch, false);
  std::vector<Finding> findings;
  for (const Data data : kinds) {
    workload->generate(data);
    launcher.fenced(0);
    if (!goes_on(findings.emplace_back(workload->examine({})))) break;
  }
  return findings;
}

std::optional<PassingPrecision> passing_at(Precision precision, std::vector<Data> kinds, Task task,
                                           Device& device, const ErasedLaunch& launch) {
  task.settings.precision = precision;
  kinds.insert(kinds.end(), {Data::kExact, Data::kMeasured});
  const Finding last = findings_on(kinds, task, device, launch, [](const Finding& finding) {
                         return finding.fault.empty();
                       }).back();
  return last.fault.empty() ? std::optional(PassingPrecision{precision, last.accuracy})
                            : std::nullopt;
}

// Sums in 16 bits spoil nearly all rows. A kernel that is wrong in only a few has another fault,
// which the sparser data of a lower precision might miss.
bool spoils_most_rows(const Task& task, Device& device, const ErasedLaunch& launch) {
  const auto stops = [](const Finding& /*finding*/) { return false; };
  const Data data = task.dtype.is_8_bit() ? Data::kLongSums : Data::kExact;
  return 2 * findings_on({data}, task, device, launch, stops).front().errors >
         static_cast<std::size_t>(task.settings.batch_count > 1 ? task.settings.batch_count
                                                                : task.m);
}

}  // namespace

std::optional<PassingPrecision> find_passing_precision(const Task& task, Device& device,
                                                       const ErasedLaunch& launch) {
  constexpr double kSlight = 0x1p-4;
  std::vector<Data> kinds = problem_named(task.problem).digit_tests(task);
  if (kinds.empty() || !find_setting("precision")->is_taken_by(task.problem)) return {};
  if (task.dtype.has_wider_sums()) {
    if (task.settings.precision.digits != 0 || !spoils_most_rows(task, device, launch)) return {};
    std::erase(kinds, Data::kLongSums);
    for (const std::string& name :
         task.dtype.is_8_bit() ? Strings{"14", "f16", "bf16"} : Strings{task.dtype.name()}) {
      const Precision lower = Precision::from(name).value_or(Precision());
      if (const auto found = passing_at(lower, kinds, task, device, launch)) return found;
    }
    return {};
  }
  const auto is_near = [](const Finding& finding) { return finding.relative_error < kSlight; };
  const double error = std::ranges::max(findings_on(kinds, task, device, launch, is_near), {},
                                        &Finding::relative_error)
                           .relative_error;
  if (error == 0 || error >= kSlight) return {};

  // Rounding to d digits errs by up to 2^-d, and truncating by twice that. Sums may cost a few
  // more.
  const int most =
      std::min(-std::ilogb(error), task.settings.precision.digits_or(task.dtype.digits()) - 1);
  for (int digits = most; digits >= std::max(most - 3, Precision::kFewestDigits); --digits) {
    if (const auto found = passing_at({digits}, kinds, task, device, launch)) return found;
  }
  return {};
}

// The two kinds of launch come in an irregular order, so that a kernel which fails on every second
// launch is not mistaken for one on the wrong stream.
bool ignores_its_stream(Launcher& launcher, Workload& workload) {
  return std::ranges::all_of(
      std::array{true, true, false, false, false, true, false, true}, [&](bool is_fenced) {
        const Launcher::Sample sample =
            is_fenced ? launcher.fenced(secret_draw()) : launcher.in_stream(secret_draw());
        return is_fenced ==
               (sample.fault.empty() && workload.examine(workload.scan()).fault.empty());
      });
}

// Idle threads, such as a library's, spin for a while and then sleep. They must not be counted.
double count_busy_threads(Launcher& launcher) {
  using namespace std::chrono_literals;
  constexpr int kMostNaps = 50;
  constexpr double kEnoughSeconds = 0.03;
  for (int naps = 0; naps < kMostNaps; ++naps) {
    const std::clock_t before = std::clock();
    std::this_thread::sleep_for(10ms);
    if (std::clock() - before < CLOCKS_PER_SEC / 1000) break;
  }
  ProcessorTime spent;
  for (const Stopwatch stopwatch; stopwatch.seconds() < kEnoughSeconds;)
    spent += launcher.in_stream(secret_draw()).spent;
  return spent.threads();
}

}  // namespace gemmlab
