// What the symbols of a watched module say about its variables.
#pragma once

#include "backends/cpu/watch/array.hpp"

namespace gemmlab::cpu {

class WatchedModule {
 public:
  // It must be loaded already.
  static const WatchedModule& at(const std::string& path);

  [[nodiscard]] Span image() const { return image_; }
  // Its __device__ variables.
  [[nodiscard]] const std::vector<Array>& globals() const { return globals_; }

  struct ThreadLocals {
    std::vector<Array> arrays;  // the __shared__ variables
    std::vector<Span> others;   // other variables, which lie in the gaps between those
  };
  // Returns them at the addresses that they have in the calling host thread.
  [[nodiscard]] ThreadLocals thread_locals() const;

 private:
  explicit WatchedModule(const std::string& path);

  void* handle_;
  Span image_;
  std::vector<Array> globals_;
  ThreadLocals from_fence_;  // their addresses count from the lower fence
};

}  // namespace gemmlab::cpu
