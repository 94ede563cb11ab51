// The short runs with which `doctor --report` tries out a device.
#pragma once

#include "backends/traits.hpp"
#include "model/device_info.hpp"
#include "support/text.hpp"

namespace runner {

struct SelfTest {
  std::string topic;
  gemmlab::Strings arguments;  // the runner's
  bool gives_records = false;
  bool may_lack_tools = false;  // its compiler or disassembler may be missing, which is no fault
};

std::vector<SelfTest> self_tests_for(const gemmlab::BackendTraits& backend,
                                     const gemmlab::DeviceInfo& device);

struct SelfTestRun {
  int exit_code = 0;
  std::string log;  // what it printed, and then its records
};

// Runs the test in another process, so that no failure can end the report.
SelfTestRun run_self_test(const SelfTest& test);

}  // namespace runner
