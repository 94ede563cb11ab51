#include "measure/trial.hpp"

#include <spdlog/fmt/fmt.h>

#include <algorithm>
#include <list>
#include <numeric>

#include "measure/admission.hpp"
#include "measure/diagnosis.hpp"
#include "measure/examination.hpp"
#include "measure/floating_mode.hpp"
#include "measure/sustained.hpp"
#include "support/machine.hpp"
#include "support/random.hpp"
#include "support/stopwatch.hpp"

namespace gemmlab {
namespace {

// `repetitions: auto` stops at these limits even if the median is not yet stable.
constexpr std::size_t kMostAutoRounds = 1000;
constexpr double kMostAutoMs = 2000;
// A quick timing has no full check to learn from, so its scans look only for errors above this.
constexpr double kGrossError = 0.02;

// Names the data in a failure's message, for the kinds that have just one right result.
std::string occasion_of(Workload::Data data, bool has_scales = false) {
  using enum Workload::Data;
  if (data == kExact) return "on small integers, where the result is exact";
  if (data == kLongSums) return "on integers whose sums grow large before they cancel";
  return fmt::format("on sparse data, whose result needs every digit of {}",
                     data == kDigitsOfA   ? "A"
                     : data == kDigitsOfB ? "B"
                     : has_scales         ? "the scales, alpha and beta"
                                          : "alpha and beta");
}

class Trial {
 public:
  Trial(const Task& task, const Protocol& protocol, Device& device, TrialObserver& observer)
      : task_(task),
        protocol_(protocol),
        device_(device),
        observer_(observer),
        problem_(problem_named(task.problem)) {}

  void run(const std::vector<Contender>& contenders) {
    for (const Contender& contender : contenders) {
      const int index = static_cast<int>(entrants_.size());
      entrants_.emplace_back().index = index;
      entrants_.back().contender = &contender;
      entrants_.back().is_emulated = device_.info().emulated && !contender.variant->info.host;
    }
    for_each([&](Entrant& entrant) { set_up(entrant, task_, protocol_, device_, free_on_host_); });
    if (protocol_.watching != Watching::kOff) {
      watch();
    } else if (protocol_.is_brief) {
      check_exactly();
    } else if (!protocol_.dry_run) {
      protocol_.screening ? screen() : check();
      if (protocol_.timed) time();
      if (protocol_.gives_speeds()) {
        look_for_races();
        look_for_own_threads();
        if (task_.settings.sustained > 0) time_sustained();
      }
      const Metrics transfers = measure_transfers();
      for_each([&](Entrant& entrant) { entrant.add_extras(transfers); });
      if (!protocol_.screening) check_digits();
    }
    if (protocol_.list_kernels) list_kernels();
    for (const Entrant& entrant : entrants_) observer_.finished(entrant.index, entrant.outcome);
    // These steps come after the outcomes are reported, so that a crash in them cannot lose a
    // result.
    if (protocol_.gives_speeds() && !device_.info().emulated) add_resources();
    if (!protocol_.screening && !protocol_.is_brief) explain_lost_digits();
  }

 private:
  // Runs one step for each remaining case, and removes the cases that fail it.
  template <class Step>
  void for_each(Step step) {
    for (auto entrant = entrants_.begin(); entrant != entrants_.end();) {
      observer_.running(entrant->index);
      device_.begin_range(entrant->contender->label);
      std::optional<Outcome> failure = attempt([&] { step(*entrant); });
      device_.end_range();
      if (!failure) {
        ++entrant;
        continue;
      }
      failure->arch = entrant->outcome.arch;
      observer_.finished(entrant->index, *failure);
      if (failure->status == Status::kCrashed) throw DeviceLost{};
      entrant->outcome = *failure;
      const auto leaving = entrant++;
      if (failure->status == Status::kWrong) {
        wrong_.splice(wrong_.end(), entrants_, leaving);
      } else {
        entrants_.erase(leaving);
      }
      observer_.running(TrialObserver::kNobody);
      if (workload_ && !entrants_.empty()) workload_->repair();
    }
    observer_.running(TrialObserver::kNobody);
  }

