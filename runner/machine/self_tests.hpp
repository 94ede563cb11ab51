// The short runs with which `doctor --report` tries out a device.
#pragma once

#include "backends/traits.hpp"
#include "model/device_info.hpp"
#include "support/installation.hpp"
#include "support/text.hpp"

namespace runner {

struct SelfTest {
  std::string topic;
  gemmlab::Strings arguments;  // the runner's
  bool gives_records = false;
  bool needs_other_tools = false;  // such as a compiler, which a compute node may lack
};

std::vector<SelfTest> self_tests_for(const gemmlab::BackendTraits& backend,
                                     const gemmlab::DeviceInfo& device);

struct SelfTestRun {
  int exit_code = 0;
  std::string log;  // what it printed, and then its records
};

// In a runner of its own, so that no failure can end the report.
SelfTestRun run_self_test(const SelfTest& test, const gemmlab::Installation& installation);

}  // namespace runner
