// What the core must know of a backend without loading its module. No other folder names one.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "backends/arch.hpp"

namespace gemmlab {

enum class GpuMaker : std::uint8_t { kNone, kAmd, kNvidia };

// Where a compiler writes the names of the headers that it has read.
inline constexpr const char* kHeaderList = "headers.d";

struct BackendTraits {
  std::string name;
  // The GPU maker whose runtime it uses, if any. Only such a backend has machine code to inspect,
  // and a profiler.
  GpuMaker maker = GpuMaker::kNone;
  // Its one device is the processor. It runs host code natively, and emulates GPU code.
  bool is_host = false;
  bool takes_hip_source = true;
  // The headers of gemmlab/ that make a file one for this backend alone.
  std::vector<std::string> own_headers = {};
  std::string driver_file = {};  // it exists where the GPU's driver is loaded
  std::string card_files = {};   // a glob; a process must be able to open one of them too
  std::vector<std::string> hiding_variables = {};  // which list the cards that a process may see
  std::string usual_arch = {};
  std::vector<std::string> extensions = {};  // of the files that are written for its GPUs
  // Globs for the headers, and then the words, that show that a file is written for its GPUs.
  std::vector<std::string> telling_headers = {}, telling_words = {};

  void (*before_loading)() = nullptr;  // in the process that is about to load its module

  // The rest is about its compiler.
  bool needs_plain_file_names = false;  // its assembler stops at a quote or a byte outside ASCII
  bool lists_toolkit_headers = false;   // in the list of a source's own headers
  std::string target_flag = {};         // how the flags that name an architecture start
  std::string host_flag_prefix = {};    // passes a flag on to the host compiler
  std::vector<std::string> preprocess_flags = {"-E"};
  // The flags that give just the machine code for one architecture.
  std::vector<std::string> (*device_code_flags)(const std::string& arch) = nullptr;

  [[nodiscard]] bool is_native_gpu() const { return maker != GpuMaker::kNone; }
};

// In the order that `auto` tries them.
const std::vector<BackendTraits>& all_backends();
// Those with a `maker`.
const std::vector<const BackendTraits*>& native_gpu_backends();
std::vector<std::string> backend_names();
// Null if there is none.
const BackendTraits* find_backend(const std::string& name);
const BackendTraits& host_backend();
const BackendTraits& backend_for(const Arch& arch);
// What a GPU's compiler and runtime define in the code for this architecture.
std::map<std::string, int> macros_for(const Arch& arch);

}  // namespace gemmlab