  template <class Action>
  std::optional<Outcome> attempt(Action action) {
    // Loading a kernel, or setting it up, may change the mode too.
    reset_floating_mode();
    const std::shared_ptr<void> resets_mode(nullptr, [](void*) { reset_floating_mode(); });
    try {
      action();
      return {};
    } catch (const WrongResult& wrong) {
      return Outcome{.status = Status::kWrong,
                     .reason = wrong.reason,
                     .metrics = {.errors = std::max(static_cast<double>(wrong.errors), 1.0)},
                     .clues = wrong.clues,
                     .draw = wrong.draw,
                     .cause = wrong.cause};
    } catch (const TooLarge& declined) {
      return Outcome{
          .status = Status::kSkipped, .reason = declined.what(), .cause = Cause::kTooLarge};
    } catch (const Declined& declined) {
      return Outcome{Status::kSkipped, declined.what()};
    } catch (const std::exception& error) {
      return Outcome{device_.usable() ? Status::kFailed : Status::kCrashed, error.what()};
    }
  }

  [[nodiscard]] std::size_t fewest_rounds() const {
    return static_cast<std::size_t>(protocol_.fewest_rounds());
  }
  [[nodiscard]] std::string occasion_of_measured_data() const {
    return "on " + task_.settings.inputs + " data";
  }
  void admit(const Entrant& entrant) { device_.admit(entrant.info().limits.archs); }

  // Returns false if no case is left.
  bool make_workload() {
    try {
      if (!entrants_.empty()) workload_ = problem_.make_workload(task_, device_);
    } catch (const Declined& declined) {
      for_each([&](Entrant& /*entrant*/) { throw declined; });
    }
    return !entrants_.empty();
  }

  void check_exactly() {
    if (!make_workload()) return;
    workload_->generate(Workload::Data::kExact);
    for_each([&](Entrant& entrant) {
      const Launcher::Sample sample = first_launch(entrant);
      examine(*workload_, entrant, sample, occasion_of(Workload::Data::kExact));
      if (entrant.is_emulated) require_time_to_emulate(sample.milliseconds / 1e3, protocol_, task_);
      watch_for_waits(entrant);
    });
  }

  // Exact data first, and then the real data.
  void check() {
    check_exactly();
    if (entrants_.empty()) return;
    workload_->generate(Workload::Data::kMeasured);
    for_each([&](Entrant& entrant) {
      if (entrant.contender->is_only_for_ratios) {
        entrant.usual_error = kGrossError;
        return;
      }
      // All cases get the same inputs, so that their errors can be compared.
      const Launcher::Sample sample = launch(entrant, protocol_.draw);
      const Finding finding = examine(*workload_, entrant, sample, occasion_of_measured_data(),
                                      scan(*workload_, entrant));
      if (finding.is_truncated)
        entrant.outcome.warnings.push_back(
            fmt::format("its results are cut toward zero and not rounded to the nearest {}, which "
                        "doubles their error and biases them",
                        task_.dtype_of_c().name()));
      entrant.outcome.metrics.errors = static_cast<double>(finding.errors);
      entrant.outcome.note(finding.accuracy);
      if (entrant.info().host || entrant.launch.cycles)
        entrant.outcome.metrics.checksum = workload_->checksum();
      if (protocol_.timed) return;
      const Launcher::Sample third = launch(entrant, secret_draw(), task_.settings.batch);
      examine(*workload_, entrant, third, "on a third launch with new inputs, after two right ones",
              scan(*workload_, entrant));
    });
  }

  // This comes after the timed launches, so that those can follow the first checks at once, on the
  // same data.
  void check_digits() {
    for (const Workload::Data data : problem_.digit_tests(task_)) {
      if (entrants_.empty()) return;
      workload_->generate(data);
      for_each([&](Entrant& entrant) {
        if (entrant.contender->is_only_for_ratios) return;
        admit(entrant);
        entrant.launcher->name_range("untimed");
        examine(*workload_, entrant, entrant.launcher->fenced(0),
                occasion_of(data, task_.settings.has_scales()));
        entrant.outcome.metrics.check_s = entrant.checking_seconds;
      });
    }
  }

