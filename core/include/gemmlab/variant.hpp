// Registers a variant: one static Variant object for each name and data type.
#pragma once

#include <hip/hip_runtime.h>

#include <cstring>
#include <gemmlab/compiled.hpp>
#include <gemmlab/module.hpp>
#include <gemmlab/runtime.hpp>
#include <type_traits>

// The build names each file, so that records can carry the hash of its code.
#ifndef GEMMLAB_SOURCE_FILE_
#define GEMMLAB_SOURCE_FILE_ ""
#endif

namespace gemmlab {

// What a factory returns. A bare callable does as well when `run` is all that it needs.
template <class Operands>
struct Launch {
  std::function<void(const Operands&, hipStream_t)> run;
  // Called after the last launch, untimed. The fields appear under `reported` in the record.
  std::function<Fields()> report = {};
  // `run` waits for the device, so it is timed by the host's clock.
  bool synchronises = false;
};

template <class Operands>
class Variant {
 public:
  template <class Factory>
  Variant(VariantInfo info, Factory factory, const char* source = GEMMLAB_SOURCE_FILE_) {
    this_module().variants.push_back({std::move(info), Operands::kProblem, Operands::kDtype, source,
                                      [factory](const Shape& shape, const Params& params) {
                                        return erase(factory(shape, params));
                                      }});
  }

 private:
  template <class Made>
  static ErasedLaunch erase(Made made) {
    Launch<Operands> launch;
    if constexpr (std::is_same_v<Made, Launch<Operands>>) {
      launch = std::move(made);
    } else {
      launch.run = std::move(made);
    }
    return {[run = std::move(launch.run)](const void* operands, void* stream) {
              Operands typed;  // a copy, since the core's Gemm<int> may be read as Gemm<unsigned>
              std::memcpy(&typed, operands, sizeof typed);
              run(typed, static_cast<hipStream_t>(stream));
            },
            std::move(launch.report), launch.synchronises};
  }
};

// Makes another variant of the same module, with its default parameters. Throws Declined if the
// module has none of that name and type.
template <class Operands>
Launch<Operands> launch_of(const std::string& name, const Shape& shape) {
  for (const VariantEntry& entry : this_module().variants) {
    if (entry.info.name != name || entry.dtype != Operands::kDtype ||
        entry.problem != Operands::kProblem)
      continue;
    std::map<std::string, int> defaults;
    for (const Param& param : entry.info.params) defaults[param.name] = param.default_value;
    ErasedLaunch made = entry.factory(shape, Params(defaults));
    return {[run = std::move(made.run)](const Operands& operands, hipStream_t stream) {
              run(&operands, stream);
            },
            std::move(made.report), made.synchronises};
  }
  throw Declined(name + " is not part of this build");
}

// Names a library that a variant calls, for `runner doctor` and each record's provenance.
struct Library {
  Library(std::string name, std::function<std::string()> version) {
    this_module().library_versions.emplace_back(std::move(name), std::move(version));
  }
};

}  // namespace gemmlab
