// The build, as a kernel author uses it.
#include <spdlog/fmt/fmt.h>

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

TEST_F(Building, ATargetThatTheCompilerDoesNotKnowIsLeftOut) {
  if (!has_backend("hip")) GTEST_SKIP() << "the hip backend was not built";
  copy_project_to(".");
  const Ran ran = run("-B build -DGEMMLAB_BACKENDS=hip -DGEMMLAB_TESTS=OFF -DGEMMLAB_ARCH=gfx1999",
                      GEMMLAB_CMAKE);
  ASSERT_EQ(ran.exit_code, 0) << ran.err;
  EXPECT_THAT(read_file(path("build/lib/gemmlab/hip.absent")),
              HasSubstr("cannot compile for gfx1999"));
}

TEST_F(Building, CardsBecomeTargets) {
  write("nodes/0/properties", "cpu_cores_count 96\ngfx_target_version 0\n");
  int node = 0;
  for (const std::string version : {"90402", "90402", "90010", "90500", "110000"})
    write(fmt::format("nodes/{}/properties", ++node), "gfx_target_version " + version + "\n");
  write("try.cmake", "include(\"" + (kProject / "cmake/GpuTargets.cmake").string() + R"cmake(")
    gemmlab_amd_cards(archs nodes)
    message("${archs}")
    foreach(arch sm_70 sm_80 sm_90 sm_130)
      gemmlab_nvcc_target(flag ${arch} "sm_75\nsm_100\nsm_80\nsm_90")
      message("${arch}: ${flag}")
    endforeach())cmake");
  EXPECT_THAT(split(trimmed(run("-P try.cmake", GEMMLAB_CMAKE).err), '\n'),
              ElementsAre("gfx942;gfx90a;gfx950;gfx1100",
                          "sm_70: ", "sm_80: -gencode=arch=compute_80,code=sm_80",
                          "sm_90: -gencode=arch=compute_90a,code=sm_90a",
                          "sm_130: -gencode=arch=compute_100,code=compute_100"));
}

TEST_F(Building, AModuleThatAnEditLeavesBehindIsRemoved) {
  write("kernel.hip", "");
  write("hip.so", "");
  const auto survives_an_edit_at = [&](int seconds) {
    fs::last_write_time(path("kernel.hip"),
                        fs::last_write_time(path("hip.so")) + std::chrono::seconds(seconds));
    const Ran ran = run(shell_line({"-DMODULE=" + path("hip.so").string(),
                                    "-DINPUTS=" + path("kernel.hip").string(), "-P",
                                    kProject / "cmake/RemoveIfStale.cmake"}),
                        GEMMLAB_CMAKE);
    return ran.exit_code == 0 && fs::exists(path("hip.so"));
  };
  EXPECT_TRUE(survives_an_edit_at(-10));
  EXPECT_FALSE(survives_an_edit_at(10));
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