  void explain_lost_digits() {
    workload_.reset();  // to make room for others
    for (Entrant& entrant : wrong_) {
      observer_.running(entrant.index);
      std::optional<PassingPrecision> found;
      const std::optional<Outcome> failure = attempt([&] {
        admit(entrant);
        found = find_passing_precision(task_, device_, entrant.launch);
      });
      if (failure && failure->status == Status::kCrashed) throw DeviceLost{};
      if (!found) continue;
      entrant.outcome.note(found->accuracy);
      entrant.outcome.passing_precision = found->precision;
      observer_.finished(entrant.index, entrant.outcome);
    }
  }

  void screen() {
    if (!make_workload()) return;
    workload_->generate(Workload::Data::kMeasured);
    for_each([&](Entrant& entrant) {
      const Launcher::Sample sample = first_launch(entrant);
      entrant.usual_error = kGrossError;
      inspect(*workload_, entrant, sample, occasion_of_measured_data());
      watch_for_waits(entrant);
    });
  }

  // The watched launch's result is not checked, since the unwatched build has had its verdict.
  void watch() {
    if (!make_workload()) return;
    workload_->generate(Workload::Data::kMeasured);
    for_each([&](Entrant& entrant) {
      WatchRequest request{entrant.contender->module,
                           {},
                           protocol_.watching == Watching::kChecksAndCounts,
                           entrant.info().host};
      for (const GuardedMatrix* matrix : workload_->matrices())
        request.operands.push_back(matrix->as_watched());
      entrant.outcome.accesses = device_.watch(request, [&] { first_launch(entrant); });
    });
  }

  // It waits for the whole device before and after, since a first launch may load code.
  Launcher::Sample first_launch(Entrant& entrant) {
    entrant.launcher = std::make_unique<Launcher>(device_, *workload_, entrant.launch,
                                                  task_.settings.cache == "cold");
    admit(entrant);
    if (entrant.launch.foreign) {
      // It may compile, and an autotuner may add to C many times. So the result is not looked at.
      entrant.launcher->fenced(secret_draw());
      entrant.launcher->forget_results();  // the next launch may have the same inputs
      observer_.restart_timeout();
    }
    ++entrant.launches;
    return entrant.launcher->fenced(0);
  }

  void watch_for_waits(Entrant& entrant) {
    const Launcher::Sample sample = entrant.launcher->watch_for_waits();
    if (!sample.fault.empty()) examine(*workload_, entrant, sample, "on its second launch");
  }

  void time() {
    for (Entrant& entrant : entrants_)
      entrant.examined_round = RandomField::secret().below(protocol_.fewest_rounds(), 0);
    for (int round = 0; round < protocol_.warmup; ++round) {
      for_each([&](Entrant& entrant) { sample(entrant, false); });
    }
    for (std::size_t round = 0; wants_round(round); ++round) {
      for_each([&](Entrant& entrant) {
        if (round >= fewest_rounds() && out_of_time(entrant)) return;
        if (round == entrant.examined_round && task_.settings.batch > 1)
          check_single_launches(entrant);
        entrant.launcher->name_range("timed");
        entrant.outcome.samples_ms.push_back(
            sample(entrant, round == entrant.examined_round && !protocol_.screening &&
                                !entrant.contender->is_only_for_ratios));
        if (entrant.launch.cycles) entrant.count_cycles();
      });
      // Each case takes each place in the round, so that drift and neighbours hit all alike.
      if (!entrants_.empty()) entrants_.splice(entrants_.end(), entrants_, entrants_.begin());
    }
  }

  // One case after another, since each must bring the card to its own clock and temperature.
  void time_sustained() {
    const Sustaining request{task_.settings.sustained, std::min(1.0, protocol_.timeout / 4),
                             problem_.repeats_result(task_), [&] { observer_.restart_timeout(); }};
    for_each([&](Entrant& entrant) {
      if (!entrant.cycles.empty() && entrant.cycles.back().modelled) return;
      admit(entrant);
      entrant.launcher->name_range("sustained");
      sustain(request, device_, *workload_, entrant);
    });
  }

  // A race may spoil only one launch in many. Where races are likely, more launches are checked,
  // after the timed ones so as not to disturb them.
  void look_for_races() {
    constexpr int kMostLaunches = 50;
    constexpr double kMostSeconds = 0.1;
    if (task_.settings.threads == 1 && !problem_.rules().outputs_are_shared) return;
    for_each([&](Entrant& entrant) {
      entrant.launcher->name_range("untimed");
      const Stopwatch stopwatch;
      for (int i = 0; i < kMostLaunches && stopwatch.seconds() < kMostSeconds; ++i)
        inspect(*workload_, entrant, launch(entrant, secret_draw()),
                "on some launches only, as from a race");
    });
  }

