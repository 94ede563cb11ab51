// A device whose memory is the host's, for tests of the trial.
#pragma once

#include <cstring>
#include <map>

#include "measure/trial.hpp"

namespace gemmlab {

// It logs a letter for each step, and its clock reads whatever the last launch set.
class ScriptedDevice final : public Device, public TrialObserver {
 public:
  std::string log;
  double clock_ms = 1;
  std::map<int, Outcome> outcomes;

  [[nodiscard]] const DeviceInfo& info() const override { return info_; }
  [[nodiscard]] std::uint64_t free_bytes() const override { return 1 << 30; }
  std::string admit(const Strings& /*archs*/) override { return {}; }
  DeviceMemory allocate(std::size_t bytes) override {
    return {new std::byte[bytes], std::default_delete<std::byte[]>()};
  }
  void fill(const Region& to, std::uint8_t byte) override {
    for (std::size_t row = 0; row < to.rows; ++row)
      std::memset(to.start + row * to.pitch, byte, to.width);
  }
  void copy(const Region& to, const std::byte* from) override {
    for (std::size_t row = 0; row < to.rows; ++row)
      std::memcpy(to.start + row * to.pitch, from + row * to.width, to.width);
  }
  void upload(std::byte* to, const void* from, std::size_t bytes) override {
    std::memcpy(to, from, bytes);
  }
  void download(void* to, const std::byte* from, std::size_t bytes) override {
    std::memcpy(to, from, bytes);
  }
  void* stream() override { return nullptr; }
  void hold(double /*seconds*/) override { log += 'h'; }
  void evict_caches() override { log += 'e'; }
  void start_clock() override { log += '['; }
  void stop_clock() override { log += ']'; }
  double elapsed_ms() override { return clock_ms; }
  void throw_if_launch_failed() override {}
  void wait_idle() override {}
  bool usable() override { return true; }
  MatrixCheck check_matrix_instruction() override { return {}; }
  void running(int /*contender*/) override {}
  void finished(int contender, const Outcome& outcome) override { outcomes[contender] = outcome; }

  void lose_fp64() { info_.has_fp64 = false; }

 private:
  DeviceInfo info_;
};

}  // namespace gemmlab
