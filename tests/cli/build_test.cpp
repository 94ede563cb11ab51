// The build, as a kernel author uses it.
#include "support/runner_test.hpp"

namespace gemmlab {
namespace {

class Building : public CpuTest {
 protected:
  [[nodiscard]] Ran make(const std::string& arguments) const {
    return run(
        "MAKEFLAGS= -s ARCH= INSTALL_DEPS=no 'CMAKE_FLAGS=-DGEMMLAB_BACKENDS=cpu "
        "-DGEMMLAB_TESTS=OFF -DGEMMLAB_XSMM=OFF "
        "-DCMAKE_BUILD_TYPE=None' " +
            arguments,
        "make");
  }
};

// Two things in one test, since a build takes a minute.
TEST_F(Building, AddingAVariantIsAddingOneFileAndOpenBlasStandsInForLibxsmm) {
  if (fs::exists(fs::path(GEMMLAB_BUILD) / "libraries"))
    GTEST_SKIP() << "a second build would have to fetch the libraries again";
  copy_project_to(".");
  const Ran first = make("");
  ASSERT_EQ(first.exit_code, 0) << first.err;
  const fs::path runner = path("build/bin/runner");
  EXPECT_THAT(run("list", runner).out, Not(HasSubstr("my_matmul")));

  fs::copy(kProject / "examples/variant_template.hip", path("variants/gemm/my_matmul.hip"));
  ASSERT_EQ(make("").exit_code, 0);
  EXPECT_THAT(run("--device cpu --variant 'my_*' --n 20 --format jsonl", runner).column("status"),
              ElementsAre("pass"));

  const Ran doctor = run("doctor", runner);
  EXPECT_THAT(doctor.out, Not(HasSubstr("LIBXSMM")));
  if (!contains(doctor.out, "OpenBLAS 0")) return;
  for (const std::string problem : {"stack", "transpose"}) {
    EXPECT_THAT(
        run("check --device cpu --variant vendor --format jsonl --problem " + problem, runner)
            .column("status"),
        AllAre("pass"));
  }
}

TEST_F(Building, NamingATargetWithNoCompilerIsAnError) {
  copy_project_to(".");
  const Ran ran = make("ARCH=gfx90a");
  EXPECT_NE(ran.exit_code, 0);
  EXPECT_THAT(ran.err, HasSubstr("ARCH=gfx90a needs ROCm's HIP compiler"));
}

}  // namespace
}  // namespace gemmlab