  // The vendor's library gets as many threads as the task has. A kernel that starts more cannot be
  // compared with it.
  void look_for_own_threads() {
    const double most = task_.settings.threads * 1.1 + 0.3;
    for_each([&](Entrant& entrant) {
      if (!entrant.info().host || entrant.spent.threads() <= most) return;
      entrant.launcher->name_range("untimed");
      if (count_busy_threads(*entrant.launcher) <= most) return;
      entrant.outcome.has_own_threads = true;
      entrant.outcome.warnings.push_back(
          fmt::format("it works on threads of its own, and the vendor's library had {}, so there "
                      "is no ratio; to "
                      "time that library on more, run --variant vendor --threads N",
                      task_.settings.threads));
    });
  }

  // A batch of transposes has the same result as one transpose. Single launches in a round that the
  // kernel cannot predict catch a kernel that does its work only once a batch.
  void check_single_launches(Entrant& entrant) {
    entrant.launcher->name_range("untimed");
    for (int single = 0; single < 2; ++single)
      inspect(*workload_, entrant, launch(entrant, secret_draw()),
              "on a single launch between batches");
  }

  [[nodiscard]] bool wants_round(std::size_t round) const {
    if (entrants_.empty()) return false;
    if (round < fewest_rounds()) return true;
    if (protocol_.repetitions != Protocol::kAuto || round >= kMostAutoRounds) return false;
    return std::ranges::any_of(entrants_, [&](const Entrant& entrant) {
      return !out_of_time(entrant) && !median_is_stable(entrant.outcome.samples_ms);
    });
  }

  [[nodiscard]] bool out_of_time(const Entrant& entrant) const {
    const Samples& samples = entrant.outcome.samples_ms;
    return entrant.is_emulated ||
           std::reduce(samples.begin(), samples.end()) * task_.settings.batch >
               std::min(kMostAutoMs, protocol_.timeout * 1e3 / 4);
  }

  double sample(Entrant& entrant, bool examined) {
    const Launcher::Sample result = launch(entrant, secret_draw(), task_.settings.batch);
    entrant.spent += result.spent;
    if (!protocol_.screening && entrant.outcome.samples_ms.size() + 1 == fewest_rounds()) {
      entrant.outcome.sensors = device_.read_sensors();
    }
    inspect(*workload_, entrant, result,
            fmt::format("on launch {}, after {} that looked right", entrant.launches,
                        entrant.launches - 1),
            examined);
    return result.milliseconds;
  }

  Launcher::Sample launch(Entrant& entrant, std::uint64_t draw, int launches = 1) {
    admit(entrant);
    ++entrant.launches;
    return entrant.launcher->in_stream(draw, launches);
  }

  void list_kernels() {
    if (!make_workload()) return;
    for_each(
        [&](Entrant& entrant) { entrant.outcome.kernels = entrant.capture(device_, *workload_); });
  }

  void add_resources() {
    for (Entrant& entrant : entrants_) {
      observer_.running(entrant.index);
      entrant.outcome.kernels = entrant.capture(device_, *workload_);
      observer_.finished(entrant.index, entrant.outcome);
    }
  }

  Metrics measure_transfers() {
    if (entrants_.empty() || !protocol_.gives_speeds()) return {};
    try {
      return workload_->measure_transfers();
    } catch (const std::exception&) {
      return {};  // a failure here, such as lack of memory, must not lose the results
    }
  }

  const Task& task_;
  const Protocol& protocol_;
  Device& device_;
  TrialObserver& observer_;
  const Problem& problem_;
  double free_on_host_ = static_cast<double>(free_host_bytes());
  std::unique_ptr<Workload> workload_;
  std::list<Entrant> entrants_, wrong_;
};

}  // namespace

void run_trial(const Task& task, const Protocol& protocol, Device& device,
               const std::vector<Contender>& contenders, TrialObserver& observer) {
  Trial(task, protocol, device, observer).run(contenders);
}

}  // namespace gemmlab
