// A base for tests that use the runner as a user does.
#pragma once

#include <gmock/gmock.h>

#include "measure/statistics.hpp"
#include "results/record.hpp"
#include "support/process.hpp"

namespace gemmlab {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

inline const fs::path kProject = GEMMLAB_PROJECT;
inline const fs::path kRunner = fs::path(GEMMLAB_BUILD) / "bin" / "runner";

// Unlike Each, it does not hold for a run that gave no records.
inline auto AllAre(const char* value) {
  return AllOf(Not(testing::IsEmpty()), testing::Each(value));
}

// The first Python that can run `statement`, or nothing.
std::string python_that_can(const std::string& statement);

struct Ran : Finished {
  // Standard output, read as JSON lines.
  [[nodiscard]] std::vector<Record> records() const;
  [[nodiscard]] Record record_of(const std::string& variant) const;
  // One field of every record, as text.
  [[nodiscard]] Strings column(const std::string& field) const;
};

class RunnerTest : public testing::Test {
 protected:
  // Runs in the test's own folder. Leading NAME=VALUE words go to the environment.
  [[nodiscard]] Ran run(const std::string& arguments, const fs::path& program = kRunner) const;
  // Runs the command that `check` gives for a failure.
  [[nodiscard]] Ran repeat(const Record& failure, const std::string& more_flags = "") const;
  [[nodiscard]] fs::path path(const std::string& name) const { return scratch_.path() / name; }
  void write(const std::string& name, const std::string& content) const;

  // All that a build needs, with just a few of the kernels.
  void copy_project_to(const std::string& folder) const;

  [[nodiscard]] bool has_device(const std::string& device) const;
  static bool has_backend(const std::string& backend);
  // Quoted for `run`.
  static std::string in_project(const std::string& name) {
    return shell_line({(kProject / name).string()});
  }

 private:
  ScratchFolder scratch_;
};

class CpuTest : public RunnerTest {
 protected:
  void SetUp() override {
    if (!has_backend("cpu")) GTEST_SKIP() << "the cpu backend was not built";
  }
  [[nodiscard]] Ran on_cpu(const std::string& arguments) const {
    return run(arguments + " --device cpu --format jsonl");
  }
  // Each command line is refused, with that cause in its message.
  void expect_refusals(const std::map<std::string, std::string>& causes) const;
};

// Runs once on the cpu backend and once on a GPU.
class DeviceTest : public RunnerTest, public testing::WithParamInterface<std::string> {
 protected:
  void SetUp() override {
    if (!has_device(GetParam())) GTEST_SKIP() << "there is no " << GetParam() << " device";
  }
  [[nodiscard]] Ran on_device(const std::string& arguments) const {
    return run(arguments + " --format jsonl --device " + GetParam());
  }
};

#define GEMMLAB_ON_EACH_DEVICE(Suite)                                \
  INSTANTIATE_TEST_SUITE_P(On, Suite, testing::Values("cpu", "gpu"), \
                           [](const auto& device) { return device.param; })

}  // namespace gemmlab
