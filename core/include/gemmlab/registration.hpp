// Registers a variant, for any kind of stream. Variant files use variant.hpp or opencl.hpp.
#pragma once

#include <cstring>
#include <gemmlab/compiled.hpp>
#include <gemmlab/module.hpp>
#include <type_traits>

// The build names each file, so that records can carry the hash of its code.
#ifndef GEMMLAB_SOURCE_FILE_
#define GEMMLAB_SOURCE_FILE_ ""
#endif

namespace gemmlab {

// What a factory returns. A bare callable does as well when `run` is all that it needs.
template <class Operands, class Stream>
struct BasicLaunch {
  std::function<void(const Operands&, Stream)> run;
  // Called after the last launch, untimed. The fields appear under `reported` in the record.
  std::function<Fields()> report = {};
  // `run` waits for the device, so it is timed by the host's clock.
  bool synchronises = false;
  // Those of the latest launch, for host code and for models.
  std::function<Cycles()> cycles = {};
};

template <class Operands, class Stream>
class BasicVariant {
 public:
  template <class Factory>
  BasicVariant(VariantInfo info, Factory factory, const char* source = GEMMLAB_SOURCE_FILE_,
               Module& owner = this_module()) {
    owner.variants.push_back({std::move(info), Operands::kProblem, Operands::kDtype, source,
                              [factory](const Shape& shape, const Params& params) {
                                return erase(factory(shape, params));
                              }});
  }

 private:
  template <class Made>
  static ErasedLaunch erase(Made made) {
    BasicLaunch<Operands, Stream> launch;
    if constexpr (std::is_same_v<Made, BasicLaunch<Operands, Stream>>) {
      launch = std::move(made);
    } else {
      launch.run = std::move(made);
    }
    return {[run = std::move(launch.run)](const void* operands, void* stream) {
              Operands typed;  // a copy, since the core's Gemm<int> may be read as Gemm<unsigned>
              std::memcpy(&typed, operands, sizeof typed);
              run(typed, static_cast<Stream>(stream));
            },
            std::move(launch.report), launch.synchronises, std::move(launch.cycles)};
  }
};

// Names a library that a variant calls, for `runner doctor` and each record's provenance.
struct Library {
  Library(std::string name, std::function<std::string()> version) {
    this_module().library_versions.emplace_back(std::move(name), std::move(version));
  }
};

}  // namespace gemmlab
