// A program's GEMM calls, written as a config for the runner.
#pragma once

#include <chrono>
#include <filesystem>
#include <map>
#include <string>

#include "call.hpp"

namespace gemmlab::blas {

// The caller holds a lock. A failure throws std::runtime_error.
class CallTrace {
 public:
  struct Kind {
    bool has_scalars, allows_tf32;
  };

  explicit CallTrace(std::filesystem::path file) : file_(std::move(file)) {}

  // It also writes the file now and then, as the program may be killed.
  void add(const Call& call, const Kind& kind);
  void write();

 private:
  struct Tally {
    std::int64_t count = 0;
    double operations = 0;
  };

  void claim_file();

  std::filesystem::path file_;
  std::map<std::string, Tally> cases_;  // by their keys, as text
  std::int64_t calls_not_kept_ = 0;
  bool has_file_ = false;
  std::chrono::steady_clock::time_point written_ = {};
};

}  // namespace gemmlab::blas
