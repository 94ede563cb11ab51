#include "compile/platforms.hpp"

#include "support/assembly_dialect.hpp"

namespace gemmlab {
namespace {

struct Feature {
  const char* description;
  GpuMaker maker;  // whose platform has all of it
  Strings words;   // globs, like the headers
  Strings headers = {};
  const char* stand_in = nullptr;  // in gemmlab/compat/stand_ins/
  bool is_partly_there = false;
  bool is_emulated = false;  // the cpu backend has it
  bool is_partly_emulated = false;
};

const std::vector<Feature>& features() {
  using enum GpuMaker;
  // clang-format off
  static const std::vector<Feature> table{
      {"NVIDIA's WMMA interface", kNvidia, {"wmma", "nvcuda"}, {"mma.h"}, nullptr, false, true},
      {"CUDA's asynchronous copies or clusters", kNvidia, {"__pipeline*", "__cvta*", "CUtensorMap", "__cluster_dims__", "cudaLaunchKernelEx"},
       {"cuda_pipeline*", "cudaTypedefs.h"}, nullptr, false, true},
      {"CUDA's graphs, textures, cooperative launches or barrier primitives", kNvidia,
       {"cudaGraph*", "cudaStream*Capture*", "cuda*Texture*", "cuda*Surface*", "tex[123]D*", "__mbarrier*", "cudaLaunchKernelExC",
        "cudaLaunchCooperative*", "cudaStreamSetAttribute", "cudaMem*3D*", "cudaMemPool*"}, {"cuda_awbarrier*"}},
      {"HIP's graphs, textures or cooperative launches", kAmd,
       {"hipGraph*", "hipStream*Capture*", "hip*Texture*", "hipLaunchCooperative*", "hipExtLaunch*", "hipMem*3D*", "hipMemPool*"}},
      {"CUDA's C++ library", kNvidia, {"cuda"}, {"cuda/*"}, nullptr, false, false, true},
      {"CUDA's 4-bit and 6-bit types", kNvidia, {"__nv_fp[46]*"}, {"cuda_fp[46].h"}},
      {"cuBLAS", kNvidia, {"cublas[A-GI-Z]*", "cublasHgemm*"}, {"cublas*"}, "cublas.hpp"},
      {"NVIDIA's libraries", kNvidia,
       {"curand[A-Z_]*", "cusparse[A-Z]*", "cudnn[A-Z]*", "thrust", "cub", "nvtx*", "nvml*", "nvrtc*", "cudaProfiler*"},
       {"curand*", "cusparse*", "cudnn*", "thrust/*", "cub/*", "nvtx*", "nvToolsExt*", "nvml.h", "nvrtc.h", "cuda_profiler*"}},
      {"AMD's vector types", kAmd, {"ext_vector_type"}, {}, nullptr, false, true},
      {"AMD's compiler built-ins", kAmd, {"__builtin_amdgcn*"}, {}, nullptr, false, false, true},
      {"rocWMMA", kAmd, {"rocwmma"}, {"rocwmma/*"}},
      {"rocBLAS", kAmd, {"rocblas_[a-gi-z]*", "rocblas_hgemm*"}, {"rocblas*"}, "rocblas.hpp"},
      {"AMD's libraries", kAmd, {"hipblas[A-Z]*", "hiprand[A-Z]*", "roctx*"},
       {"hipblas*", "hiprand*", "roctracer/*", "roctx*", "rocprofiler-sdk*"}},
      {"Python's bindings", kNone, {"PYBIND11_*", "TORCH_LIBRARY*", "pybind11", "PyObject"}, {"pybind11/*", "Python.h"}},
      {"PyTorch", kNone, {"torch", "c10", "Tensor"},
       {"torch/*", "ATen/*", "c10/*"}, "torch.hpp", true},
      {"cooperative groups", kNvidia, {"cooperative_groups"}, {}, nullptr, true},
      {"the functions on 16-bit and 8-bit types", kNvidia, {"__half*", "half", "half2", "*_bfloat16*", "__nv_*fp8*"}, {}, nullptr, true},
  };
  // clang-format on
  return table;
}

bool is_lacked(const Feature& feature, GpuMaker maker) {
  return maker == GpuMaker::kNone ? !feature.is_emulated : feature.maker != maker;
}

std::string feature_in(const Declaration& declaration, GpuMaker maker, bool is_partly_there) {
  for (const Feature& feature : features()) {
    // A word belongs to the first feature that has it.
    const auto is_its = [&](const std::string& word) {
      const auto has_it = [&](const Feature& one) { return matches_any(word, one.words); };
      return has_it(feature) && &*std::ranges::find_if(features(), has_it) == &feature;
    };
    const bool is_partial =
        feature.is_partly_there || (feature.is_partly_emulated && maker == GpuMaker::kNone);
    if (is_partial == is_partly_there && is_lacked(feature, maker) &&
        std::ranges::any_of(declaration.words, is_its))
      return feature.description;
  }
  return {};
}

}  // namespace

std::string foreign_construct(const Declaration& declaration, GpuMaker maker) {
  const Words& words = declaration.words;
  if (maker != GpuMaker::kNone &&
      (words.contains("asm") || words.contains("__asm__") || words.contains("__asm"))) {
    const bool is_amd =
        std::ranges::any_of(split(declaration.body, '"'), [](const std::string& text) {
          // What starts with a semicolon here is the end of a statement.
          return text == "=v" || text == "+v" || (is_amd_assembly(text) && !text.starts_with(';'));
        });
    if (maker != (is_amd ? GpuMaker::kAmd : GpuMaker::kNvidia))
      return is_amd ? "inline AMD assembly" : "inline PTX assembly";
  }
  return feature_in(declaration, maker, false);
}

std::string partial_construct(const Declaration& declaration, GpuMaker maker) {
  return feature_in(declaration, maker, true);
}

bool is_partly_emulated(const std::string& word) {
  return std::ranges::any_of(features(), [&](const Feature& feature) {
    return feature.is_partly_emulated && matches_any(word, feature.words);
  });
}

bool is_platform_word(const std::string& word) {
  return matches_any(word, {"__*", "cuda[A-Z]*", "hip[A-Z]*", "cu[A-Z]*", "CU*", "atomic[A-Z]*"});
}

StandIns stand_ins_for(const std::string& source, GpuMaker maker) {
  StandIns stand_ins;
  const std::string packed = replaced(source, " ", "");
  for (const std::string& header : includes_in(source)) {
    // A source that asks whether a header is there can do without it.
    if (contains(header, "..") || contains(packed, "__has_include(<" + header)) continue;
    for (const Feature& feature : features()) {
      if (!is_lacked(feature, maker) || !matches_any(header, feature.headers)) continue;
      stand_ins[header] = feature.stand_in == nullptr ? ""
                                                      : "#include <gemmlab/compat/stand_ins/" +
                                                            std::string(feature.stand_in) + ">\n";
    }
  }
  return stand_ins;
}

}  // namespace gemmlab
