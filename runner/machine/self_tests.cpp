#include "machine/self_tests.hpp"

#include "command.hpp"
#include "compile/compiler.hpp"
#include "plan/device_choice.hpp"
#include "support/process.hpp"

namespace runner {

using namespace gemmlab;

std::vector<SelfTest> self_tests_for(const BackendTraits& backend, const DeviceInfo& device) {
  const auto on_device = [&](const std::string& arguments) {
    return shell_words(arguments + " --timeout 30 --device " + device_label(device));
  };
  // The first shape fits no tile, and the second is large enough to time.
  const std::string shapes = device.is_gpu ? "131x67x257,2048x2048x2048" : "35x19x41,64x64x64";
  std::vector<SelfTest> tests{
      {"checked sweep",
       on_device(
           "--variant 'matmul_*' --dtype f64,f32 --alpha 2 --beta 0.5 --repetitions 3 --shapes " +
           shapes),
       true},
      {"stacks", on_device("--variant 'stack_*' --dtype f32 --stack-size 100 --repetitions 1")}};
  if (!backend.takes_hip_source) return tests;
  tests[0].arguments.insert(tests[0].arguments.end(), {"--variant", "vendor"});
  const std::string example = installation().shipped("examples/plain_kernels.hip");
  tests.push_back({"a kernel file",
                   on_device("--n 64 --repetitions 1 --kernel " + shell_line({example})), false,
                   !find_program(Compiler(backend, installation(), {}).program())});
  if (backend.is_native_gpu())
    tests.push_back({"inspect", on_device("inspect --variant matmul_regtile"), false, true});
  return tests;
}

SelfTestRun run_self_test(const SelfTest& test) {
  const ScratchFolder scratch;
  const fs::path records = scratch.path() / "records.jsonl";
  Strings command{installation().program};
  command.insert(command.end(), test.arguments.begin(), test.arguments.end());
  if (test.gives_records) command.insert(command.end(), {"--output", records});
  const Finished finished = run_program(command);
  return {finished.exit_code,
          finished.err + finished.out + (fs::exists(records) ? "\n" + read_file(records) : "")};
}

}  // namespace runner
