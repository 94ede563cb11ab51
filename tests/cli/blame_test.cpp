// A crash is put down to the function that caused it.
#include "support/kernel_text.hpp"
#include "support/runner_test.hpp"

namespace gemmlab {
namespace {

using Blame = CpuTest;

TEST_F(Blame, AnOverrunOfTheHeapStopsTheFunctionThatMadeIt) {
  const std::string copies_b =
      "static double* volatile copy; free(copy); copy = malloc(8 * (K - SHORT) * M); memcpy(copy, "
      "B, 8 * K * M); B = copy";
  write("f.c", "#include <stdlib.h>\n#include <string.h>\n" +
                   host_function("before", kHostProduct, replaced(copies_b, "SHORT", "0")) +
                   host_function("overruns", kHostProduct, replaced(copies_b, "SHORT", "1")) +
                   host_function("after"));
  const Ran ran = on_cpu("--kernel f.c --n 40 --repetitions 2");
  EXPECT_THAT(ran.column("status"), ElementsAre("pass", "crashed", "pass", "pass"));
  EXPECT_THAT(ran.column("reason").at(1), HasSubstr("at f.c:7"));
}

TEST_F(Blame, SuspectsRunAloneAndACrashThatDoesNotReturnStillCounts) {
  // The trap is sprung by whichever function runs next.
  const std::string springs = "if (getenv(\"TRAP\")) abort()";
  write("f.c",
        "#include <stdio.h>\n#include <stdlib.h>\n" +
            host_function("sets_trap", kHostProduct, springs + "; setenv(\"TRAP\", \"1\", 1)") +
            host_function("innocent", kHostProduct, springs) +
            host_function("once", kHostProduct, "if (fopen(\"mark\", \"wx\")) abort()"));
  const auto statuses_without = [&](const std::string& name) {
    return on_cpu("--kernel f.c --n 8 --no-vendor --variant '!" + name + "'").column("status");
  };
  EXPECT_THAT(statuses_without("once"), ElementsAre("crashed", "pass"));
  EXPECT_THAT(statuses_without("sets_trap"), ElementsAre("pass", "crashed"));
}

}  // namespace
}  // namespace gemmlab
