#include "plan/device_choice.hpp"

#include <gmock/gmock.h>

#include "backends/hip/hwmon.hpp"
#include "measure/admission.hpp"
#include "support/errors.hpp"
#include "support/files.hpp"
#include "support/json.hpp"
#include "worker/gpu_access.hpp"

namespace gemmlab {
namespace {

using testing::HasSubstr;

class DeviceChoosing : public testing::Test {
 protected:
  DeviceChoosing() { backends_["cpu"].devices = {{"cpu", "Host", ""}}; }

  std::string choose(const std::string& device, const std::string& variable = "",
                     bool slurm = false) {
    try {
      const ChosenDevice chosen =
          choose_device({{device, ""}, variable, slurm},
                        [&](const BackendTraits& backend) -> const BackendStatus& {
                          return backends_[backend.name];
                        });
      return fmt::format("{}:{}{}", chosen.backend->name, chosen.index,
                         chosen.fell_back ? " fell back" : "");
    } catch (const InputError& error) {
      return error.what();
    }
  }

  std::map<std::string, BackendStatus> backends_;
};

TEST_F(DeviceChoosing, TheEnvironmentPicksTheNumberUnlessItIsGiven) {
  backends_["hip"].devices = {{"hip", "First", "gfx942", 0}, {"hip", "Second", "gfx942", 1}};
  EXPECT_EQ(choose("auto"), "hip:0");
  EXPECT_EQ(choose("auto", "1"), "hip:1");
  EXPECT_EQ(choose("hip:0", "1"), "hip:0");
  EXPECT_EQ(choose("cpu", "1"), "cpu:0");
  EXPECT_THAT(
      choose("gpu", "2"),
      HasSubstr("no device hip:2; the devices here are hip:0 (First), hip:1 (Second), cpu (Host)"));
  EXPECT_THAT(choose("auto", "one"), HasSubstr("DEVICE in the environment"));
}

TEST_F(DeviceChoosing, AutoFallsBackOnlyWhereNoGpuIsExpected) {
  backends_["hip"].load_error = "libamdhip64.so.6: cannot open";
  EXPECT_EQ(choose("auto"), "cpu:0 fell back");
  EXPECT_THAT(choose("gpu"), HasSubstr("there is no GPU"));
  EXPECT_THAT(choose("auto", "", true), HasSubstr("Slurm"));
  backends_["hip"].driver_present = true;
  EXPECT_THAT(choose("auto"),
              HasSubstr("driver is present, but the hip backend does not work: libamdhip64.so.6"));
  EXPECT_EQ(choose("cpu", "", true), "cpu:0");
}

TEST_F(DeviceChoosing, HiddenCardsAreExplainedAndLeaveTheCpu) {
  backends_["hip"].driver_present = true;
  backends_["hip"].obstacle = "a variable hides them";
  EXPECT_EQ(choose("auto"), "cpu:0 fell back");
  EXPECT_THAT(choose("gpu"), HasSubstr("hip: it finds no device; a variable hides them"));
}

TEST_F(DeviceChoosing, AutoTakesOnlyACapableGpuThroughOpenCl) {
  DeviceInfo& device = backends_["opencl"].devices.emplace_back(DeviceInfo{"opencl", "Other", ""});
  EXPECT_EQ(choose("auto"), "opencl:0");
  device.has_fp64 = false;
  EXPECT_EQ(choose("auto"), "cpu:0 fell back");
  EXPECT_EQ(choose("gpu"), "opencl:0");
  device.has_fp64 = true;
  device.is_gpu = false;
  EXPECT_EQ(choose("auto"), "cpu:0 fell back");
  EXPECT_THAT(choose("gpu"), HasSubstr("there is no GPU"));
  EXPECT_EQ(choose("opencl"), "opencl:0");
  device.is_gpu = true;
  backends_["cuda"].driver_present = true;
  backends_["cuda"].load_error = "libcudart.so: cannot open";
  EXPECT_THAT(choose("auto"), HasSubstr("the cuda backend does not work"));
}

TEST_F(DeviceChoosing, SrunsTasksTakeAGpuEach) {
  backends_["hip"].devices = {{"hip", "First", "gfx942", 0}, {"hip", "Second", "gfx942", 1}};
  const auto probe = [&](const BackendTraits& backend) -> const BackendStatus& {
    return backends_[backend.name];
  };
  EXPECT_EQ(choose_device({{"auto", ""}, "", true, 1}, probe).index, 1);
  backends_["hip"].devices.pop_back();  // as when Slurm has bound one to each task
  EXPECT_EQ(choose_device({{"auto", ""}, "", true, 1}, probe).index, 0);
}

TEST(Admission, HostAndDeviceMayShareOnePool) {
  EXPECT_EQ(too_large({60, 60}, {100, 100}, false), "");
  EXPECT_THAT(too_large({60, 60}, {100, 100}, true), HasSubstr("needs 120 bytes"));
  EXPECT_THAT(too_large({60, 160}, {100, 100}, false), HasSubstr("of host memory"));
}

TEST(Admission, DeclaredMultiplesAreEnforced) {
  const VariantInfo variant{.name = "", .limits = {.k_multiple = 4}, .layouts = {"rrr"}};
  EXPECT_EQ(outside_limits(variant, {.k = 8, .settings = {}}), "");
  EXPECT_EQ(outside_limits(variant, {.k = 9, .settings = {}}),
            "it needs k to be a multiple of 4, and 9 is not");
}

TEST(AmdSensors, AreThoseOfThePartitionsCard) {
  EXPECT_EQ(hwmon_folder("0000:0A:00.3"), "/sys/bus/pci/devices/0000:0a:00.0/hwmon");
}

TEST(Archs, APlusTakesEveryLaterNvidiaArchitecture) {
  for (const char* arch : {"sm_80", "sm_89", "sm_100", "sm_130"})
    EXPECT_TRUE(is_among(arch, {"sm_80+"}));
  for (const char* arch : {"sm_75", "gfx942", ""}) EXPECT_FALSE(is_among(arch, {"sm_80+"}));
  EXPECT_FALSE(is_among("sm_100", {"sm_90"}));
}

TEST(GpuAccess, NamesAFileThatCannotBeOpenedAndAVariableThatHidesTheCards) {
  const ScratchFolder folder;
  const BackendTraits backend{.name = "hip",
                              .driver_file = folder.path() / "kfd",
                              .card_files = folder.path() / "renderD*",
                              .hiding_variables = {"GEMMLAB_TEST_VISIBLE_DEVICES"}};
  // Not even root can open a folder for writing.
  fs::create_directory(backend.driver_file);
  EXPECT_THAT(obstacle_to(backend), HasSubstr("/kfd cannot be opened"));
  fs::remove(backend.driver_file);
  replace_file(backend.driver_file, "");
  fs::create_directory(folder.path() / "renderD128");
  EXPECT_THAT(obstacle_to(backend), HasSubstr("/renderD128 cannot be opened"));
  replace_file(folder.path() / "renderD129", "");
  EXPECT_EQ(obstacle_to(backend), "");
  setenv("GEMMLAB_TEST_VISIBLE_DEVICES", "", 1);
  EXPECT_THAT(obstacle_to(backend), HasSubstr("GEMMLAB_TEST_VISIBLE_DEVICES='' may hide"));
  unsetenv("GEMMLAB_TEST_VISIBLE_DEVICES");
}

TEST(AmdSensors, AreReadInTheDriversUnits) {
  const ScratchFolder folder;
  EXPECT_FALSE(read_hwmon(folder.path() / "none").power_w.is_known());
  fs::create_directory(folder.path() / "hwmon3");
  replace_file(folder.path() / "hwmon3/freq1_input", "2100000000\n");
  replace_file(folder.path() / "hwmon3/power1_average", "550500000\n");
  EXPECT_EQ(read_hwmon(folder.path()).clock_mhz, 2100);
  EXPECT_EQ(read_hwmon(folder.path()).power_w, 550.5);
}

}  // namespace
}  // namespace gemmlab
