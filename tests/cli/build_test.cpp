// The build, as a kernel author uses it.
#include "support/runner_test.hpp"

namespace gemmlab {
namespace {

class Building : public CpuTest {
 protected:
  [[nodiscard]] Ran make(const std::string& arguments) const {
    return run(
        "MAKEFLAGS= -s ARCH= INSTALL_DEPS=no 'CMAKE_FLAGS=-DGEMMLAB_BACKENDS=cpu "
        "-DGEMMLAB_TESTS=OFF "
        "-DCMAKE_BUILD_TYPE=None' " +
            arguments,
        "make");
  }
};

TEST_F(Building, NamingATargetWithNoCompilerIsAnError) {
  copy_project_to(".");
  const Ran ran = make("ARCH=gfx90a");
  EXPECT_NE(ran.exit_code, 0);
  EXPECT_THAT(ran.err, HasSubstr("ARCH=gfx90a needs ROCm's HIP compiler"));
}

TEST_F(Building, AFolderOfTheCoreCannotIncludeOneAboveIt) {
  copy_project_to(".");
  write("core/model/stray.cpp", "#include \"support/text.hpp\"\n");
  ASSERT_EQ(make("configure").exit_code, 0);
  const Ran ran = run("MAKEFLAGS= --build build --target gemmlab_model", GEMMLAB_CMAKE);
  EXPECT_NE(ran.exit_code, 0);
  EXPECT_THAT(ran.out + ran.err, HasSubstr("support/text.hpp"));
}

}  // namespace
}  // namespace gemmlab
